"""Two more sites for year.py: a paged JSON API of river gauges, and a newspaper with whole pages.

Each break shows in the pages themselves. On an honest day, the mapping reads exactly the true facts.
"""

import datetime as dt
import json
import math
import random
from dataclasses import dataclass, field
from html import escape
from typing import Any

Row = dict[str, Any]
Facts = set[tuple[str, str, str]]

RIVERS = ["Avon", "Derwent", "Eden", "Severn", "Tees", "Wye"]
TOWNS = "Ashby Barton Colwick Denholm Elford Farndon Garth Hexley Ilam Kirkby Linton Marlow Norham Otley".split()
SPOTS = ["Bridge", "Weir", "Lock", "Mill", "Ford", "Quay"]
USES = ["flood warning", "navigation", "water supply", "fisheries", "research"]

AUTHORS = ["Zoë Hart", "Seán O’Neill", "Priya Nair", "Tom Webb", "José Marín", "Ann Lee", "Kofi Mensah", "Ida Berg"]
SECTIONS = ["News", "News", "News", "Business", "Sport", "Culture"]
TAGS = ["Council", "Schools", "Transport", "Housing", "Health", "Police", "Weather", "Food & drink", "Planning"]
WHO = ["Council", "Residents", "Traders", "Head teacher", "Mayor’s office", "Café owners", "Rugby club", "Charity"]
DOES = ["to back", "to fight", "to review", "in row over", "to pay £40,000 for", "to vote on", "still waiting for"]
WHAT = ["new bypass", "library plan", "flood wall", "‘unsafe’ crossing", "summer festival", "bus cuts", "200 homes"]
SENTENCES = [
    "A decision is expected next month.",
    "More than 300 people have signed a petition.",
    "“We’ve waited long enough,” one neighbour said.",
    "The scheme was first proposed six years ago.",
    "Officials say that the cost has doubled.",
    "A public meeting will be held at the town hall.",
    "Work could begin in the spring.",
]


def facts_of(key: int, row: Row) -> Facts:
    """A record's facts: one for each item of a list, and none for a missing value."""
    return {
        (str(key), name, str(one).removesuffix(".0") if isinstance(one, float) else str(one))
        for name, value in row.items()
        for one in (value if isinstance(value, list) else [value])
        if one is not None
    }


def mapping_of(source: Row, record: Row) -> str:
    head = {"base": "https://e.org/", "prefixes": {"x": "https://e.org/ns/"}, "locale": "en-GB"}
    return json.dumps({**head, "source": source, "entities": {"record": record}}, indent=1)


@dataclass
class Gauges:
    """The latest reading of each river gauge. Nearly every record changes every day."""

    name: str = "gauges"
    size: int = 110
    events: list[str] = field(
        default_factory=lambda: [
            "storm",
            "cold snap",
            "maintenance",
            "stations opened",
            "stations closed",
            "api release",
            "page size changed",
            "order changed",
        ]
    )
    breaks: list[str] = field(
        default_factory=lambda: [
            "key renamed",
            "key renamed on one page",
            "error 200 on one page",
            "one page cut off",
            "next link lost",
            "page number ignored",
            "centimetres",
            "sentinel on one river",
            "times at epoch",
            "coordinates swapped",
            "list joined",
            "readings all null",
        ]
    )
    rows: dict[int, Row] = field(default_factory=dict)
    usual: dict[int, float] = field(default_factory=dict)  # each station's usual level
    serial: int = 0
    flow: float = 1.0  # the rivers' level, as a multiple of the usual
    chill: float = 0.0
    release: int = 0
    per_page: int = 25
    by_name: bool = False
    request: str = ""

    def add(self, rng: random.Random, today: dt.date, count: int) -> None:
        for _ in range(count):
            self.serial += 1
            self.usual[self.serial] = rng.uniform(0.3, 2.8)
            self.rows[self.serial] = {
                "name": f"{rng.choice(TOWNS)} {rng.choice(SPOTS)}",
                "river": RIVERS[self.serial % len(RIVERS)],
                "lat": round(rng.uniform(51, 55), 4),
                "lon": round(rng.uniform(-3.5, -0.5), 4),
                "use": rng.sample(USES, rng.choice([1, 1, 2, 3])),
                "webcam": f"https://cams.example/{self.serial}" if rng.random() < 0.2 else None,
            }
            self.measure(rng, today, self.serial, is_offline=False)

    def measure(self, rng: random.Random, today: dt.date, key: int, is_offline: bool) -> None:
        row = self.rows[key]
        if is_offline:
            row.update(status="offline", level=None, temperature=None, measured=None)
            return
        ratio = self.flow * rng.uniform(0.93, 1.07)
        season = 11 - 6 * math.cos((today.timetuple().tm_yday - 25) / 365 * math.tau)
        warmth = round(max(0.2, season - self.chill + rng.uniform(-1, 1)), 1)
        row.update(
            status="flood alert" if ratio > 1.8 else "high" if ratio > 1.3 else "normal",
            level=round(self.usual[key] * ratio, 2),
            temperature=warmth if key % 5 < 3 else None,  # Not every station has a thermometer.
            measured=f"{today}T05:{rng.choice(['00', '15', '30', '45'])}:00Z",
        )

    def live(self, rng: random.Random, today: dt.date, event: str) -> None:
        """One day of honest change. Storms and cold snaps fade over the following days."""
        self.request = f"{rng.getrandbits(64):016x}"
        self.flow = rng.uniform(1.7, 2.3) if event == "storm" else 0.7 * self.flow + 0.3 * rng.uniform(0.8, 1.2)
        self.chill = 4 if event == "cold snap" else self.chill * 0.7
        self.release += event == "api release"
        self.by_name ^= event == "order changed"
        if event == "page size changed":
            self.per_page = rng.choice([size for size in (20, 25, 30) if size != self.per_page])
        serviced = rng.choice(RIVERS) if event == "maintenance" else ""
        closing = 0.1 if event == "stations closed" and len(self.rows) > 90 else 0.0005
        for key, row in list(self.rows.items()):
            is_offline = rng.random() < (0.6 if row["status"] == "offline" else 0.01) or row["river"] == serviced
            self.measure(rng, today, key, is_offline)
            if rng.random() < closing:
                del self.rows[key]
        self.add(rng, today, 15 if event == "stations opened" and len(self.rows) < 200 else int(rng.random() < 0.05))

    def item(self, key: int, fault: str) -> Row:
        row = self.rows[key]
        lat, lon = (row["lon"], row["lat"]) if fault == "coordinates swapped" else (row["lat"], row["lon"])
        reading = {"time": row["measured"], "level": row["level"], "unit": "m"}
        if row["temperature"] is not None:
            reading["water_temp"] = row["temperature"]
        if fault == "key renamed":
            reading["stage"] = reading.pop("level")
        if fault == "centimetres":
            reading.update(level=row["level"] and round(row["level"] * 100), unit="cm")
        if fault == "sentinel on one river" and row["river"] == "Severn":
            reading["level"] = -9999
        if fault == "times at epoch":
            reading["time"] = "1970-01-01T00:00:00Z"
        item = {
            "id": key,
            "name": row["name"],
            "river": row["river"],
            "status": row["status"],
            "location": {"lat": lat, "lon": lon},
            "uses": ",".join(row["use"]) if fault == "list joined" else row["use"],
            "latest": None if row["level"] is None or fault == "readings all null" else reading,
            "links": {"self": f"/gauges/{key}.json"} | ({"webcam": row["webcam"]} if row["webcam"] else {}),
        }
        # Releases add keys that the mapping does not read.
        extras = [("datum", "local"), ("elevation", round(self.usual[key] * 31, 1)), ("code", f"G{key:05}")]
        return item | dict(extras[: self.release])

    def render(self, fault: str, known: int) -> dict[str, str]:
        """The pages by path."""
        keys = sorted(self.rows, key=lambda key: (self.rows[key]["name"] * self.by_name, key))
        last = math.ceil(len(keys) / self.per_page)
        pages = {}
        for page in range(1, last + 1):
            at = 0 if fault == "page number ignored" else (page - 1) * self.per_page
            here = "key renamed" if fault == "key renamed on one page" and page == 2 else fault
            is_last = page == last or (fault == "next link lost" and page == 2)
            answer = {
                "meta": {"version": f"1.{self.release}", "request": self.request, "page": page, "total": len(keys)},
                "next": None if is_last else f"/gauges/stations.json?page={page + 1}",
                "items": [self.item(key, here) for key in keys[at : at + self.per_page]],
            }
            text = json.dumps(answer, indent=2 if self.release % 2 else None)
            if fault == "error 200 on one page" and page == 3:
                text = json.dumps({"error": {"code": "timeout", "message": "The query took too long"}, "items": []})
            if fault == "one page cut off" and page == last - 1:
                text = text[: len(text) * 2 // 3]
            pages[f"/gauges/stations.json?page={page}"] = text
        return pages

    def mapping(self, port: int) -> str:
        properties = {
            "x:name": "$.name",
            "x:river": "$.river",
            "x:status": "$.status",
            "x:lat": {"json": "$.location.lat", "type": "decimal"},
            "x:lon": {"json": "$.location.lon", "type": "decimal"},
            "x:use": "$.uses",
            "x:level": {"json": "$.latest.level", "type": "decimal"},
            "x:temperature": {"json": "$.latest.water_temp", "type": "decimal"},
            "x:measured": {"json": "$.latest.time", "type": "dateTime"},
            "x:webcam": {"json": "$.links.webcam", "type": "iri"},
        }
        source = {"start": f"http://127.0.0.1:{port}/gauges/stations.json?page=1", "follow": "$.next"}
        return mapping_of(source, {"each": "$.items", "id": "{id}", "fields": {"id": "$.id"}, "properties": properties})

    def truth(self) -> Facts:
        return {fact for key, row in self.rows.items() for fact in facts_of(key, row)}


@dataclass
class News:
    """A newspaper's latest stories, a page for each. Older stories stay online, but leave the list and the truth."""

    name: str = "news"
    size: int = 24
    events: list[str] = field(
        default_factory=lambda: [
            "busy day",
            "election night",
            "tag renamed",
            "headlines rewritten",
            "furniture redesigned",
            "story withdrawn",
            "story goes viral",
        ]
    )
    breaks: list[str] = field(
        default_factory=lambda: [
            "byline renamed",
            "paywall on some stories",
            "bot check on some stories",
            "some stories cut off",
            "second list page empty",
            "one story at every address",
            "related box inside the story",
            "mojibake",
            "dates show today",
            "authors run together",
            "new page: byline renamed",
            "new page: template not filled",
        ]
    )
    rows: dict[int, Row] = field(default_factory=dict)
    bodies: dict[int, str] = field(default_factory=dict)
    tags: list[str] = field(default_factory=TAGS.copy)
    popular: list[int] = field(default_factory=list)
    serial: int = 0
    design: int = 0
    token: str = ""
    today: dt.date = dt.date.min

    def listed(self) -> list[int]:
        return sorted(self.rows, reverse=True)[: self.size]

    def headline(self, rng: random.Random) -> str:
        return f"{rng.choice(WHO)} {rng.choice(DOES)} {rng.choice(WHAT)} in {rng.choice(TOWNS)}"

    def add(self, rng: random.Random, today: dt.date, count: int) -> None:
        is_first = not self.rows
        for left in reversed(range(count)):
            self.serial += 1
            self.bodies[self.serial] = "".join(f"<p>{one}</p>\n" for one in rng.sample(SENTENCES, rng.randint(3, 7)))
            summary = f"People in {rng.choice(TOWNS)} are divided. {rng.choice(SENTENCES)}"
            self.rows[self.serial] = {
                "headline": self.headline(rng),
                "section": rng.choice(SECTIONS),
                "summary": summary if rng.random() < 0.7 else None,
                "author": rng.sample(AUTHORS, rng.choice([0, 1, 1, 1, 1, 1, 2, 2, 3])),
                "published": today - dt.timedelta(left // 2 if is_first else 0),
                "updated": None,
                "image": f"https://img.example/{rng.getrandbits(40):010x}.jpg" if rng.random() < 0.8 else None,
                "tag": rng.sample(self.tags, rng.randint(0, 4)),
                "comments": rng.randrange(6) if rng.random() < 0.75 else None,
            }

    def live(self, rng: random.Random, today: dt.date, event: str) -> None:
        """One day of honest change."""
        self.today, self.token = today, f"{rng.getrandbits(96):024x}"
        self.design += event == "furniture redesigned"
        if event == "story withdrawn":
            del self.rows[rng.choice(self.listed())]
        if event == "tag renamed":
            at = rng.randrange(len(TAGS))
            old = self.tags[at]
            self.tags[at] = f"{old} news" if old == TAGS[at] else TAGS[at]
            for row in self.rows.values():
                row["tag"] = [self.tags[at] if tag == old else tag for tag in row["tag"]]
        viral = rng.choice(self.listed()) if event == "story goes viral" else 0
        for key in self.listed():
            row = self.rows[key]
            if row["comments"] is not None:
                age = (today - row["published"]).days
                row["comments"] += rng.randrange(300, 900) if key == viral else rng.randrange(1 + 12 // (1 + age))
            if rng.random() < (0.25 if event == "headlines rewritten" else 0.02):
                story = row["headline"].split(": ")[-1]
                row.update(headline=f"{rng.choice(['Latest', 'Revealed', 'In full'])}: {story}", updated=today)
        before = self.serial
        usual = rng.randint(0, 1) if today.weekday() > 4 else rng.randint(1, 4)
        self.add(rng, today, {"busy day": 10, "election night": 8}.get(event, usual))
        if event == "election night":
            for key, town in zip(range(before + 1, self.serial + 1), rng.sample(TOWNS, 8), strict=True):
                self.rows[key].update(headline=f"Election result: {town}", section="Politics", tag=["Election"])
                self.rows[key].update(author=["Politics desk"], summary=None, comments=None)
        self.popular = rng.sample(self.listed(), 5)

    def link(self, key: int) -> str:
        return f'<a href="/news/story/{key}">{escape(self.rows[key]["headline"])}</a>'

    def frame(self, title: str, main: str) -> str:
        """A whole page around its main part."""
        nav = "".join(f'<li><a href="/news/{one.lower()}">{one}</a></li>' for one in dict.fromkeys(SECTIONS))
        popular = "".join(f"<li>{self.link(key)}</li>" for key in self.popular)
        box = f'<aside class="most-read-{self.design}"><h2>Most read</h2><ol>{popular}</ol></aside>'
        offer = '<div class="offer"><p>Support local news for £4.99 a month</p></div>'
        body = f"{offer}{box}<main>{main}</main>" if self.design % 2 else f"<main>{main}</main>{box}"
        return (
            f'<!doctype html>\n<html lang="en-GB"><head><meta charset="utf-8"><title>{escape(title)} | The Courier'
            f'</title><meta name="csrf-token" content="{self.token}">'
            f'<link rel="stylesheet" href="/static/site.{self.design}.css">'
            f'<script>window.page = {{"token": "{self.token}"}};</script></head>\n'
            f'<body><header><a href="/news/latest">The Courier</a> <span>{self.today:%A %d %B %Y}</span>'
            f"<nav><ul>{nav}</ul></nav></header>\n{body}\n"
            f'<footer><p>© {self.today.year} Courier Media</p><a href="/privacy">Privacy</a></footer></body></html>'
        )

    def story(self, key: int, fault: str) -> str:
        row = self.rows[key]
        if fault == "bot check on some stories" and key % 3 == 0:
            return "<!doctype html><title>Just a moment...</title><h1>Checking your browser</h1><p>Enable cookies.</p>"
        if fault == "template not filled":
            row = row | {"headline": "{{ story.headline }}", "section": "{{ story.section }}"}
        if fault == "dates show today":
            row = row | {"published": self.today}
        names = [" and ".join(row["author"])] if fault == "authors run together" and row["author"] else row["author"]
        byline = "contributor" if fault == "byline renamed" else "author"
        authors = ", ".join(f'<a class="{byline}" href="/news/by?name={one}">{one}</a>' for one in names)
        parts = [f'<p class="section">{row["section"]}</p><h1>{escape(row["headline"])}</h1>']
        if row["summary"]:
            parts.append(f'<p class="standfirst">{row["summary"]}</p>')
        if authors:
            parts.append(f'<p class="byline">By {authors}</p>')
        for name in ("published", "updated"):
            if day := row[name]:
                parts.append(f'<p>{name.title()} <time class="{name}" datetime="{day}">{day:%d %B %Y}</time></p>')
        if row["image"]:
            parts.append(f'<figure><img src="{row["image"]}" alt=""><figcaption>Staff photo</figcaption></figure>')
        parts.append(f'<div class="body">{self.bodies[key]}</div>')
        tags = "".join(f'<li><a rel="tag" href="/news/topics">{escape(one)}</a></li>' for one in row["tag"])
        if tags:
            parts.append(f'<ul class="tags">{tags}</ul>')
        if row["comments"] is not None:
            parts.append(f'<a class="comments" href="#comments">{row["comments"]} comments</a>')
        if fault == "paywall on some stories" and key % 4 == 0:
            parts[1:] = ['<div class="paywall"><p>Subscribe to keep reading.</p><a href="/login">Sign in</a></div>']
        cards = "".join(
            f'<li><p class="section">{self.rows[one]["section"]}</p>{self.link(one)} '
            f'<time class="published" datetime="{self.rows[one]["published"]}"></time></li>'
            for one in (key - 2, key - 7, key - 30)
            if one in self.rows
        )
        article, related = "\n".join(parts), f'<section class="related"><h2>Related</h2><ul>{cards}</ul></section>'
        is_inside = fault == "related box inside the story"
        main = f"<article>{article}{related}</article>" if is_inside else f"<article>{article}</article>{related}"
        page = self.frame(row["headline"], main)
        if fault == "some stories cut off" and key % 5 == 0:
            return page[: page.index("</h1>") - 12]
        return page.encode().decode("cp1252", "replace") if fault == "mojibake" else page

    def render(self, fault: str, known: int) -> dict[str, str]:
        """The pages by path. The stories after `known` are new today."""
        keys, on_new = self.listed(), fault.removeprefix("new page: ")
        pages = {f"/news/story/{key}": self.story(key, on_new if key > known else fault) for key in self.rows}
        if fault == "one story at every address":
            pages = dict.fromkeys(pages, self.story(keys[0], ""))
        for page, at in enumerate(range(0, len(keys), 8), 1):
            teasers = "".join(f'<li class="teaser"><h2>{self.link(key)}</h2></li>' for key in keys[at : at + 8])
            main = f"<ul>{teasers}</ul>"
            if fault == "second list page empty" and page == 2:
                main = "<p>Sorry, we could not load these stories.</p>"
            if at + 8 < len(keys):
                main += f'<a rel="next" href="/news/latest?page={page + 1}">Older stories</a>'
            pages["/news/latest" + f"?page={page}" * (page > 1)] = self.frame("Latest", f"<h1>Latest</h1>{main}")
        return pages

    def mapping(self, port: int) -> str:
        properties = {
            "x:headline": "article h1",
            "x:section": "article .section",
            "x:summary": "article .standfirst",
            "x:author": "article .author",
            "x:published": {"css": "article time.published @datetime", "type": "date"},
            "x:updated": {"css": "article time.updated @datetime", "type": "date"},
            "x:image": {"css": "article figure img @src", "type": "iri"},
            "x:tag": "article .tags a",
            "x:comments": {"css": "article .comments", "regex": r"\d+", "type": "integer"},
        }
        source = {"start": f"http://127.0.0.1:{port}/news/latest", "follow": ["a[rel=next]", ".teaser h2 a"]}
        return mapping_of(source, {"pages": "/story/", "id": "{$stem}", "properties": properties})

    def truth(self) -> Facts:
        return {fact for key in self.listed() for fact in facts_of(key, self.rows[key])}
