# The catalogue of books.toscrape.com, a site made for scraping practice.
base: https://example.org/books/
ontology: ../ontologies/shop.ttl
source:
  start: https://books.toscrape.com/catalogue/page-1.html
  follow: li.next a
entities:
  book:
    each: article.product_pod
    a: shop:Book
    id: book/{key}
    fields:
      key: {css: h3 a @href, regex: '([^/]+)/index\.html$'}
    properties:
      shop:title: {css: h3 a @title, required: true}
      shop:price: {css: .price_color, required: true}
      shop:stars:
        css: .star-rating @class
        regex: 'star-rating (\w+)'
        then: {map: {One: 1, Two: 2, Three: 3, Four: 4, Five: 5}}
      shop:inStock: {css: .availability, then: {map: {In stock: true, Out of stock: false}}}
      shop:cover: img @src
