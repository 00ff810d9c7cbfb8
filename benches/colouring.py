"""Times three orderings beside OR-Tools CP-SAT, each on one thread, and checks that all give the same answers.

pip install ortools
cargo build --release && python benches/colouring.py GRAPHS_OF_EACH_KIND
"""

import itertools
import json
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from ortools.sat.python import cp_model

# Colours, vertices and edges, near the threshold. Learning saw only the second size, and never these graphs.
KINDS = [(3, 106, 237), (4, 77, 314), (5, 64, 370), (3, 200, 460)]
LEARNED = "target/ordering.toml"
ORDERINGS = {"fewest values": "values", "with ties by degree": "values - degree / 1e6", "learned": LEARNED}

Edges = list[tuple[int, int]]
# Whether there is a colouring, if that was decided; the nodes; and the seconds of the search alone.
Result = tuple[bool | None, int, float]


def by_heurlab(colours: int, file: Path, ordering: str) -> Result:
    command = ["target/release/heurlab", "solve", f"colouring:{colours}", str(file), "--evaluator", ordering]
    row = json.loads(subprocess.check_output([*command, "--threads=1", "--format=json", "--resign=2e6"]))
    answer = None if row["outcome"] == "resigned" else row["outcome"] == "solved"
    return answer, row["generated"], row["seconds"]


def by_cp_sat(colours: int, vertices: int, edges: Edges) -> Result:
    """A truth value for each vertex and colour, with one clique's colours fixed."""
    model = cp_model.CpModel()
    has = [[model.new_bool_var("") for _ in range(colours)] for _ in range(vertices)]
    neighbours: list[set[int]] = [set() for _ in range(vertices)]
    for choices in has:
        model.add_exactly_one(choices)
    for a, b in edges:
        neighbours[a].add(b)
        neighbours[b].add(a)
        for pair in zip(has[a], has[b], strict=True):
            model.add_at_most_one(pair)
    joined = set(range(vertices))
    for colour in range(colours):
        if joined:
            vertex = max(joined, key=lambda vertex: len(neighbours[vertex]))
            model.add(has[vertex][colour] == 1)
            joined &= neighbours[vertex]
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    # The linear relaxation says nothing of a colouring, and only costs time.
    solver.parameters.linearization_level = 0
    status = solver.solve(model)
    return status != cp_model.INFEASIBLE, solver.num_branches, solver.wall_time


def main() -> None:
    subprocess.run(["target/release/heurlab", "learn", "colouring:4", "--out", LEARNED], check=True)
    print("colours, vertices: solver, undecided, mean nodes, mean milliseconds")
    for colours, vertices, count in KINDS:
        results: dict[str, list[Result]] = {name: [] for name in [*ORDERINGS, "CP-SAT"]}
        for seed in range(int(sys.argv[1])):
            edges = random.Random(seed).sample(list(itertools.combinations(range(vertices), 2)), count)
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder, "graph.col")
                file.write_text(f"p edge {vertices} {count}\n" + "".join(f"e {a + 1} {b + 1}\n" for a, b in edges))
                for name, ordering in ORDERINGS.items():
                    results[name].append(by_heurlab(colours, file, ordering))
            results["CP-SAT"].append(by_cp_sat(colours, vertices, edges))
            if len({found[-1][0] for found in results.values()} - {None}) != 1:
                sys.exit(f"the answers differ on graph {seed}")
        for name, found in results.items():
            answers, nodes, seconds = zip(*found, strict=True)
            means = f"{statistics.mean(nodes):9.0f} {1000 * statistics.mean(seconds):8.1f}"
            print(f"{colours}, {vertices}: {name:20} {answers.count(None):3} {means}")


if __name__ == "__main__":
    main()
