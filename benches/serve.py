"""Many clients query `ontoscrape serve` while it refreshes, and then `oxigraph serve-read-only` on the same store.

Each workload runs against each server for `--seconds`. In `distinct` no query text comes twice, so no answer
can be reused; in `repeated` the clients share 100 queries. Oxigraph's store stands still.
"""

import itertools
import json
import os
import random
import re
import selectors
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import shop
from common import EX, options, output, peer_python

ID = "https://example.org/id/"
TOKEN = "benchmark"
PER_PAGE = 100
REFRESH_SECONDS = 3


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    errors: int = 0
    mixed: int = 0
    # The two prices that each generation gave.
    prices: dict[bytes, bytes] = field(default_factory=dict)
    megabytes: list[float] = field(default_factory=list)


def queries(records: int) -> Iterator[str]:
    """A lookup, a join, a page of a list, a top ten, and two prices that change together on different pages."""
    chance = random.Random(1)
    while True:
        book, word = f"<{ID}{chance.randrange(records)}>", chance.choice(shop.WORDS)
        yield f"SELECT * {{ {book} ?property ?value }}"
        yield f"SELECT * {{ {book} ex:page ?page . ?page ex:pageOf ?book . ?book ex:title ?title ; ex:price ?price }}"
        yield f'SELECT * {{ ?book a ex:Work ; ex:stock "{word}" ; ex:title ?title }} LIMIT 20'
        yield f'SELECT * {{ ?book ex:stock "{word}" ; ex:price ?price }} ORDER BY DESC(?price) ?book LIMIT 10'
        yield f"SELECT ?first ?last {{ <{ID}0> ex:price ?first . <{ID}{records - 1}> ex:price ?last }}"


def is_complete(response: bytes) -> bool:
    head, gap, body = response.partition(b"\r\n\r\n")
    length = re.search(rb"(?i)content-length: (\d+)", head)
    return bool(gap) and (len(body) >= int(length[1]) if length else body.endswith(b"0\r\n\r\n"))


def check(response: bytes, tally: Tally) -> None:
    """Both prices move by the same amount, and one generation always gives the same pair."""
    tally.errors += not response.startswith(b"HTTP/1.1 200")
    generation = re.search(rb"ontoscrape-generation: (\d+)", response)
    if generation and (pair := response.partition(b"first,last\r\n")[2]):
        known = tally.prices.setdefault(generation[1], pair)
        gaps = [float(a) - float(b) for a, b in (one.split(b",") for one in (pair, next(iter(tally.prices.values()))))]
        tally.mixed += known != pair or abs(gaps[0] - gaps[1]) > 0.001


def load(port: int, pid: int, texts: Iterator[str], clients: int, seconds: float) -> Tally:
    """Each client keeps one connection, and asks again as soon as it has its answer."""
    tally, selector, start = Tally(), selectors.DefaultSelector(), time.perf_counter()
    head = "POST /sparql HTTP/1.1\r\nHost: localhost\r\nAccept: text/csv\r\nContent-Type: application/sparql-query"
    pending: dict[socket.socket, tuple[float, bytes]] = {}

    def ask(client: socket.socket) -> None:
        body = f"PREFIX ex: <{EX}> {next(texts)}"
        pending[client] = (time.perf_counter(), b"")
        client.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())

    for _ in range(clients):
        client = socket.create_connection(("127.0.0.1", port))
        selector.register(client, selectors.EVENT_READ, client)
        ask(client)
    while pending:
        for key, _ in selector.select():
            client, data, now = key.data, key.data.recv(1 << 16), time.perf_counter()
            asked, response = pending[client][0], pending[client][1] + data
            pending[client] = (asked, response)
            if data and not is_complete(response):
                continue
            check(response if data else b"", tally)
            tally.latencies.append(now - asked)
            if data and now - start < seconds:
                ask(client)
            else:
                del pending[client]
                selector.unregister(client)
                client.close()
        if time.perf_counter() - start > len(tally.megabytes):
            pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
            tally.megabytes.append(pages * os.sysconf("SC_PAGE_SIZE") / 2**20)
    return tally


@contextmanager
def server(*command: object) -> Iterator[tuple[int, int]]:
    """Starts a server on a free port, and gives the port and the process's id."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = [*map(str, command), "--bind", f"127.0.0.1:{port}"]
    process = subprocess.Popen(words, env=os.environ | {"ONTOSCRAPE_TOKEN": TOKEN}, stderr=subprocess.DEVNULL)
    try:
        time.sleep(2)
        if process.poll() is not None:
            sys.exit(f"{words} exited {process.returncode}")
        yield port, process.pid
    finally:
        process.terminate()
        process.wait()


@contextmanager
def changing(folder: Path, records: int, port: int) -> Iterator[None]:
    """Puts new prices on the first and the last page every few seconds, and has the server refresh."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    url, headers, done = f"http://127.0.0.1:{port}", {"Authorization": f"Bearer {TOKEN}"}, threading.Event()
    ends = [folder / "pages/0.html", folder / f"pages/{records // PER_PAGE - 1}.html"]

    def change() -> None:
        while not done.wait(REFRESH_SECONDS):
            if json.load(direct.open(f"{url}/-/status"))["sources"][0]["activity"]["is_running"]:
                continue
            for page in ends:
                page.write_text(re.sub(r"£(\d+)", lambda pounds: f"£{int(pounds[1]) + 1}", page.read_text()))
            direct.open(urllib.request.Request(f"{url}/refresh", method="POST", headers=headers))

    thread = threading.Thread(target=change)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def report(workload: str, name: str, tally: Tally, seconds: float) -> None:
    p99 = sorted(tally.latencies)[len(tally.latencies) * 99 // 100] * 1000
    memory = " ".join(f"{tally.megabytes[(len(tally.megabytes) - 1) * quarter // 4]:.0f}" for quarter in range(1, 5))
    cells = [
        f"{len(tally.latencies) / seconds:.0f}",
        f"{p99:.0f}",
        tally.errors,
        len(tally.prices),
        tally.mixed,
        memory,
    ]
    print("|", " | ".join(map(str, [workload, name, *cells])), "|", flush=True)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--records", type=int, default=10_000, help="a multiple of 100; each gives 8 facts")
    arguments = parser.parse_args()
    oxigraph, records = peer_python("oxigraph", "oxigraph==0.5.13").with_name("oxigraph"), arguments.records
    workloads = {
        "distinct": lambda: (f"{text} # {number}" for number, text in enumerate(queries(records))),
        "repeated": lambda: itertools.cycle(itertools.islice(queries(records), 100)),
    }
    print("| workload | server | requests/s | p99 ms | errors | generations | mixed | MB after each quarter |")
    print("|---|---|--:|--:|--:|--:|--:|---|")
    is_sound = True
    for workload, texts in workloads.items():
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            mapping, ours = shop.write(folder, "html", records, PER_PAGE), [arguments.bin, "--store", folder / "kb"]
            output(*ours, "run", mapping)
            store = json.loads(output(*ours, "status", "--json"))["path"]
            with server(oxigraph, "serve-read-only", "--location", store) as (port, pid):
                theirs = load(port, pid, texts(), arguments.clients, arguments.seconds)
            with server(*ours, "serve", mapping) as (port, pid), changing(folder, records, port):
                tally = load(port, pid, texts(), arguments.clients, arguments.seconds)
        report(workload, "ontoscrape", tally, arguments.seconds)
        report(workload, "oxigraph", theirs, arguments.seconds)
        is_sound &= tally.errors + tally.mixed == 0
    sys.exit(0 if is_sound else "ontoscrape gave errors or mixed generations")


if __name__ == "__main__":
    main()
