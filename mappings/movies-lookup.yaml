# Looks each rental up on a search page, as Kopecký et al. do. Start the site with
# `python3 examples/movies/serve.py`, and run movies-rentals.yaml first.
base: https://example.org/movies/
ontology: ../ontologies/movies.ttl
source:
  # GRAPH keeps to what pages state. Otherwise each film that is found would be looked up too.
  query: SELECT DISTINCT ?rental ?title ?year { GRAPH ?page { ?rental movie:searchTitle ?title; movie:year ?year } }
  start: http://127.0.0.1:8765/find?match=exact&q={?title}   # η1: the title is encoded for the address
  follow:                                                    # σ3: a looser search, if this one found nothing
    - {pages: match=exact, unless: found, value: words, iri: '/find?match={}&q={?title}'}
    - {pages: match=words, unless: found, value: half, iri: '/find?match={}&q={?title}'}
entities:
  found:
    each: '#results li'
    where: '?year = ?wanted'   # σ2: only results of the right year
    single: true               # σ1: only a single result
    id: title/{movie:code}
    fields:
      year: time
      wanted: {template: '{?year}'}
    properties:
      movie:code: {css: a @href, regex: 'tt\d+'}
      owl:sameAs: {template: '{?rental}', type: iri}
