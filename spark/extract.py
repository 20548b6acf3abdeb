"""Runs a mapping over WARC shards on Spark, and writes compressed N-Quads and one report.

Exit codes are ontoscrape's own: 1 if no record was found, 3 if pages or values were refused.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pyspark import Accumulator, AccumulatorParam, SparkContext, SparkFiles

Report = dict[str, Any]
# The files of a project that a mapping can name.
SHIPPED = {".yaml", ".yml", ".json", ".ttl", ".nt", ".rdf", ".owl", ".jsonld", ".rq"}
LARGEST_SHIPPED = 64 << 20
PROBLEMS_KEPT = 1000


class ByShard(AccumulatorParam[dict[str, Report]]):
    """Keeps one report for each shard, so that a task that runs twice counts once."""

    def zero(self, value: dict[str, Report]) -> dict[str, Report]:
        return {}

    def addInPlace(self, value1: dict[str, Report], value2: dict[str, Report]) -> dict[str, Report]:
        value1.update(value2)
        return value1


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mapping", type=Path)
    parser.add_argument("shards", nargs="+", help="WARC files, or local folders of them")
    parser.add_argument("--output", required=True, help="a new folder, on any file system that Hadoop knows")
    parser.add_argument("--program", default=shutil.which("ontoscrape"), help="built for the executors' system")
    parser.add_argument("--cat", default="cat", help="writes a shard to standard output, such as 'hadoop fs -cat'")
    parser.add_argument("--infer", action="store_true", help="add what follows from one fact and the ontology")
    args = parser.parse_args()
    if not args.program:
        parser.error("ontoscrape is not on PATH; name it with --program")
    return args


def pack(program: Path, mapping: Path, archive: Path) -> str:
    """Packs the program with the mapping's project, and gives the mapping's path in the archive."""
    project = mapping.parent.parent if mapping.parent.name == "mappings" else mapping.parent
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        packed.write(program, "ontoscrape")
        for folder, inner, names in os.walk(project):
            is_store = "ontoscrape.json" in names
            inner[:] = [name for name in inner if not is_store and not name.startswith(".") and name != "target"]
            for file in (Path(folder, name) for name in names):
                if file.suffix in SHIPPED and file.stat().st_size < LARGEST_SHIPPED:
                    packed.write(file, "project" / file.relative_to(project))
    return str("project" / mapping.relative_to(project))


def quads(shard: str, mapping: str, args: argparse.Namespace, reports: Accumulator[dict[str, Report]]) -> Iterator[str]:
    """Runs on an executor. An exception fails the task, and Spark tries it again."""
    home = Path(SparkFiles.get("ontoscrape.zip"))
    (home / "ontoscrape").chmod(0o755)
    command = [
        str(home / "ontoscrape"),
        "extract",
        str(home / mapping),
        "-",
        "--format=nquads",
        "--allow-empty",
        "--json",
    ]
    with (
        tempfile.TemporaryFile("w+") as report,
        subprocess.Popen([*shlex.split(args.cat), shard], stdout=subprocess.PIPE) as reader,
        subprocess.Popen(
            command + ["--infer"] * args.infer, stdin=reader.stdout, stdout=subprocess.PIPE, stderr=report
        ) as extract,
    ):
        assert reader.stdout and extract.stdout
        reader.stdout.close()
        yield from (line.decode().removesuffix("\n") for line in extract.stdout)
        extract.wait()
        report.seek(0)
        # The reader is stopped by a signal if the program gives up on a broken shard, which it reports.
        if extract.returncode not in (0, 3) or reader.wait() > 0:
            raise RuntimeError(f"{shard} could not be extracted: {report.read()}")
        reports.add({shard: json.loads(report.read().replace("file:///dev/stdin", json.dumps(shard)[1:-1]))})


def merged(one: Any, other: Any) -> Any:
    """Counts add up, and lists are joined."""
    if isinstance(one, dict) and isinstance(other, dict):
        return {key: merged(one.get(key), other.get(key)) for key in one | other}
    return one + other if one is not None and other is not None else one if other is None else other


def finish(spark: SparkContext, output: str, report: Report) -> None:
    """Gives the parts the extension by which `ontoscrape load` knows them, and writes the report."""
    jvm: Any = spark._jvm
    path = jvm.org.apache.hadoop.fs.Path
    files = path(output).getFileSystem(spark._jsc.hadoopConfiguration())
    for part in (status.getPath() for status in files.globStatus(path(output, "part-*.gz"))):
        if not files.rename(part, path(output, part.getName().replace(".gz", ".nq.gz"))):
            raise RuntimeError(f"cannot rename {part}")
    stream = files.create(path(output, "report.json"))
    stream.write(json.dumps(report, indent=2).encode())
    stream.close()


def main() -> int:
    args = arguments()
    shards = []
    for shard in args.shards:
        files = sorted(Path(shard).glob("*.warc*")) if Path(shard).is_dir() else [Path(shard)]
        shards += [str(file.resolve()) for file in files] if Path(shard).exists() else [shard]
    with tempfile.TemporaryDirectory() as scratch, SparkContext(appName="ontoscrape") as spark:
        mapping = pack(Path(args.program), args.mapping.resolve(), Path(scratch, "ontoscrape.zip"))
        spark.addArchive(f"{scratch}/ontoscrape.zip")
        reports: Accumulator[dict[str, Report]] = spark.accumulator({}, ByShard())
        lines = spark.parallelize(shards, max(len(shards), 1)).flatMap(
            lambda shard: quads(shard, mapping, args, reports)
        )
        # Spark commits each part once, however often its task runs.
        lines.saveAsTextFile(args.output, "org.apache.hadoop.io.compress.GzipCodec")
        report: Report = {"records": 0, "refused": 0, "held": [], "problems": []}
        for _, one in sorted(reports.value.items()):
            report = merged(report, one)
            del report["problems"][PROBLEMS_KEPT:]
        finish(spark, args.output, report)
    print(f"records: {report['records']}; pages held: {len(report['held'])}; values refused: {report['refused']}")
    return 1 if not report["records"] else 3 if report["held"] or report["refused"] else 0


if __name__ == "__main__":
    sys.exit(main())
