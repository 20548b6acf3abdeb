# The rows of every table in an encyclopedia article, read by their headers.
base: https://example.org/id/
ontology: ontology.ttl
entities:
  row:
    each: table.wikitable tr
    a: ex:Work
    properties:
      ex:title: {column: column 2}
      ex:heading: {column: [Year, Date, Season]}
