#!/usr/bin/env python3
"""Stores a recipe page, swaps in the same page from a later date, runs again, and repairs if it is held."""

import json
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import labelled
from common import corpus, options, output


def fate(program: str, site: Path, selectors: dict[str, str] | None, folder: Path) -> str:
    truth: labelled.Record = json.loads((site / "truth.json").read_text())
    page, mapping = folder / "page.html", folder / "mapping.yaml"

    def succeeds(*words: str | Path) -> bool:
        return subprocess.run([program, *words, "--store", folder / "kb"], capture_output=True).returncode == 0

    def gives_truth(*words: str | Path) -> bool:
        command = [program, *words, "--format", "nquads", "--store", folder / "kb"]
        record = labelled.records(subprocess.run(command, capture_output=True, text=True).stdout).get("page", {})
        return all(labelled.compared(record.get(name, [])) == labelled.compared(truth[name]) for name in truth)

    shutil.copy(site / "old.html", page)
    if selectors:
        entity = {"a": "ex:Item", "properties": {f"ex:{name}": css for name, css in selectors.items()}}
        mapping.write_text(json.dumps({**labelled.HEAD, "source": {"start": page.name}, "entities": {"item": entity}}))
    else:
        output(program, "learn", labelled.write(folder / "examples.yaml", {page: truth}), "--output", mapping)
    if not (succeeds("run", mapping) and gives_truth("export")):
        return "not learned"
    shutil.copy(site / "new.html", page)
    is_held = not succeeds("run", mapping)
    if not gives_truth("export"):
        return "wrong facts published"
    if gives_truth("extract", mapping):
        return "false alarm" if is_held else "survived"
    if not is_held:
        return "break not reported"
    if not succeeds("repair", mapping, "--write"):
        return "not repaired"
    return "repaired" if gives_truth("extract", mapping) else "wrong repair"


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--selectors", type=Path, help="JSON of selectors by site and field, in place of `learn`")
    args = parser.parse_args()
    written = json.loads(args.selectors.read_text()) if args.selectors else None
    sites = [truth.parent for truth in sorted(corpus().glob("pages/drift/*/truth.json"))]
    for name, half in [("odd sites", sites[::2]), ("even sites", sites[1::2])]:
        fates: Counter[str] = Counter()
        for site in (site for site in half if written is None or site.name in written):
            with tempfile.TemporaryDirectory() as folder:
                fates[fate(args.bin, site, written and written[site.name], Path(folder))] += 1
        print(f"{name}: {dict(fates)}")


if __name__ == "__main__":
    main()
