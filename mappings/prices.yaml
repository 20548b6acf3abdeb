# Price tracking. A run adds an observation for each product whose price has changed.
base: https://example.org/prices/
ontology: ../ontologies/shop.ttl
source:
  start: ../examples/pages/kettles.html
  address: {../examples/pages/kettles.html: 'https://shop.example/kettles'}
entities:
  product:
    each: li.product
    id: '{link}'
    fields:
      link: a @href
    properties:
      shop:title: a
      shop:observation:
        keep: true
        id: '{link}#seen-{$fetched}'
        properties:
          shop:price: .price
          shop:seen: {template: '{$fetched}'}
