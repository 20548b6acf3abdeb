"""Runs the movies example on MovieLens, against its search site over the MovieTweetings catalogue.

Needs ONTOSCRAPE_CORPUS. Prints the shares linked and right for three of the paper's methods, and for `link`.
"""

import csv
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import films
from common import HERE, corpus, options, output

LINKS = "SELECT ?a ?b { GRAPH ?graph { ?a owl:sameAs ?b } }"


def methods(shipped: str) -> dict[str, str]:
    """The shipped mapping is σ3η7. The others are that with parts taken out."""
    single = re.sub(r"(?m)^ *(follow:|- \{pages:|where:).*\n", "", shipped).replace("match=exact", "match=words")
    raw = single.replace("movie:searchTitle ?title", "movie:title ?name").replace(
        "?year } }", "?year } BIND(CONCAT(?name, ' (', STR(?year), ')') AS ?title) }"
    )
    return {"σ1η1": raw, "σ1η7": single, "σ3η7": shipped}


def copy_example(project: Path) -> None:
    for folder in ("mappings", "ontologies", "linkages", "queries", "examples/movies"):
        shutil.copytree(HERE.parent / folder, project / folder)
    shutil.copy(corpus() / "records/movielens/movies.csv", project / "examples/movies/rentals.csv")
    ratings = films.ratings()
    rows = ((key, *film, ratings.get(key, "N/A")) for key, film in films.catalogue().items())
    films.write_csv(project / "examples/movies/catalogue.csv", "id title year rating", rows)


def main() -> None:
    program, wanted, rentals = options(__doc__).parse_args().bin, films.answer(), len(films.rentals())
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch)
        copy_example(project)

        def call(*words: object) -> str:
            return output(program, *words, "--store", project / "kb")

        def rows(query: object) -> list[list[str]]:
            return list(csv.reader(call("query", query, "--format", "csv").splitlines()))[1:]

        def report(method: str) -> None:
            keys = ([iri.rsplit("/")[-1] for iri in sorted(row)] for row in rows(LINKS))
            found = {(rental, str(int(code.removeprefix("tt")))) for rental, code in keys}
            right = len(found & wanted)
            print(f"{method:6}{len(found) / rentals:8.1%}{right / len(found):8.1%}{right / len(wanted):8.1%}")

        call("run", project / "mappings/movies-rentals.yaml")
        print(f"method  linked   right   found (of the {len(wanted) / rentals:.1%} that the catalogue has)")
        lookup = project / "mappings/movies-lookup.yaml"
        serve = [sys.executable, str(project / "examples/movies/serve.py"), "--port", "0"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as site:
            try:
                address = site.stdout.readline().strip() if site.stdout else ""
                for method, mapping in methods(lookup.read_text()).items():
                    lookup.write_text(mapping.replace("http://127.0.0.1:8765", address))
                    call("run", lookup)
                    report(method)
                    call("unload", lookup)
            finally:
                site.terminate()

        call("run", project / "mappings/movies-catalogue.yaml")
        call("link", project / "linkages/movies.yaml")
        report("link")
        joined = rows(project / "queries/movies/genres.rq")
        call("unload", "movie-links")
        left = rows(project / "queries/movies/genres.rq")
        print(f"genres with ratings: {len(joined)} with the links, {len(left)} without")


if __name__ == "__main__":
    main()
