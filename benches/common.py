"""What the benchmarks share: their options, and timing whole processes."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

EX = "https://example.org/ns#"
HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def options(doc: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=doc)
    parser.add_argument("--bin", default="ontoscrape", help="the program to measure")
    parser.add_argument("--runs", type=int, default=3, help="the median of this many runs counts")
    return parser


def corpus() -> Path:
    return Path(os.environ["ONTOSCRAPE_CORPUS"])


def output(*command: object) -> str:
    """What a command prints. A failure ends the benchmark."""
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode not in (0, 3):
        sys.exit(f"{command} exited {done.returncode}: {done.stderr[-500:]}")
    return done.stdout


def cost(*command: object) -> Cost:
    """Runs a command once, with its output thrown away."""
    start = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 3):
        sys.exit(f"{command} exited {os.waitstatus_to_exitcode(status)}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def seconds(runs: int, *command: object, fresh: Path | None = None) -> float:
    """The median time of a command. The folder `fresh` is deleted before each run."""
    times = []
    for _ in range(runs):
        if fresh:
            shutil.rmtree(fresh, ignore_errors=True)
        times.append(cost(*command).seconds)
    return median(times)


def peer_python(name: str, packages: str) -> Path:
    """A Python that has these packages, installed on first use."""
    venv = Path.home() / ".cache" / f"ontoscrape-{name}"
    if not (venv / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin/pip", "install", "--quiet", *packages.split()], check=True)
        (venv / "ready").touch()
    return venv / "bin/python"
