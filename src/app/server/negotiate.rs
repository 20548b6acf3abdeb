//! Chooses a format by the `Accept` header, or by a `format` parameter.

use axum::http::{HeaderMap, header};
use clap::ValueEnum;
use itertools::Itertools;

use crate::app::service::Refusal;
use crate::rdf::{export, sparql};

/// Media types with their formats, the usual one first.
pub type Offers<F> = [(&'static str, F)];

pub const HTML: &str = "text/html; charset=utf-8";

pub const SOLUTIONS: &Offers<sparql::Format> = &[
    ("application/sparql-results+json", sparql::Format::Json),
    ("application/sparql-results+xml", sparql::Format::Xml),
    ("text/csv; charset=utf-8", sparql::Format::Csv),
    ("text/tab-separated-values; charset=utf-8", sparql::Format::Tsv),
    ("application/json", sparql::Format::Json),
    ("application/xml", sparql::Format::Xml),
];

pub const GRAPHS: &Offers<export::Format> = &[
    ("text/turtle; charset=utf-8", export::Format::Turtle),
    ("application/n-triples", export::Format::NTriples),
    ("application/ld+json", export::Format::JsonLd),
    ("application/rdf+xml", export::Format::RdfXml),
    ("application/n-quads", export::Format::NQuads),
    ("application/trig", export::Format::TriG),
    ("application/json", export::Format::JsonLd),
    ("application/xml", export::Format::RdfXml),
];

/// What a request will take.
#[derive(Clone)]
pub struct Wish {
    pub accept: String,
    /// A name as on the command line. Clients send names of their own too, so only a near miss is refused.
    pub format: Option<String>,
}

impl Wish {
    pub fn of(headers: &HeaderMap, format: Option<&String>) -> Self {
        let accept = headers.get_all(header::ACCEPT).iter().filter_map(|line| line.to_str().ok()).join(",");
        Self { accept, format: format.cloned() }
    }

    pub fn choose<F: ValueEnum + Copy + PartialEq>(
        &self,
        offers: &Offers<F>,
    ) -> Result<(&'static str, F), Refusal> {
        let named = self.format.as_ref().and_then(|name| F::from_str(name, true).ok());
        if let Some(name) = self.format.as_deref().filter(|_| named.is_none()) {
            refuse_misspelt(name)?;
        }
        let best = || offers.iter().rev().max_by_key(|(media_type, _)| self.rank(media_type));
        let chosen = offers.iter().find(|(_, format)| Some(*format) == named);
        let chosen = chosen.or_else(|| best().filter(|(media_type, _)| self.rank(media_type).0 > 0));
        let offered = || offers.iter().map(|(media_type, _)| essence(media_type)).join(", ");
        chosen.copied().ok_or_else(|| Refusal::Unacceptable(offered()))
    }

    /// Whether it would rather have this than any format of RDF.
    pub fn prefers(&self, media_type: &str) -> bool {
        let rank = self.rank(media_type);
        self.format.is_none() && rank.0 > 0 && GRAPHS.iter().all(|(other, _)| self.rank(other) < rank)
    }

    /// The quality in thousandths that the closest range gives a type, and how close that range is.
    fn rank(&self, media_type: &str) -> (u16, u8) {
        let (media_type, accept) = (essence(media_type), self.accept.trim());
        let family = media_type.split('/').next().unwrap_or_default();
        let ranges = if accept.is_empty() { "*/*" } else { accept }.split(',').filter_map(|range| {
            let closeness = match essence(range) {
                "*/*" | "*" => 0,
                name if name.strip_suffix("/*").is_some_and(|name| name.eq_ignore_ascii_case(family)) => 1,
                name if name.eq_ignore_ascii_case(media_type) => 2,
                _ => return None,
            };
            let quality =
                range.split(';').find_map(|part| part.trim().strip_prefix("q=")?.parse::<f32>().ok());
            Some(((quality.unwrap_or(1.0) * 1000.0) as u16, closeness))
        });
        ranges.max_by_key(|&(quality, closeness)| (closeness, quality)).unwrap_or_default()
    }
}

fn refuse_misspelt(name: &str) -> Result<(), Refusal> {
    let formats =
        sparql::Format::value_variants().iter().filter_map(ValueEnum::to_possible_value).collect_vec();
    let is_word = name.chars().all(char::is_alphabetic) && sparql::Format::from_str(name, true).is_err();
    match crate::base::hint::nearest(name, formats.iter().map(|format| format.get_name())).filter(|_| is_word)
    {
        Some(near) => {
            Err(super::reply::mistake(format!("there is no format `{name}`; did you mean `{near}`?")))
        }
        None => Ok(()),
    }
}

/// A media type without its parameters.
pub fn essence(media_type: &str) -> &str {
    media_type.split(';').next().unwrap_or_default().trim()
}
