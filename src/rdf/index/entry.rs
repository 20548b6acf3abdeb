//! A term as a dictionary stores it: a marker of its kind, any language or datatype and a space, and its text.

use arrayvec::ArrayString;
use oxigraph::model::vocab::xsd;
use oxigraph::model::{BlankNodeRef, LiteralRef, NamedNodeRef, Term, TermRef};
use oxsdatatypes::{DateTime, TimezoneOffset};
use xxhash_rust::xxh3::xxh3_64;

use super::id::{TermId, TermKind};
use crate::base::value;

/// A term that was read from its id, without allocation.
#[derive(Clone, Copy)]
pub enum Decoded<'a> {
    Stored(TermRef<'a>),
    Inline(ArrayString<16>, NamedNodeRef<'static>),
}

impl Decoded<'_> {
    pub fn as_ref(&self) -> TermRef<'_> {
        match self {
            Self::Stored(term) => *term,
            Self::Inline(text, datatype) => LiteralRef::new_typed_literal(text, *datatype).into(),
        }
    }

    pub fn literal(&self) -> Option<LiteralRef<'_>> {
        if let TermRef::Literal(literal) = self.as_ref() { Some(literal) } else { None }
    }

    pub fn into_owned(self) -> Term {
        self.as_ref().into_owned()
    }
}

/// Gives a term's inline id, or else puts its entry in the buffer.
pub fn encode(term: TermRef<'_>, buffer: &mut String) -> Option<TermId> {
    buffer.clear();
    match term {
        TermRef::NamedNode(node) => buffer.extend(["<", node.as_str()]),
        TermRef::BlankNode(node) => buffer.extend(["_", node.as_str()]),
        TermRef::Literal(literal) => match (literal.language(), literal.datatype()) {
            (Some(language), _) => buffer.extend(["@", language, " ", literal.value()]),
            (None, xsd::STRING) => buffer.extend(["\"", literal.value()]),
            (None, datatype) => {
                if let Some(id) = TermId::inline(literal) {
                    return Some(id);
                }
                let marker = if value::is_subtyped(literal) { "~" } else { "^" };
                buffer.extend([marker, datatype.as_str(), " ", literal.value()]);
            }
        },
    }
    None
}

pub fn decode(entry: &str) -> TermRef<'_> {
    let rest = entry.get(1..).unwrap_or_default();
    let parts = || rest.split_once(' ').unwrap_or_default();
    match kind(entry) {
        TermKind::Iri => NamedNodeRef::new_unchecked(rest).into(),
        TermKind::Blank => BlankNodeRef::new_unchecked(rest).into(),
        TermKind::String => LiteralRef::new_simple_literal(rest).into(),
        _ if entry.starts_with('@') => {
            let (language, text) = parts();
            LiteralRef::new_language_tagged_literal_unchecked(text, language).into()
        }
        _ => {
            let (datatype, text) = parts();
            LiteralRef::new_typed_literal(text, NamedNodeRef::new_unchecked(datatype)).into()
        }
    }
}

pub fn kind(entry: &str) -> TermKind {
    match entry.as_bytes().first() {
        Some(b'<') => TermKind::Iri,
        Some(b'_') => TermKind::Blank,
        Some(b'"') => TermKind::String,
        Some(b'~') => TermKind::Subtyped,
        _ => TermKind::Literal,
    }
}

pub fn hash(entry: &str) -> u32 {
    match entry.starts_with(['^', '~']).then(|| decode(entry)) {
        Some(TermRef::Literal(literal)) => value_hash(literal),
        _ => xxh3_64(entry.as_bytes()) as u32,
    }
}

/// Typed literals that have one value get one hash, so that each can be found from another.
pub fn value_hash(literal: LiteralRef<'_>) -> u32 {
    let text = literal.value();
    let is_instant = [xsd::DATE_TIME, xsd::DATE_TIME_STAMP].contains(&literal.datatype());
    let in_utc = || Some(text.parse::<DateTime>().ok()?.adjust(Some(TimezoneOffset::UTC))?.to_string());
    let other = (is_instant && !text.ends_with('Z')).then(in_utc).flatten();
    xxh3_64(other.as_deref().unwrap_or(text).as_bytes()) as u32
}
