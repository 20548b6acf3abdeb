# Thirty stories a page, each over two rows.
base: https://example.org/id/
ontology: ontology.ttl
entities:
  story:
    each: tr.athing
    a: ex:Work
    id: '{$stem}/{$index}'
    properties:
      ex:title: .title > a, .titleline > a
      ex:author: + tr .hnuser
      ex:price: + tr .score
