"""The film tables that the interlinking benchmarks share: MovieLens, and the MovieTweetings catalogue."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean

from common import corpus

Film = tuple[str, str]
"""A title and a year, which may be empty."""


def film(text: str) -> Film:
    dated = re.fullmatch(r"(.*?)\s*\((\d{4})\)\s*", text)
    return (dated[1], dated[2]) if dated else (text, "")


def read_csv(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def write_csv(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])


def tweetings(name: str) -> list[list[str]]:
    return [line.split("::") for line in (corpus() / "records/movietweetings" / name).read_text().splitlines()]


def rentals() -> dict[str, Film]:
    return {row[0]: film(row[1]) for row in read_csv(corpus() / "records/movielens/movies.csv")}


def catalogue() -> dict[str, Film]:
    return {str(int(row[0])): film(row[1]) for row in tweetings("2015/movies.dat")}


def ratings() -> dict[str, float]:
    given = defaultdict(list)
    for row in tweetings("100K/ratings.dat"):
        given[str(int(row[1]))].append(int(row[2]))
    return {key: round(mean(values), 1) for key, values in given.items()}


def answer() -> set[tuple[str, str]]:
    """Each rental that the catalogue has, with its key there."""
    known = catalogue()
    pairs = ((row[0], str(int(row[1]))) for row in read_csv(corpus() / "records/movielens/links.csv"))
    return {pair for pair in pairs if pair[1] in known}
