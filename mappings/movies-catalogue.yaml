# A catalogue of films with ratings. It shares no id with the rental shop: linkages/movies.yaml joins them.
base: https://example.org/movies/
ontology: ../ontologies/movies.ttl
missing: N/A
source:
  start: ../examples/movies/catalogue.csv
entities:
  film:
    each: row
    a: movie:CatalogueEntry
    id: title/{code}
    fields:
      code: {column: id, then: [{pad: 7}, {prefix: tt}]}   # τ1
    properties:
      movie:title: {column: title}
      movie:year: {column: year}
      movie:rating: {column: rating}
