base: https://example.org/id/  # the IRIs of your things start with this
ontology: ontology.ttl
source:
  start: pages/teas.html  # or a folder, a glob or a URL
  # follow: a[rel=next]
entities:
  tea:
    each: article.tea  # one record for each match
    a: ex:Tea
    id: tea/{ex:name}
    properties:
      ex:name: h2
      ex:price: .price  # an xsd:decimal, because that is its range
      ex:origin:
        a: ex:Country
        id: country/{ex:name}
        properties:
          ex:name: {label: Origin}
