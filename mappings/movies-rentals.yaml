# A rental shop's films, in the layout of MovieLens's movies.csv. The search title is normalised by the
# steps η2 to η7 of Kopecký et al., Repeatable Web Data Extraction and Interlinking.
base: https://example.org/movies/
ontology: ../ontologies/movies.ttl
missing: (no genres listed)
source:
  start: ../examples/movies/rentals.csv
entities:
  rental:
    each: row
    a: movie:Rental
    id: rental/{number}
    fields:
      number: {column: movieId}
    properties:
      movie:title: {column: title, then: {replace: ['\(\d{4}\)$', '']}}
      movie:year: {column: title, regex: '\((\d{4})\)$'}
      movie:genre: {column: genres, split: '|'}
      movie:searchTitle:
        column: title
        then:
          - lower                                     # η2
          - replace: ['\(\d{4}\)$', '']               # η3: the year
          - replace: ['(.)\([^()]*\)$', '${1}']       # η4: the original title
          - replace: ['^(.*), (the|an?)$', '$2 $1']   # η5: the article
          - replace: ['[_.?, ]+', ' ']                # η6
          - replace: ['&(amp;)?', and]                # η7
