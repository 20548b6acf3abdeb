"""WARC input: the memory of `extract` as a stream grows, and Spark against one process. Needs ONTOSCRAPE_CORPUS."""

import gzip
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from common import HERE, corpus, options, output

MAPPING = HERE / "workloads/lists.yaml"
HEAD = (
    "WARC/1.0\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:page:{number}>\r\nWARC-Date: 2026-01-01T00:00:00Z\r\n"
    "WARC-Target-URI: https://shop.example/{number}.html\r\nContent-Length: {length}\r\n\r\n"
)


def records() -> Iterator[bytes]:
    pages = [page.read_bytes() for page in sorted(corpus().glob("pages/books/pages/*.html"))]
    for number, page in enumerate(itertools.cycle(pages)):
        response = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + page
        yield HEAD.format(number=number, length=len(response)).encode() + response + b"\r\n\r\n"


def memory(program: str) -> None:
    for size in (100_000_000, 5_000_000_000):
        command = [program, "extract", str(MAPPING), "-", "--format=nquads"]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        assert process.stdin
        start, sent, pages, stream = time.perf_counter(), 0, 0, records()
        while sent < size:
            sent, pages = sent + process.stdin.write(next(stream)), pages + 1
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        taken, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
        print(f"{sent / 1e6:.0f} MB, {pages} pages: {taken:.1f} s, {cpu:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB")


def spark(program: str) -> None:
    """Kills one executor once the first part has been written."""
    with tempfile.TemporaryDirectory() as scratch:
        shards, parts, stream = Path(scratch, "shards"), Path(scratch, "parts"), records()
        shards.mkdir()
        for number in range(8):
            (shards / f"{number}.warc.gz").write_bytes(gzip.compress(b"".join(itertools.islice(stream, 200)), 1))
        job = [HERE.parent / "spark/extract.py", MAPPING, shards, "--output", parts, "--program", program]
        command = ["spark-submit", "--master", "local-cluster[2,1,1024]", *map(str, job)]
        environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"}
        with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as driver:
            while driver.poll() is None and not list(parts.glob("_temporary/*/task*")):
                time.sleep(0.05)
            kill = ["pkill", "-KILL", "--newest", "--parent", str(driver.pid), "--full", "ExecutorBackend"]
            subprocess.run(kill, check=True)
        found = sorted(line for part in parts.glob("*.nq.gz") for line in gzip.open(part, "rt"))
        wanted = sorted(output(program, "extract", MAPPING, shards, "--format=nquads").splitlines(keepends=True))
        if driver.returncode or found != wanted:
            sys.exit(f"Spark exited {driver.returncode} with {len(found)} quads; one process gives {len(wanted)}")
        print(f"Spark, with one executor killed, gives the same {len(found)} quads as one process")


def main() -> None:
    parts = {"memory": memory, "spark": spark}
    parser = options(__doc__)
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    for name in [args.only] if args.only else parts:
        parts[name](args.bin)


if __name__ == "__main__":
    main()
