# Made-up ratings from two audiences. The shop's customers give rentals 1 to 5 stars, in the layout of
# MovieLens's ratings.csv. A film club gives catalogue entries up to 10 points.
base: https://example.org/movies/
ontology: ../ontologies/movies.ttl
source:
  start: [../examples/movies/ratings.csv, ../examples/movies/club.csv]
entities:
  review:
    pages: ratings\.csv
    each: row
    id: review/{$index}
    properties:
      movie:by: {column: userId, iri: 'customer/{}'}
      movie:of: {column: movieId, iri: 'rental/{}'}
      movie:stars: {column: rating}
      movie:timestamp: {column: timestamp}
  vote:
    pages: club\.csv
    each: row
    id: vote/{$index}
    properties:
      movie:by: {column: member, iri: 'member/{}'}
      movie:of: {column: film, iri: 'title/{}'}
      movie:points: {column: points}
      movie:date: {column: date}
