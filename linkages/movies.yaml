# Links a rental shop's films to a catalogue's. Run movies-rentals.yaml and movies-catalogue.yaml first.
name: movie-links
prefixes:
  rental: https://example.org/movies/rental/
  film: https://example.org/movies/title/
left: {a: movie:Rental}
right: {a: movie:CatalogueEntry}
compare:
  - {left: movie:title, right: movie:title, as: title}
  - {left: movie:year, right: movie:year, as: year}
reference: ../examples/movies/reference.csv
