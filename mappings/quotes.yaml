# quotes.toscrape.com, a site made for scraping practice.
base: https://example.org/quotes/
ontology: ../ontologies/quotes.ttl
source:
  start: https://quotes.toscrape.com/
  follow: li.next a
entities:
  quotation:
    each: div.quote
    a: quote:Quotation
    id: quotation/{key}  # by its words, so it keeps its IRI when it moves to another page
    fields:
      key: {field: quote:text, then: hash}
    properties:
      quote:text: .text
      quote:tag: a.tag
      quote:author:
        id: author/{quote:name}
        properties:
          quote:name: .author
