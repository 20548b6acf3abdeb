# The same facts as golf.yaml gives, written as atoms over fields.
base: https://example.org/golf/
ontology: ../ontologies/golf.ttl
prefixes: {golfer: 'https://example.org/golf/golfer/'}
source:
  start: ../examples/pages/pga-2002.html
entities:
  row:
    each: table.leaderboard tr:has(td)
    fields:
      player: {column: Player, then: slug, iri: 'golfer/{}'}
      total: {column: Total}
      place: {column: Pos, regex: 'T?(\d+)'}
    facts:
      - golf:Golfer(player)
      - golf:score(player, total)
      - golf:position(player, place)
