"""Asks the golf example through other people's clients. The arguments are the server's address and the program."""

import asyncio
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from rdflib import RDF, Graph, Literal, URIRef
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import GET, JSON, JSONLD, POST, POSTDIRECTLY, URLENCODED, XML, SPARQLWrapper

URL, PROGRAM = sys.argv[1:]
GOLF = "https://example.org/ns/golf#"
BEEM = URIRef("https://example.org/golf/golfer/rich-beem")
SCORES = f"SELECT ?score {{ ?who <{GOLF}score> ?score }} ORDER BY ?score"
FACT = (BEEM, URIRef(f"{GOLF}score"), Literal(278))


def sparql_wrapper() -> None:
    for method, encoding in [(GET, URLENCODED), (POST, URLENCODED), (POST, POSTDIRECTLY)]:
        client = SPARQLWrapper(f"{URL}sparql", returnFormat=JSON)
        client.setMethod(method)
        client.setRequestMethod(encoding)
        client.setQuery(SCORES)
        assert [row["score"]["value"] for row in client.queryAndConvert()["results"]["bindings"]] == [
            "278",
            "279",
            "283",
        ]
        client.setQuery(f"DESCRIBE <{BEEM}>")
        for graph_format in [XML, JSONLD]:
            client.setReturnFormat(graph_format)
            assert FACT in client.queryAndConvert()


def rdflib() -> None:
    graph = Graph(SPARQLStore(f"{URL}sparql"))
    assert [row[0].toPython() for row in graph.query(SCORES)] == [278, 279, 283]
    assert len(set(graph.subjects(RDF.type, URIRef(f"{GOLF}Person")))) == 3
    assert FACT in graph
    assert len(graph) == len(Graph().parse(f"{URL}dump"))
    assert FACT in Graph().parse(f"{URL}golf/golfer/rich-beem")


async def mcp() -> None:
    calls = [
        ("describe_ontology", {}, "golf:Golfer (3)"),
        ("query", {"query": SCORES}, "278\n279\n283"),
        ("describe_entity", {"iri": str(BEEM)}, "a golf:Person .  # inferred"),
        ("why", {"subject": str(BEEM), "predicate": "golf:score", "object": "278"}, "pga-2002.html"),
    ]
    async with (
        stdio_client(StdioServerParameters(command=PROGRAM, args=["mcp"])) as pipes,
        ClientSession(*pipes) as agent,
    ):
        await agent.initialize()
        assert {name for name, _, _ in calls} <= {tool.name for tool in (await agent.list_tools()).tools}
        for name, arguments, expected in calls:
            text = (await agent.call_tool(name, arguments)).content[0].text
            assert expected in text, text


sparql_wrapper()
rdflib()
asyncio.run(mcp())
print("all three clients agree")
