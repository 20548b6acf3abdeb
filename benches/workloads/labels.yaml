# One book a page, read by the labels beside its values.
base: https://example.org/id/
ontology: ontology.ttl
entities:
  book:
    a: ex:Book
    id: '{$stem}'
    properties:
      ex:title: .product-title h1
      ex:heading: [{label: Vendor}, {label: Publication Date}, {label: ISBN-13}]
