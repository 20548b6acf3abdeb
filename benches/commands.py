"""Every command and format, on a small input and on a large one."""

import tempfile
from pathlib import Path

import shop
from common import cost, options, output, seconds

SIZES = (100, 10_000)
ROWS = "SELECT * { ?book ex:title ?title ; ex:price ?price }"


def measure(program: str, scratch: Path, count: int, runs: int) -> dict[str, float]:
    store, times = scratch / "kb", {"start-up": seconds(runs, program, "--version")}
    for kind in ("csv", "jsonl", "json", "xml", "html"):
        mapping = shop.write(scratch / kind, kind, count, 20 if kind == "html" else count)
        times[f"extract, {kind}"] = seconds(runs, program, "extract", mapping, "--format", "ntriples")
        times[f"run, {kind}"] = seconds(runs, program, "run", mapping, "--store", store, fresh=store)
    commands: dict[str, list[object]] = {
        "run, unchanged": ["run", mapping],
        "check": ["check", mapping],
        "status": ["status"],
        "verify": ["verify"],
        "why": ["why", "https://example.org/id/7", "a", "ex:Work"],
        **{f"query, {kind}": ["query", ROWS, "--format", kind] for kind in ("table", "csv", "tsv", "json", "xml")},
        **{
            f"export, {kind}": ["export", "--format", kind]
            for kind in ("ntriples", "turtle", "rdfxml", "jsonld", "nquads", "trig")
        },
        "export, only inferred": ["export", "--format", "ntriples", "--only", "inferred"],
    }
    times |= {name: seconds(runs, program, *command, "--store", store) for name, command in commands.items()}
    (scratch / "data.ttl").write_text(output(program, "extract", mapping))
    times["load"] = seconds(
        runs, program, "load", scratch / "data.ttl", "--store", scratch / "new", fresh=scratch / "new"
    )
    for name, *arguments in (["compact"], ["diff"], ["rollback", "1"]):
        times[name] = cost(program, name, *arguments, "--store", store).seconds
    times["unload"] = cost(program, "unload", mapping, "--store", store).seconds
    return times


def main() -> None:
    args = options(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure(args.bin, Path(scratch, str(count)), count, args.runs) for count in SIZES)
    print(f"| command | {SIZES[0]} records | {SIZES[1]:,} records |\n|---|---|---|")
    for name in small:
        print(f"| {name} | {small[name] * 1000:.0f} ms | {large[name]:.2f} s |")


if __name__ == "__main__":
    main()
