"""A film catalogue on loopback, with a search page and an XML service.

/find?q=WORDS&match=exact   titles with just these words
/find?q=WORDS&match=words   titles that have all of them
/find?q=WORDS&match=half    titles that have more than half of them
/service?id=tt0064665       one film's attributes
"""

import argparse
import csv
import re
from collections import Counter, defaultdict
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

MOST_RESULTS = 200
Film = dict[str, str]


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower().replace("&", " and "))


class Catalogue:
    def __init__(self, path: Path) -> None:
        with path.open(encoding="utf-8", newline="") as file:
            self.films = {f"tt{film['id']:0>7}": film for film in csv.DictReader(file)}
        self.index: dict[str, list[str]] = defaultdict(list)
        for code, film in self.films.items():
            for word in {*words(film["title"]), film["year"]}:
                self.index[word].append(code)

    def find(self, query: str, match: str) -> str:
        asked = words(query)
        wanted = set(asked)
        least = len(wanted) // 2 + 1 if match == "half" else len(wanted)
        shared = Counter(code for word in sorted(wanted) for code in self.index.get(word, []))
        codes = [code for code, count in shared.items() if count >= least]
        if match == "exact":
            codes = [code for code in codes if words(self.films[code]["title"]) == asked]
        codes.sort(key=lambda code: (-shared[code], code))
        items = "".join(self.result(code) for code in codes[:MOST_RESULTS])
        return f"<!doctype html><title>Search</title><h1>{escape(query)}</h1><ol id=results>{items}</ol>"

    def result(self, code: str) -> str:
        film = self.films[code]
        return f'<li><a href="/service?id={code}">{escape(film["title"])}</a> <time>{film["year"]}</time>'

    def describe(self, code: str) -> str:
        attributes = " ".join(f'{name}="{escape(value)}"' for name, value in self.films[code].items())
        return f'<?xml version="1.0"?><root><movie {attributes}/></root>'


class Handler(BaseHTTPRequestHandler):
    catalogue: Catalogue

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        if address.path == "/find":
            self.answer("text/html", self.catalogue.find(query.get("q", ""), query.get("match", "words")))
        elif address.path == "/service" and query.get("id") in self.catalogue.films:
            self.answer("application/xml", self.catalogue.describe(query["id"]))
        else:
            self.send_error(404)

    def answer(self, media_type: str, body: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--catalogue", type=Path, default=Path(__file__).with_name("catalogue.csv"))
    parser.add_argument("--port", type=int, default=8765, help="0 takes any free port")
    arguments = parser.parse_args()
    Handler.catalogue = Catalogue(arguments.catalogue)
    server = ThreadingHTTPServer(("127.0.0.1", arguments.port), Handler)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
