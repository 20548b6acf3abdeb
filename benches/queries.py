"""Times ontoscrape's queries against pyoxigraph's, on one store of LUBM and its inferences.

Each side is timed in its own process, from the text of a query to its answer as TSV. The two take
turns, and the best time of each counts. Needs pyoxigraph and ONTOSCRAPE_CORPUS.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pyoxigraph

HERE = Path(__file__).parent
TARGET_MEAN = 2.0
TARGET_WORST = 1 / 1.1
SECONDS_PER_QUERY = 1.0
MIN_ROUNDS = 5

# Runs a query, and gives its time in seconds and the number of lines in its answer.
Engine = Callable[[str], tuple[float, int]]


def cargo(*arguments: str) -> list[str]:
    return [
        "cargo",
        arguments[0],
        "--quiet",
        "--manifest-path",
        str(HERE.parent / "Cargo.toml"),
        *arguments[1:],
    ]


def build_store(lubm: Path, folder: Path) -> Path:
    """Loads and reasons over LUBM, and gives the folder of the Oxigraph store."""
    files = [lubm / "ontology/univ-bench.ttl", *sorted((lubm / "data").glob("*.rdf"))]
    load = ["load", *map(str, files), "--store", str(folder)]
    subprocess.run(cargo("run", "--release", "--", *load), check=True)
    numbered = [path for path in (folder / "generations").iterdir() if path.name.isdigit()]
    return max(numbered, key=lambda path: int(path.name))


def ours(process: subprocess.Popen[str]) -> Engine:
    def run(query: str) -> tuple[float, int]:
        assert process.stdin and process.stdout
        print(json.dumps(query), file=process.stdin, flush=True)
        seconds, lines = process.stdout.readline().split()
        return float(seconds), int(lines)

    return run


def theirs(store: pyoxigraph.Store) -> Engine:
    def run(query: str) -> tuple[float, int]:
        start = time.perf_counter()
        solutions = store.query(query)
        assert isinstance(solutions, pyoxigraph.QuerySolutions)
        answer = solutions.serialize(format=pyoxigraph.QueryResultsFormat.TSV) or b""
        return time.perf_counter() - start, answer.count(b"\n")

    return run


def race(*entries: tuple[Engine, str]) -> list[tuple[float, int]]:
    """The best run of each entry."""
    rounds: list[list[tuple[float, int]]] = []
    end = time.perf_counter() + SECONDS_PER_QUERY
    while len(rounds) < MIN_ROUNDS or time.perf_counter() < end:
        rounds.append([engine(query) for engine, query in entries])
    return [min(runs) for runs in zip(*rounds, strict=True)]


def compare(us: Engine, them: Engine, files: list[Path]) -> bool:
    """Prints a table of times, and tells whether every target is met."""
    print(f"{'query':18}{'rows':>7}{'pyoxigraph ms':>15}{'ontoscrape ms':>15}{'ratio':>8}")
    ratios = []
    for file in files:
        query = file.read_text()
        (mine, lines), (other, expected) = race((us, query), (them, query))
        if lines != expected:
            sys.exit(f"{file.name}: {lines - 1} rows, but pyoxigraph has {expected - 1}")
        ratios.append(other / mine)
        print(f"{file.stem:18}{lines - 1:7}{other * 1e3:15.3f}{mine * 1e3:15.3f}{ratios[-1]:8.2f}")
    mean = statistics.geometric_mean(ratios)
    print(f"geometric mean {mean:.2f}, worst {min(ratios):.2f}")

    top_query = (HERE / "queries/top-names.rq").read_text()
    (top, _), (scan, _) = race((us, top_query), (us, top_query.partition("ORDER BY")[0]))
    print(f"a top 10 takes {top / scan:.2f} of the time of a scan of the same rows")
    return mean >= TARGET_MEAN and min(ratios) >= TARGET_WORST and top <= scan


def main() -> None:
    lubm = Path(os.environ["ONTOSCRAPE_CORPUS"]) / "rdf/lubm"
    files = [lubm / f"queries/q{n}.rq" for n in range(1, 15)] + sorted(HERE.glob("queries/*.rq"))
    with tempfile.TemporaryDirectory() as scratch:
        kb = Path(scratch) / "kb"
        store = pyoxigraph.Store.read_only(str(build_store(lubm, kb)))
        timer = cargo("bench", "--bench", "queries", "--", str(kb))
        with subprocess.Popen(timer, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            met = compare(ours(process), theirs(store), files)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
