//! The names, aliases and help texts by which users choose an output format.

use std::sync::LazyLock;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::rdf::{export, sparql};

impl ValueEnum for export::Format {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (aliases, help): (&[&str], _) = match self {
            Self::Turtle => (&["ttl"], "Turtle"),
            Self::NTriples => (&["nt", "n-triples"], "N-Triples"),
            Self::NQuads => (&["nq", "n-quads"], "N-Quads, with graph names"),
            Self::TriG => (&[], "TriG, with graph names"),
            Self::RdfXml => (&["xml", "rdf"], "RDF/XML"),
            Self::JsonLd => (&["json-ld"], "JSON-LD, compacted with the prefixes"),
        };
        Some(PossibleValue::new(self.name()).aliases(aliases).help(help))
    }
}

impl ValueEnum for sparql::Format {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<sparql::Format>> = LazyLock::new(|| sparql::Format::all().collect());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let help = match self {
            Self::Table => "Aligned columns, for reading".to_owned(),
            Self::Graph(format) => return format.to_possible_value(),
            _ => format!("SPARQL results as {}", self.name().to_uppercase()),
        };
        Some(PossibleValue::new(self.name()).help(help))
    }
}
