//! Chooses a format by the `Accept` header, or by a `format` parameter.

use axum::http::{HeaderMap, header};
use clap::ValueEnum;
use itertools::Itertools;

use super::reply::bad_request;
use crate::app::service::RequestError;
use crate::base::hint;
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

/// The formats that a request accepts.
#[derive(Clone)]
pub struct Accept {
    pub header: String,
    /// A name as on the command line. Clients send names of their own too, so only a likely typo is an error.
    pub format: Option<String>,
}

impl Accept {
    pub fn of(headers: &HeaderMap, format: Option<&String>) -> Self {
        let header = headers.get_all(header::ACCEPT).iter().filter_map(|line| line.to_str().ok()).join(",");
        Self { header, format: format.cloned() }
    }

    pub fn choose<F: ValueEnum + Copy + PartialEq>(
        &self,
        offers: &Offers<F>,
    ) -> Result<(&'static str, F), RequestError> {
        let named = self.format.as_ref().and_then(|name| F::from_str(name, true).ok());
        if let Some(name) = self.format.as_deref().filter(|_| named.is_none()) {
            reject_typo(name)?;
        }
        let best = || offers.iter().rev().max_by_key(|(media_type, _)| self.rank(media_type));
        let chosen = offers.iter().find(|(_, format)| Some(*format) == named);
        let chosen = chosen.or_else(|| best().filter(|(media_type, _)| self.rank(media_type).0 > 0));
        let offered = || offers.iter().map(|(media_type, _)| essence(media_type)).join(", ");
        chosen.copied().ok_or_else(|| RequestError::NotAcceptable(offered()))
    }

    /// Whether the client prefers this media type to every RDF format.
    pub fn prefers(&self, media_type: &str) -> bool {
        let rank = self.rank(media_type);
        self.format.is_none() && rank.0 > 0 && GRAPHS.iter().all(|(other, _)| self.rank(other) < rank)
    }

    /// The `q` value, in thousandths, of the most specific matching media range, and its specificity.
    fn rank(&self, media_type: &str) -> (u16, u8) {
        let (media_type, accept) = (essence(media_type), self.header.trim());
        let family = media_type.split('/').next().unwrap_or_default();
        let ranges = if accept.is_empty() { "*/*" } else { accept }.split(',').filter_map(|range| {
            let specificity = match essence(range) {
                "*/*" | "*" => 0,
                name if name.strip_suffix("/*").is_some_and(|name| name.eq_ignore_ascii_case(family)) => 1,
                name if name.eq_ignore_ascii_case(media_type) => 2,
                _ => return None,
            };
            let quality =
                range.split(';').find_map(|part| part.trim().strip_prefix("q=")?.parse::<f32>().ok());
            Some(((quality.unwrap_or(1.0) * 1000.0) as u16, specificity))
        });
        ranges.max_by_key(|&(quality, specificity)| (specificity, quality)).unwrap_or_default()
    }
}

fn reject_typo(name: &str) -> Result<(), RequestError> {
    let is_word = name.chars().all(char::is_alphabetic) && sparql::Format::from_str(name, true).is_err();
    match hint::nearest(name, sparql::Format::all().map(|format| format.name())).filter(|_| is_word) {
        Some(near) => Err(bad_request(format!("there is no format `{name}`; did you mean `{near}`?"))),
        None => Ok(()),
    }
}

/// A media type without its parameters.
pub fn essence(media_type: &str) -> &str {
    media_type.split(';').next().unwrap_or_default().trim()
}
