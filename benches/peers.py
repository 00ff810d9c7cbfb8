"""Runs Optuna, pycma and Nevergrad on the task of experiments/tuners.toml, and heurlab's `auto` beside them.

pip install optuna cma nevergrad
python benches/peers.py DEVELOPMENTS SEEDS
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence

import cma
import nevergrad
import optuna

BOUNDS = [(0.0, 2.0), (0.5, 4.0), (0.0, 200.0)] + [(0.1, 10.0)] * 15
START = [0.0, 1.0, 0.0] + [1.0] * 15
# Every peer works in the unit cube, as heurlab's tuners do.
UNIT_START = [(start - low) / (high - low) for start, (low, high) in zip(START, BOUNDS, strict=True)]
HELD_OUT = 3000
BOARDS_IN_A_TRIAL = 4

Point = Sequence[float]


class Objective:
    """heurlab's searches, in a child process, with a meter."""

    def __init__(self, budget: int, seed: int) -> None:
        command = ["target/release/examples/objective"]
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.left = budget
        self.next_board = (seed + 1) << 32
        self.seconds = 0.0

    def measure(self, point: Point, first: int, count: int) -> list[float]:
        assert self.server.stdin and self.server.stdout
        values = [low + float(unit) * (high - low) for unit, (low, high) in zip(point, BOUNDS, strict=True)]
        print(first, count, *values, file=self.server.stdin, flush=True)
        return [float(word) for word in self.server.stdout.readline().split()]

    def losses(self, points: Sequence[Point]) -> list[float]:
        """Less the mean penetrance of each point, on the same fresh boards."""
        began = time.perf_counter()
        results = [self.measure(point, self.next_board, BOARDS_IN_A_TRIAL) for point in points]
        self.next_board += BOARDS_IN_A_TRIAL
        self.left -= int(sum(result[2] for result in results))
        self.seconds += time.perf_counter() - began
        return [-result[0] for result in results]


def by_optuna(objective: Objective, seed: int) -> Point:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.enqueue_trial({str(axis): unit for axis, unit in enumerate(UNIT_START)})
    while objective.left > 0:
        trial = study.ask()
        study.tell(trial, objective.losses([[trial.suggest_float(str(axis), 0, 1) for axis in range(len(BOUNDS))]])[0])
    return [study.best_params[str(axis)] for axis in range(len(BOUNDS))]


def by_pycma(objective: Objective, seed: int) -> Point:
    strategy = cma.CMAEvolutionStrategy(UNIT_START, 0.15, {"bounds": [0, 1], "seed": seed + 1, "verbose": -9})
    while objective.left > 0:
        points = strategy.ask()
        strategy.tell(points, objective.losses(points))
    return list(strategy.result.xfavorite)


def by_nevergrad(objective: Objective, seed: int) -> Point:
    space = nevergrad.p.Array(init=UNIT_START).set_mutation(sigma=0.15).set_bounds(0, 1)
    space.random_state.seed(seed)
    optimiser = nevergrad.optimizers.TBPSA(space, budget=objective.left // (200 * BOARDS_IN_A_TRIAL))
    while objective.left > 0:
        candidate = optimiser.ask()
        optimiser.tell(candidate, objective.losses([candidate.value])[0])
    return list(optimiser.provide_recommendation().value)


def run_peer(tune: Callable[[Objective, int], Point], budget: int, seed: int) -> list[float]:
    objective = Objective(budget, seed)
    with objective.server:
        began = time.perf_counter()
        best = tune(objective, seed)
        seconds = time.perf_counter() - began
        return [*objective.measure(best, 0, HELD_OUT)[:2], seconds, seconds - objective.seconds]


def main() -> None:
    budget, seeds = int(float(sys.argv[1])), int(sys.argv[2])
    subprocess.run(["cargo", "build", "--quiet", "--release", "--bins", "--examples"], check=True)
    print("Medians over seeds: penetrance, share solved, seconds, and the tuner's own seconds")
    for name, tune in [("Optuna TPE", by_optuna), ("pycma", by_pycma), ("Nevergrad TBPSA", by_nevergrad)]:
        results = [run_peer(tune, budget, seed) for seed in range(seeds)]
        print(f"{name:16}", *(f"{statistics.median(column):8.3f}" for column in zip(*results, strict=True)))
    with tempfile.TemporaryDirectory() as folder:
        settings = ["method=auto", "marks=[]", f"seeds={seeds}", f"budget.developments={budget}"]
        command = ["target/release/heurlab", "run", "experiments/tuners.toml", "--threads=1", "--format=json"]
        command += [f"--out={folder}", *(f"--set={setting}" for setting in settings)]
        auto = json.loads(subprocess.run(command, check=True, capture_output=True).stdout.splitlines()[-1])
    print(f"{'heurlab auto':16}", *(f"{auto[field]:8.3f}" for field in ["penetrance", "solved", "learning_seconds"]))


if __name__ == "__main__":
    main()
