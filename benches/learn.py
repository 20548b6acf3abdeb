#!/usr/bin/env python3
"""Learns each SWDE site from three pages, and scores the rest: F1 over values, averaged over all fields."""

import json
import tempfile
from pathlib import Path
from statistics import mean

import labelled
from common import corpus, cost, options, output


def score(program: str, site: Path, first: int, scratch: Path) -> list[float]:
    truth: dict[str, labelled.Record] = json.loads((site / "truth.json").read_text())
    pages = [site / "pages" / f"{stem}.htm" for stem in sorted(truth)]
    shown, unseen = pages[first : first + 3], pages[:first] + pages[first + 3 :]
    given = labelled.write(scratch / "examples.yaml", {page: truth[page.stem] for page in shown})
    spent = cost(program, "learn", given, "--output", scratch / "mapping.yaml")
    found = labelled.records(output(program, "extract", scratch / "mapping.yaml", *unseen, "--format", "nquads"))
    scores = []
    for name in {name for page in shown for name, values in truth[page.stem].items() if values}:
        read = {(page, value) for page in unseen for value in labelled.compared(found.get(page.stem, {}).get(name, []))}
        wanted = {(page, value) for page in unseen for value in labelled.compared(truth[page.stem][name])}
        scores.append(2 * len(read & wanted) / (len(read) + len(wanted)) if read or wanted else 1.0)
    print(f"{site.name:24} F1 {mean(scores):.3f}  {spent.cpu_seconds:.2f} s of CPU")
    return scores


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--first", type=int, default=0, help="the position of the first example page")
    args = parser.parse_args()
    sites = [truth.parent for truth in sorted(corpus().glob("pages/swde/*/truth.json"))]
    with tempfile.TemporaryDirectory() as scratch:
        scores = [score(args.bin, site, args.first, Path(scratch)) for site in sites]
    for name, part in [("odd sites", scores[::2]), ("even sites", scores[1::2]), ("all", scores)]:
        print(f"{name:24} F1 {mean(value for site in part for value in site):.3f}")


if __name__ == "__main__":
    main()
