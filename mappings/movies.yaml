# A film's attributes from an XML service, as in Kopecký et al., Repeatable Web Data Extraction and
# Interlinking. Their path /root/movie/@title is `@title` within each `root > movie`.
# It asks for each film that movies-lookup.yaml has found; examples/pages/movie.xml is a saved answer.
base: https://example.org/movies/
ontology: ../ontologies/movies.ttl
missing: N/A
source:
  query: SELECT DISTINCT ?code { [] movie:code ?code }
  start: http://127.0.0.1:8765/service?id={?code}
entities:
  movie:
    each: root > movie
    a: movie:Movie
    id: title/{code}
    fields:
      code: {css: '@id', then: [{pad: 7}, {prefix: tt}]}
    properties:
      movie:title: '@title'
      movie:year: '@year'
      movie:released: '@released'
      movie:runtime: '@runtime'
      movie:genre: {css: '@genre', split: ','}
      movie:rating: '@rating'
      movie:votes: '@votes'
      movie:director:
        each: {css: '@director', split: ','}
        id: person/{movie:name}
        properties:
          movie:name: .
