"""Checks heurlab's statistics against SciPy, rliable and statsmodels, on the same numbers."""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose
from rliable import metrics
from scipy import stats
from statsmodels.stats.multitest import multipletests

for case in json.loads(Path(sys.argv[1]).read_text()):
    a, b = np.array(case["a"]), np.array(case["b"])
    assert_allclose(case["iqm"], metrics.aggregate_iqm(a[:, None]))
    assert_allclose(case["improvement"], metrics.probability_of_improvement(a[:, None], b[:, None]))
    assert_allclose(case["p"], stats.ttest_rel(a, b).pvalue, rtol=1e-6)
    assert_allclose(case["holm"], multipletests(b * b, method="holm")[1])
    assert_allclose(case["ranks"], stats.rankdata(a))
    resampled = stats.bootstrap(
        (a,), lambda x, axis: stats.trim_mean(x, 0.25, axis=axis), method="percentile", rng=np.random.default_rng(1)
    )
    assert_allclose(case["interval"], resampled.confidence_interval, atol=0.02)
