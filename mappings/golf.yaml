# The leaderboard of the 2002 PGA Championship.
base: https://example.org/golf/
ontology: ../ontologies/golf.ttl
prefixes: {golfer: 'https://example.org/golf/golfer/'}
source:
  start: ../examples/pages/pga-2002.html
entities:
  golfer:
    each: table.leaderboard tr:has(td)
    a: golf:Golfer
    id: golfer/{player}
    fields:
      player: {column: Player, then: slug}
    properties:
      golf:score: {column: Total}  # an xsd:integer, because that is its range
      golf:position: {column: Pos, regex: 'T?(\d+)'}
