"""A generated shop in several formats. Each record gives five facts, and three more follow."""

import json
import random
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from common import HERE

Record = dict[str, str]
FACTS_PER_RECORD = 8
WORDS = "amber birch cedar delta ember fjord grove heron inlet jasper kestrel larch meadow nettle otter pine".split()
HTML = '<li class="book"><h3><a href="{link}">{title}</a></h3><b>{key}</b><p class="price">£{price}</p><i>{stock}</i>'


def as_html(records: list[Record]) -> str:
    return "<!DOCTYPE html><title>Books</title><ul>" + "\n".join(HTML.format(**record) for record in records)


def as_csv(records: list[Record]) -> str:
    return "\n".join([",".join(records[0]), *(",".join(record.values()) for record in records)])


def as_xml(records: list[Record]) -> str:
    items = ("<book " + " ".join(f'{name}="{value}"' for name, value in record.items()) + "/>" for record in records)
    return "<books>" + "\n".join(items) + "</books>"


NAMES = ["key", "title", "price", "stock", "link"]
# For each format: how a page is written, what a record is, and how each of NAMES is picked.
FORMATS: dict[str, tuple[Callable[[list[Record]], str], str, list[object]]] = {
    "html": (as_html, "li.book", ["b", "h3", ".price", "i", "a @href"]),
    "csv": (as_csv, "row", [{"column": name} for name in NAMES]),
    "json": (json.dumps, "$[*]", [f"$.{name}" for name in NAMES]),
    "jsonl": (lambda records: "\n".join(map(json.dumps, records)), "row", [f"$.{name}" for name in NAMES]),
    "xml": (as_xml, "book", [f"@{name}" for name in NAMES]),
}


def records(count: int, changed: Collection[int], version: int) -> Iterator[Record]:
    chance = random.Random(1)
    for number in range(count):
        pence = chance.randrange(100, 9000) + (version if number in changed else 0)
        title = f"{' '.join(chance.choices(WORDS, k=3))} {number}"
        values = [str(number), title, f"{pence / 100:.2f}", chance.choice(WORDS), f"https://shop.example/b/{number}"]
        yield dict(zip(NAMES, values, strict=True))


def write(folder: Path, kind: str, count: int, per_page: int, changed: Collection[int] = (), version: int = 1) -> Path:
    """Writes the pages, with new prices for the changed records, and gives their mapping."""
    render, each, (key, *picks) = FORMATS[kind]
    (folder / "pages").mkdir(parents=True, exist_ok=True)
    stream = records(count, changed, version)
    for page in range(count // per_page):
        (folder / f"pages/{page}.{kind}").write_text(render([next(stream) for _ in range(per_page)]))
    properties = dict(zip(["ex:title", "ex:price", "ex:stock", "ex:page"], picks, strict=True))
    book = {"each": each, "a": "ex:Book", "id": "{key}", "fields": {"key": key}, "properties": properties}
    head = {"base": "https://example.org/id/", "ontology": str(HERE / "workloads/ontology.ttl")}
    (folder / "shop.yaml").write_text(json.dumps(head | {"source": {"start": "pages"}, "entities": {"book": book}}))
    return folder / "shop.yaml"
