"""How cost grows: with the number of facts, with the size of a change, and with the age of a store."""

import random
import tempfile
from pathlib import Path
from statistics import median

import shop
from common import cost, options, output, seconds

QUERY = "SELECT ?stock (AVG(?price) AS ?mean) { [] a ex:Work ; ex:stock ?stock ; ex:price ?price } GROUP BY ?stock"


def growth(program: str, scratch: Path, _runs: int) -> None:
    for facts in (1_000_000, 10_000_000, 50_000_000):
        folder = scratch / str(facts)
        mapping = shop.write(folder, "html", facts // shop.FACTS_PER_RECORD, 50)
        run = cost(program, "run", mapping, "--store", folder / "kb")
        each = run.seconds / facts * 1e6
        print(f"{facts} facts: {run.seconds:.1f} s, {each:.1f} µs a fact, {run.megabytes:.0f} MB of memory", flush=True)


def refresh(program: str, scratch: Path, runs: int) -> None:
    count = 100_000
    scattered = set(random.Random(2).sample(range(count), count // 100))
    for name, kind, per_page, changed in [
        ("20 a page, changes on 1% of the pages", "html", 20, set(range(count // 100))),
        ("20 a page, changes scattered", "html", 20, scattered),
        ("one CSV file", "csv", count, scattered),
    ]:
        folder = scratch / name
        command = [program, "run", shop.write(folder, kind, count, per_page), "--store", folder / "kb"]
        first, later = seconds(runs, *command, fresh=folder / "kb"), []
        for version in range(1, runs + 1):
            shop.write(folder, kind, count, per_page, changed, version)
            later.append(cost(*command).seconds)
        print(
            f"{name}: first {first:.2f} s, refresh {median(later):.2f} s, {median(later) / first:.3f} of it", flush=True
        )


def ageing(program: str, scratch: Path, runs: int) -> None:
    count, chance = 20_000, random.Random(3)
    for version in range(101):
        mapping = shop.write(scratch, "html", count, 20, set(chance.sample(range(count), 20)), version)
        output(program, "run", mapping, "--store", scratch / "old")
    output(program, "run", mapping, "--store", scratch / "new")
    for store in (scratch / "new", scratch / "old"):
        megabytes = {file.stat().st_ino: file.stat().st_size / 1e6 for file in store.rglob("*")}
        taken = seconds(runs * 3, program, "query", QUERY, "--store", store)
        generations = len(list((store / "generations").iterdir()))
        print(f"{store.name} store: {sum(megabytes.values()):.1f} MB, {generations} generations, query {taken:.3f} s")


def main() -> None:
    parts = {"growth": growth, "refresh": refresh, "ageing": ageing}
    parser = options(__doc__)
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    for name in [args.only] if args.only else parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](args.bin, Path(scratch), args.runs)


if __name__ == "__main__":
    main()
