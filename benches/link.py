"""Races `link` against Splink on MovieLens and the MovieTweetings catalogue, and times it on ten times the films.

Needs ONTOSCRAPE_CORPUS. Both sides are whole processes that start from stored tables and end with the pairs.
Splink is also timed from within, without Python's start and its imports.
"""

import csv
import json
import random
import string
import tempfile
from pathlib import Path
from statistics import median

import films
from common import EX, HERE, options, output, peer_python, seconds
from films import Film

Table = dict[str, Film]
Pairs = set[tuple[str, str]]

LINKAGE = f"""prefixes: {{ex: '{EX}'}}
left: ex:left
right: ex:right
compare: [{{left: ex:title, as: title}}, {{left: ex:year, as: year}}]
"""


def f1(found: Pairs, wanted: Pairs) -> float:
    return 2 * len(found & wanted) / (len(found) + len(wanted))


def multiplied(table: Table, copies: int) -> Table:
    """Each further copy has its letters exchanged, so its titles are new ones with the same likenesses."""
    bigger = dict(table)
    for copy in range(1, copies):
        letters = "".join(random.Random(copy).sample(string.ascii_lowercase, 26))
        cipher = str.maketrans(string.ascii_letters, letters + letters.upper())
        bigger |= {f"{key}-{copy}": (title.translate(cipher), year) for key, (title, year) in table.items()}
    return bigger


def ours(program: str, runs: int, tables: dict[str, Table], folder: Path) -> tuple[float, float, Pairs]:
    """The seconds of a dry run and of one that publishes, and the links."""
    folder.mkdir()
    with (folder / "films.ttl").open("w", encoding="utf-8") as turtle:
        for side, table in tables.items():
            for key, (title, year) in table.items():
                dated = f'; <{EX}year> "{year}"' if year else ""
                quoted = json.dumps(title, ensure_ascii=False)
                turtle.write(f"<{EX}{side}/{key}> a <{EX}{side}>; <{EX}title> {quoted} {dated} .\n")
    (folder / "films.yaml").write_text(LINKAGE)
    output(program, "load", folder / "films.ttl", "--store", folder / "kb")
    link = (program, "link", folder / "films.yaml", "--format", "csv", "--store", folder / "kb")
    rows = csv.DictReader(output(*link, "--dry-run").splitlines())
    found = {(row["left"].rsplit("/")[-1], row["right"].rsplit("/")[-1]) for row in rows}
    return seconds(runs, *link, "--dry-run"), seconds(1, *link), found


def splink(runs: int, tables: dict[str, Table], folder: Path) -> tuple[float, float, list[tuple[str, str, float]]]:
    """The seconds of its process and of its work alone, and its scored pairs."""
    for side, table in tables.items():
        films.write_csv(folder / f"{side}.csv", "unique_id title year", ((key, *film) for key, film in table.items()))
    command = (peer_python("splink", "splink==4.* pandas"), HERE / "link_splink.py", folder)
    results = [json.loads(output(*command)) for _ in range(runs)]
    return seconds(runs, *command), median(result["seconds"] for result in results), results[0]["pairs"]


def main() -> None:
    args = options(__doc__).parse_args()
    tables, wanted = {"left": films.rentals(), "right": films.catalogue()}, films.answer()
    with tempfile.TemporaryDirectory() as scratch:
        dry, published, found = ours(args.bin, args.runs, tables, Path(scratch, "once"))
        print(f"ontoscrape  {dry:.2f} s ({published:.2f} s with publishing)  F1 {f1(found, wanted):.3f}", flush=True)

        whole, work, scored = splink(args.runs, tables, Path(scratch))
        cuts = (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
        by_cut = {cut: f1({(a, b) for a, b, score in scored if score >= cut}, wanted) for cut in cuts}
        print(
            f"Splink      {whole:.2f} s ({work:.2f} s without imports)  F1 {by_cut[0.5]:.3f}"
            f" ({max(by_cut.values()):.3f} at its best threshold)  {whole / dry:.1f} times as long",
            flush=True,
        )

        bigger = {side: multiplied(table, 10) for side, table in tables.items()}
        wanted |= {(f"{a}-{copy}", f"{b}-{copy}") for a, b in wanted for copy in range(1, 10)}
        tenfold, _, found = ours(args.bin, 1, bigger, Path(scratch, "tenfold"))
        print(f"tenfold     {tenfold:.2f} s  F1 {f1(found, wanted):.3f}  {tenfold / dry:.1f} times as long")


if __name__ == "__main__":
    main()
