# The configuration parameters in the PostgreSQL manual. For your own copy of the manual, give its
# index page with --input.
base: https://example.org/postgres/
ontology: ../ontologies/postgres.ttl
source:
  start: https://www.postgresql.org/docs/15/index.html
  follow: {css: a @href, regex: '^[\w.-]+\.html'}  # only the pages beside this one
entities:
  parameter:
    each: dt[id^="GUC-"]
    a: pg:Parameter
    id: parameter/{pg:name}
    properties:
      pg:name: {css: .varname, first: true}
      pg:type: {css: .type, first: true}
      pg:summary: + dd > p:first-child
      pg:documentedIn: {template: '{$url}'}
