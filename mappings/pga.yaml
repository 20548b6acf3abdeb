# Wikipedia's articles on the PGA Championships of the stroke-play years.
base: https://example.org/pga/
ontology: ../ontologies/pga.ttl
source:
  start: https://en.wikipedia.org/wiki/{1958..2020}_PGA_Championship
  rate: 1
entities:
  championship:
    a: pga:Championship
    id: '{pga:year}'
    properties:
      pga:name: &title {css: 'table.infobox caption, table.infobox .infobox-above', first: true}
      pga:year: {<<: *title, regex: '\d{4}'}
      pga:course: {label: [Course, Course(s)], without: sup, first: true}
      pga:result:
        each: {heading: [Final leaderboard, Final round], css: 'table.wikitable tr:has(td):contains("=")'}
        id: '{pga:year}/{name}'
        fields:
          # A mark in brackets says that the player is an amateur or a past champion.
          name: {column: Player, without: sup, regex: '^[^(]+'}
        properties:
          pga:player:
            id: player/{name}
            properties:
              pga:name: {field: name}
          pga:country: {column: Country}
          pga:place: {column: Place, regex: '^T?(\d+)$'}
          pga:total: {column: Score, regex: '=\s*(\d+)'}
          pga:toPar: {column: To par, then: {map: {E: 0}}}
          pga:prize: {column: Money ($), missing: Playoff}
          pga:round:
            each: {column: Score, regex: '^[^=]+', split: '-'}
            properties:
              pga:number: {template: '{$index}'}
              pga:strokes: .
