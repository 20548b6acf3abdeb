"""Generated CSV, JSON and XML to N-Triples, with `ontoscrape extract` and with Morph-KGC."""

import re
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

import shop
from common import EX, options, peer_python, seconds

MORPH_VERSION = "2.10.0"
# For each format: RML's name for its paths, what a record is, and what stands before a field's name.
SOURCES = {"csv": ("CSV", "", ""), "json": ("JSONPath", "$.*", ""), "xml": ("XPath", "/books/book", "@")}
RML = """@prefix rml: <http://w3id.org/rml/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix ex: <{ex}> .
ex:books a rml:TriplesMap ;
  rml:logicalSource [ rml:source "{data}" ; rml:referenceFormulation rml:{paths} ; {iterator} ] ;
  rml:subjectMap [ rml:template "https://example.org/id/{{{at}key}}" ; rml:class ex:Book ] ;
  rml:predicateObjectMap
    [ rml:predicate ex:title ; rml:objectMap [ rml:reference "{at}title" ] ],
    [ rml:predicate ex:price ; rml:objectMap [ rml:reference "{at}price" ; rml:datatype xsd:decimal ] ],
    [ rml:predicate ex:stock ; rml:objectMap [ rml:reference "{at}stock" ] ],
    [ rml:predicate ex:page ; rml:objectMap [ rml:reference "{at}link" ; rml:termType rml:IRI ] ] ."""
DECIMAL = re.compile(r'(?<=")[\d.]+(?="\^\^<[^>]+#decimal>)')


def configure_morph(data: Path, kind: str, result: Path) -> Path:
    """Writes the shop's mapping in RML, and gives the settings that run it."""
    paths, record, at = SOURCES[kind]
    rules, settings = result.with_suffix(".ttl"), result.with_suffix(".ini")
    iterator = f'rml:iterator "{record}"' if record else ""
    rules.write_text(RML.format(ex=EX, data=data, paths=paths, iterator=iterator, at=at))
    settings.write_text(f"[CONFIGURATION]\noutput_file: {result}\n[shop]\nmappings: {rules}\n")
    return settings


def triples(text: str) -> list[str]:
    """Sorted, with decimals by value: Morph-KGC keeps `12.50` where ontoscrape writes `12.5`."""
    return sorted(DECIMAL.sub(lambda number: f"{Decimal(number[0]).normalize():f}", text).splitlines())


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--records", type=int, default=100_000, help="in each file")
    args = parser.parse_args()
    python = peer_python("morph", f"morph-kgc=={MORPH_VERSION}")
    print(f"| format | triples | ontoscrape | Morph-KGC {MORPH_VERSION} | ratio |\n|---|---|---|---|---|")
    for kind in SOURCES:
        with tempfile.TemporaryDirectory() as scratch:
            mapping = shop.write(Path(scratch), kind, args.records, args.records)
            result = Path(scratch, "morph.nt")
            settings = configure_morph(Path(scratch, f"pages/0.{kind}"), kind, result)
            extract = (args.bin, "extract", mapping, "--format", "ntriples")
            # Morph-KGC writes a file, so ours goes to one too.
            ours = seconds(args.runs, "sh", "-c", '"$@" > "$0"', Path(scratch, "ours.nt"), *extract)
            theirs = seconds(args.runs, python, "-m", "morph_kgc", settings)
            found = triples(Path(scratch, "ours.nt").read_text())
            if found != triples(result.read_text()):
                sys.exit(f"{kind}: the triples differ")
        print(f"| {kind} | {len(found):,} | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
