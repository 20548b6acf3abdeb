"""Times the refusal of input past each limit, with the address space capped at 4 GB.

The cases are those of tests/it/limits.json. It fails if one takes over two seconds, is not refused
by name, or changes the store.
"""

import functools
import gzip
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from common import HERE, Cost, options, output

CAP = 4_000_000_000
SECONDS = 2
# Files are written in pieces, since a child's peak memory starts from that of its parent.
COPIES = 65_536


class Gzipped(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        if self.path.endswith(".gz"):
            self.send_header("Content-Encoding", "gzip")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass


def pieces(content: list[Any]) -> Iterator[str]:
    for piece in content:
        text, times = (piece, 1) if isinstance(piece, str) else piece
        if "{n}" in text:
            yield from (text.replace("{n}", str(n)).replace("{n+1}", str(n + 1)) for n in range(times))
        else:
            yield from (text * min(COPIES, times - done) for done in range(0, times, COPIES))


def write(path: Path, content: list[Any]) -> None:
    with gzip.open(path, "wb", 1) if path.suffix == ".gz" else path.open("wb") as file:
        for piece in pieces(content):
            file.write(piece.encode())


def capped(command: list[str]) -> tuple[Cost, int, str]:
    """The cost, exit code and report of one run."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert process.stderr
    report = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    cost = Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
    return cost, os.waitstatus_to_exitcode(status), report


def measure(program: str, runs: int) -> bool:
    table = json.loads((HERE.parent / "tests/it/limits.json").read_text())
    for name, text in table["files"].items():
        Path(name).write_text(text)
    output(program, "load", "o.ttl")
    store = functools.partial(output, program, "export", "--format", "nquads")
    before = store()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Gzipped)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print("| input | seconds | CPU seconds | peak MB | result |\n|---|---|---|---|---|")
    passed = True
    for case in table["cases"]:
        write(Path(case["file"]), case["content"])
        words = case["command"].replace("{site}", f"http://127.0.0.1:{server.server_port}").split()
        results = sorted((capped([program, *words]) for _ in range(runs)), key=lambda result: result[0].seconds)
        cost, code, report = results[runs // 2]
        is_refused = code == case["exit"] and case["says"] in report and store() == before
        result = "NOT REFUSED" if not is_refused else "SLOW" if cost.seconds > SECONDS else "refused"
        print(f"| {case['name']} | {cost.seconds:.2f} | {cost.cpu_seconds:.2f} | {cost.megabytes:.0f} | {result} |")
        passed &= result == "refused"
    return passed


def main() -> None:
    arguments = options(__doc__).parse_args()
    program = os.path.abspath(shutil.which(arguments.bin) or arguments.bin)
    os.environ["no_proxy"] = "127.0.0.1"
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sys.exit(0 if measure(program, arguments.runs) else 1)


if __name__ == "__main__":
    main()
