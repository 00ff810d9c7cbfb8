"""Opens a run's tables with pandas and DuckDB, and works out its closing table again."""

import sys

import duckdb
import pandas as pd

run, closing = sys.argv[1:]
for table in ["steps", "searches", "tests", "estimates"]:
    rows = len(pd.read_parquet(f"{run}/{table}"))
    assert rows > 0
    assert rows == len(duckdb.read_parquet(f"{run}/{table}/*.parquet").fetchall())

measures = ["solved", "penetrance", "path_length", "developed"]
last = pd.read_parquet(f"{run}/tests").query("is_last")
medians = last.groupby(["method", "seed"])[measures].mean().groupby("method").median()
printed = pd.read_json(closing, lines=True).set_index("method")[measures].sort_index()
pd.testing.assert_frame_equal(medians, printed, check_dtype=False)
