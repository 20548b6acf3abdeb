"""Races the reasoner against `reasonable` on LUBM(1) and on ten renamed copies of it.

Needs ONTOSCRAPE_CORPUS, and the Python packages pyoxigraph and reasonable.
Neither side's time includes parsing. Each figure is the best of a few runs.
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import pyoxigraph
import reasonable

RUNS = 3
OURS = ["cargo", "bench", "--quiet", "--bench", "reason", "--"]


def ntriples(paths: Iterable[Path]) -> str:
    """The triples of RDF/XML files, each once."""
    quads = (
        quad
        for path in paths
        for quad in pyoxigraph.parse(path=path, format=pyoxigraph.RdfFormat.RDF_XML, base_iri=path.as_uri())
    )
    return "".join(dict.fromkeys(f"{quad.triple} .\n" for quad in quads))


def time_ours(ontology: Path, data: Path) -> dict[str, float]:
    """The figures that reason.rs prints."""
    command = [*OURS, str(ontology), str(data)]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(RUNS)]
    return {name: min(run[name] for run in runs) for name in runs[0]}


def time_reasonable(ontology: Path, data: Path) -> float:
    """Seconds to close the files.

    `reason` also turns its result into Python objects. A second call has
    nothing else left to do, so its time is taken off.
    """
    reasoner = reasonable.PyReasoner()
    reasoner.load_file(str(ontology))
    reasoner.load_file(str(data))
    seconds = []
    for _ in range(2):
        start = time.perf_counter()
        result = reasoner.reason()
        seconds.append(time.perf_counter() - start)
        del result
    return seconds[0] - seconds[1]


def main() -> None:
    """Prints one row for each size."""
    lubm = Path(os.environ["ONTOSCRAPE_CORPUS"]).resolve() / "rdf/lubm"
    university = ntriples(sorted(lubm.glob("data/*.rdf")))
    print("copies  facts  closure  reasonable  with index  remove 100  in a new session")
    with tempfile.TemporaryDirectory() as folder:
        ontology, data = Path(folder, "ontology.ttl"), Path(folder, "data.ttl")
        ontology.write_text(ntriples([lubm / "ontology/univ-bench.owl"]))
        for copies in (1, 10):
            data.write_text(
                "".join(university.replace("University0.edu", f"University0-{copy}.edu") for copy in range(copies))
            )
            ours = time_ours(ontology, data)
            theirs = min(time_reasonable(ontology, data) for _ in range(RUNS))
            print(
                f"{copies:6} {ours['facts']:7.0f} {ours['close']:6.3f} s {theirs:8.3f} s"
                f" {ours['load']:9.3f} s {ours['remove_warm']:9.4f} s"
                f" {ours['remove_cold']:15.4f} s"
            )


if __name__ == "__main__":
    main()
