"""What the benchmarks of learning share: examples files, and the values that a mapping reads."""

import html
import json
import re
from pathlib import Path

from common import EX

Record = dict[str, list[str]]
STATEMENT = re.compile(rf'<{re.escape(EX)}(\w+)> (".*")\S* <([^#>]*)')
HEAD = {"base": "https://example.org/id/", "prefixes": {"ex": EX}}


def typed(label: str) -> str:
    return " ".join(html.unescape(label).split()).strip(" :")


def compared(values: list[str]) -> set[str]:
    """White space and outer colons do not count."""
    return {typed(value).replace(" ", "") for value in values} - {""}


def write(path: Path, truth: dict[Path, Record]) -> Path:
    pages = [
        {"page": str(page), "records": {f"ex:{name}": [typed(value) for value in record[name]] for name in record}}
        for page, record in truth.items()
    ]
    path.write_text(json.dumps({**HEAD, "a": "ex:Item", "pages": pages}, ensure_ascii=False))
    return path


def records(nquads: str) -> dict[str, Record]:
    """By the stem of each page's name."""
    found: dict[str, Record] = {}
    for name, literal, page in STATEMENT.findall(nquads):
        found.setdefault(Path(page).stem, {}).setdefault(name, []).append(json.loads(literal, strict=False))
    return found
