#!/usr/bin/env python3
"""A year in cron: seven sites change honestly each day, and now and then break for one to three runs.

False alarm: a run on an honest site that does not exit 0; it is accepted after PATIENCE runs.
Miss: a break in which some run exits 0 with facts other than the true ones.
Leak: no run does, but one that exits 3 has published a wrong fact or dropped a true one all the same.
"""

import argparse
import csv
import datetime as dt
import json
import os
import random
import subprocess
import tempfile
import threading
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from year_sites import Facts, Gauges, News, Row

PATIENCE, PER_PAGE, START = 14, 15, dt.date(2031, 1, 1)
TYPES = {"price": "decimal", "stock": "integer", "played": "integer", "points": "integer", "date": "date"}
WORDS = "amber birch cedar delta ember fjord grove heath ivory jade kelp larch maple north oak pine".split()
BREAKS = ["class renamed", "columns swapped", "placeholder", "outage 200", "half the list"]
MONEY = ["currency", "pence", "locale"]
PAGES: dict[str, str] = {}


@dataclass
class Site:
    name: str
    layout: str  # detail, cards, table or csv
    size: int
    turnover: float
    fields: list[str]  # the title, the figure that breaks, and the one that it swaps with, come first
    events: list[str]
    breaks: list[str]
    rows: dict[int, Row] = field(default_factory=dict)
    serial: int = 0

    def add(self, rng: random.Random, today: dt.date, count: int) -> None:
        for _ in range(count):
            self.serial += 1
            row = {
                "title": f"{' '.join(rng.sample(WORDS, 3)).title()} {self.serial}",
                "played": 0,
                "points": 0,
                "price": rng.randrange(500, 20000) / 100,
                "stock": rng.randrange(1, 99),
                "place": rng.choice(WORDS),
                "date": today + dt.timedelta(rng.randrange(40)),
                "note": rng.choice([None, "Popular", "Last few"]),
                "status": rng.choice(["Open", "Open", "Waiting list", "Full", "Postponed", "Cancelled"]),
            }
            self.rows[self.serial] = {name: row[name] for name in self.fields}

    def live(self, rng: random.Random, today: dt.date, event: str) -> None:
        """One day of honest change."""
        for key, row in list(self.rows.items()):
            if rng.random() < (0.6 if event == "list shrinks" else self.turnover):
                del self.rows[key]
            if "price" in row and rng.random() < 0.03:
                row["price"] = round((row["price"] or 40) * rng.uniform(0.9, 1.12), 2)
            if event == "sale" and row["price"]:
                row["price"] = round(row["price"] * 0.7, 2)
            if event == "sold out" and rng.random() < 0.05:
                row.update(price=None, stock=0)
            if "stock" in row and row["price"] and rng.random() < 0.05:
                row["stock"] = rng.randrange(1, 99)
            if "note" in row and rng.random() < 0.02:
                row["note"] = rng.choice([None, "Popular"])
            if "status" in row and (row["date"] < today or event == "all finished"):
                row["status"] = "Finished"
            if event == "season reset":
                row.update(played=0, points=0)
            elif "points" in row and today.weekday() == 5:
                row.update(played=row["played"] + 1, points=row["points"] + rng.choice([0, 1, 3]))
        refill = 0 if event in ("list shrinks", "all finished") else -(-max(0, self.size - len(self.rows)) // 3)
        self.add(rng, today, self.size // 2 if event == "list grows" else refill)

    def cells(self, row: Row, fault: str) -> dict[str, str]:
        """A record's texts, by class or header."""
        (title, figure, other), cells = (
            self.fields[:3],
            {name: str(value) for name, value in row.items() if value is not None},
        )
        if price := row.get("price"):
            shown = {
                "currency": f"€{price * 1.17:.2f}",
                "pence": f"{price * 100:.0f}",
                "locale": f"£{price:.2f}".replace(".", ","),
            }
            cells["price"] = shown.get(fault, f"£{price:.2f}")
        if "date" in row:
            cells["date"] = row["date"].strftime("%m/%d/%Y" if fault == "locale" else "%d/%m/%Y")
        if fault == "columns swapped":
            cells[figure], cells[other] = cells.get(other, ""), cells.get(figure, "")
        if fault == "placeholder":
            cells[title] = "undefined"
        if fault == "new column":
            cells = {title: cells[title], "extra": str(len(row[title]))} | cells
        return {name + "2" * (fault == "class renamed" and name == figure): text for name, text in cells.items()}

    def render(self, fault: str, known: int) -> dict[str, str]:
        """The pages by path. The records after `known` are new today."""
        keys = sorted(self.rows, key=lambda key: (-self.rows[key].get("points", 0), -key))
        keys = keys[: len(keys) // 2] if fault == "half the list" else keys
        on_new = fault.removeprefix("new page: ")
        cells = {key: self.cells(self.rows[key], on_new if key > known else fault) for key in keys}
        home, tag = f"/{self.name}/", "td" if self.layout == "table" else "p"
        html = {
            key: "".join(f"<{tag} class={n}>{t}</{tag}>" for n, t in {"id": key, **one}.items())
            for key, one in cells.items()
        }
        pages = {}
        if self.layout == "csv":
            head = list(self.cells(dict.fromkeys(self.fields, "1") | {"price": 1}, fault))
            lines = [f"{key}," + ",".join(f'"{one.get(name, "")}"' for name in head) for key, one in cells.items()]
            pages[home + "0"] = "\n".join([",".join(["id", *head]), *lines, ""])
        elif self.layout == "table":
            pages[home + "0"] = "<table>" + "".join(f"<tr class=r>{one}</tr>" for one in html.values()) + "</table>"
        else:
            for at in range(0, max(len(keys), 1), PER_PAGE):
                part, is_detail = keys[at : at + PER_PAGE], self.layout == "detail"
                body = "".join(
                    f"<a href=p{key}>More</a>" if is_detail else f"<div class=r>{html[key]}</div>" for key in part
                )
                pages[f"{home}{at}"] = body + f"<a href={at + PER_PAGE}>Next</a>" * (at + PER_PAGE < len(keys))
                pages |= {f"{home}p{key}": f"<div class=r>{html[key]}</div>" for key in part if is_detail}
        return dict.fromkeys(pages, "<h1>We will be back soon</h1>") if fault == "outage 200" else pages

    def mapping(self, port: int) -> str:
        def pick(at: int, name: str) -> dict[str, str]:
            css = f"td:nth-child({at})" if self.layout == "table" else f".{name}"
            return ({"column": name} if self.layout == "csv" else {"css": css}) | {"type": TYPES.get(name, "string")}

        source = {"start": f"http://127.0.0.1:{port}/{self.name}/0"}
        source |= {"csv": {"format": "csv"}, "table": {}}.get(self.layout, {"follow": "a"})
        record = {
            "each": "row" if self.layout == "csv" else ".r",
            "id": "{id}",
            "fields": {"id": pick(1, "id")},
            "properties": {f"x:{name}": pick(at, name) for at, name in enumerate(self.fields, 2)},
        }
        return json.dumps(
            {
                "base": "https://e.org/",
                "prefixes": {"x": "https://e.org/ns/"},
                "locale": "en-GB",
                "source": source,
                "entities": {"record": record},
            },
            indent=1,
        )

    def truth(self) -> Facts:
        return {
            (str(key), name, str(value).removesuffix(".0"))
            for key, row in self.rows.items()
            for name, value in row.items()
            if value is not None
        }


class Handler(BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", -1

    def log_message(self, *_: Any) -> None:
        pass

    def do_GET(self) -> None:
        body = PAGES.get(self.path, "").encode()
        self.send_response(200 if self.path in PAGES else 404)
        self.send_header("Content-Type", "application/json" if ".json" in self.path else "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def simulate(
    site: Site | Gauges | News, program: str, rng: random.Random, days: range, port: int, tally: dict[str, Counter[str]]
) -> list[int]:
    """Counts the outcomes into `tally`, and gives the length of each false alarm, in runs."""

    def call(*args: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([program, *args], cwd=folder, capture_output=True, text=True, timeout=300)

    def published() -> Facts:
        rows = list(csv.reader(call("query", "SELECT ?s ?p ?o {?s ?p ?o}", "--format", "csv").stdout.splitlines()))[1:]
        return {(s.rsplit("/", 1)[1], p.rsplit("/", 1)[1], o) for s, p, o in rows}

    streaks: list[int] = []
    facts: Facts = set()
    seen: list[str] = []  # the outcome of each run of the present break
    held, cause, was_bad, fault, length, known = 0, "", False, "", 0, 0
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "m.yaml").write_text(site.mapping(port))
        site.add(rng, START, site.size)
        for day in days:
            luck, today = rng.random() if day and not (held or was_bad or seen) else 1, START + dt.timedelta(day)
            if not seen:
                fault, length, known = rng.choice(site.breaks) if luck < 0.15 else "", rng.randint(1, 3), site.serial
            event = (
                rng.choice(site.events)
                if 0.15 <= luck < 0.20
                else "day after a miss or leak"
                if was_bad
                else "ordinary day"
            )
            site.live(rng, today, event)
            site.add(rng, today, 3 * fault.startswith("new page"))
            PAGES.clear()
            PAGES.update(site.render(fault, known))
            run, before, truth = call("run", "m.yaml", "--json"), facts, site.truth()
            facts, was_bad = published(), False
            if fault:
                is_bad = (
                    facts != truth if run.returncode == 0 else bool(facts - truth - before or (before & truth) - facts)
                )
                seen.append((("leak", "miss") if is_bad else ("caught", "harmless"))[run.returncode == 0])
                if len(seen) == length:
                    worst = min(seen, key=["miss", "leak", "caught", "harmless"].index)
                    late = ["miss after a hold"] * (worst == "miss" and seen[0] in ("caught", "leak"))
                    tally[f"break  {site.name}: {fault}"].update(["breaks", worst, *late])
                    if worst in ("miss", "leak"):
                        first = day - days.step * (length - 1 - seen.index(worst))
                        print(f"day {first}, {worst} {site.name}: {fault}")
                    seen, was_bad = [], worst in ("miss", "leak")
                continue
            if not held:
                cause = f"honest {site.name}: {event}"
                tally[cause].update(["honest"] + ["alarm"] * (run.returncode != 0))
            if run.returncode and not held:
                print(f"day {day}, {cause}: {(json.loads(run.stdout).get('held') or [{}])[0].get('reason')}")
            if not run.returncode and facts != truth:
                tally[cause]["wrong on an honest day"] += 1
            held += run.returncode != 0
            tally[cause]["runs held"] += run.returncode != 0
            if held == PATIENCE:
                call("run", "m.yaml", "--accept")
                facts = published()
                tally[cause]["needed --accept"] += 1
            if held and (held == PATIENCE or not run.returncode or day == days[-1]):
                streaks, held = streaks + [held], 0
    return streaks


def all_sites() -> list[Site | Gauges | News]:
    lists, on_new = (
        ["list shrinks", "list grows"],
        [f"new page: {one}" for one in ("class renamed", "placeholder", "currency", "pence")],
    )
    return [
        Site(
            "shop",
            "detail",
            40,
            0.02,
            ["title", "price", "stock", "note"],
            ["sale", "sold out", *lists],
            BREAKS + MONEY + on_new,
        ),
        Site("jobs", "cards", 40, 0.2, ["title", "price", "place", "note"], lists, BREAKS + MONEY),
        Site("league", "table", 20, 0, ["title", "points", "played"], ["season reset"], BREAKS[1:] + ["new column"]),
        Site(
            "events",
            "cards",
            14,
            0.04,
            ["title", "date", "place", "status"],
            ["all finished", *lists],
            BREAKS + ["locale"],
        ),
        Site(
            "csv",
            "csv",
            20000,
            0.002,
            ["title", "price", "stock"],
            ["sale", "sold out"],
            BREAKS + MONEY + ["new column"],
        ),
        Gauges(),
        News(),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--days", type=int, default=365)
    names = [site.name for site in all_sites()]
    parser.add_argument(
        "--sites",
        nargs="+",
        choices=names,
        default=names,
        metavar="NAME",
        help=f"any of {', '.join(names)} (default: all)",
    )
    args = parser.parse_args()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sites = [site for site in all_sites() if site.name in args.sites]
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    streaks: list[int] = []
    for site in sites:  # The big file is read every third day.
        days = range(0, args.days, 3 if site.name == "csv" else 1)
        streaks += simulate(
            site, os.path.abspath(args.bin), random.Random(f"{args.seed} {site.name}"), days, server.server_port, tally
        )
    for kind, counts in sorted(tally.items()):
        print(f"{kind:44}", dict(+counts))
    total = sum(tally.values(), Counter[str]())
    print(
        json.dumps(
            {
                "seed": args.seed,
                "false_alarm_rate": round(total["alarm"] / total["honest"], 4),
                "miss_rate": round(total["miss"] / max(total["breaks"], 1), 4),
                "leak_rate": round(total["leak"] / max(total["breaks"], 1), 4),
                **total,
                "held_for": sorted(streaks),
            }
        )
    )


if __name__ == "__main__":
    main()
