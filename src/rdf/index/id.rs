//! Terms as 32-bit numbers. Small numbers, dates and booleans are *inline*: the id holds their value.

use std::fmt::Write;

use arrayvec::ArrayString;
use oxigraph::model::vocab::xsd;
use oxigraph::model::{LiteralRef, NamedNodeRef};

/// A term of one dictionary. The top three bits give its [`TermKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TermId(pub u32);

/// Subject, predicate and object.
pub type Fact = [TermId; 3];

/// Subject, predicate, object and graph.
pub type Quad = [TermId; 4];

/// Matches every term in a pattern, and is the value of an unbound variable.
pub const ANY: TermId = TermId(u32::MAX);
pub const FALSE: TermId = TermId(BOOLEANS);
pub const TRUE: TermId = TermId(BOOLEANS + 1);

const SHIFT: u32 = 29;
/// How many terms a dictionary can hold.
pub const CAPACITY: usize = 1 << SHIFT;
/// Is added to an inline number, so that ids are in the order of their values.
const BIAS: i64 = 1 << (SHIFT - 1);
const DATES: u32 = (TermKind::Other as u32) << SHIFT;
const BOOLEANS: u32 = DATES | 1 << 24;
const VARIABLES: u32 = DATES | 1 << 28;

/// The first five kinds are in the dictionary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TermKind {
    Iri,
    Blank,
    /// A literal with neither a language nor a datatype other than `xsd:string`.
    String,
    Literal,
    /// A literal of a derived type, such as `xsd:int`. It stands only in named graphs, beside the same
    /// value in the base type, and only exports read it.
    Subtyped,
    Integer,
    /// A decimal with up to two places.
    Decimal,
    /// A date without a time zone, a boolean, a rule's variable or [`ANY`].
    Other,
}

impl TermId {
    pub(super) fn new(kind: TermKind, position: usize) -> Self {
        assert!(position < CAPACITY, "more than {CAPACITY} terms");
        Self((kind as u32) << SHIFT | position as u32)
    }

    pub fn kind(self) -> TermKind {
        use TermKind::*;
        [Iri, Blank, String, Literal, Subtyped, Integer, Decimal, Other][(self.0 >> SHIFT) as usize]
    }

    /// Its position in the dictionary, unless it is inline.
    pub fn position(self) -> Option<usize> {
        (self.kind() < TermKind::Integer).then_some(self.0 as usize % CAPACITY)
    }

    pub const fn variable(number: usize) -> Self {
        Self(VARIABLES | number as u32)
    }

    pub fn as_variable(self) -> Option<usize> {
        self.0.checked_sub(VARIABLES).map(|number| number as usize)
    }

    pub fn is_variable(self) -> bool {
        self.0 >= VARIABLES
    }

    pub fn is_iri(self) -> bool {
        self.kind() == TermKind::Iri
    }

    pub fn is_blank(self) -> bool {
        self.kind() == TermKind::Blank
    }

    pub fn is_resource(self) -> bool {
        self.kind() <= TermKind::Blank
    }

    pub fn is_literal(self) -> bool {
        !self.is_resource() && !self.is_variable()
    }

    pub fn is_subtyped(self) -> bool {
        self.kind() == TermKind::Subtyped
    }

    /// Whether it is an inline date. Their ids are in the order of time.
    pub fn is_date(self) -> bool {
        (DATES..BOOLEANS).contains(&self.0)
    }

    pub fn integer(value: i64) -> Option<Self> {
        Self::number(TermKind::Integer, value)
    }

    pub fn decimal(hundredths: i64) -> Option<Self> {
        Self::number(TermKind::Decimal, hundredths)
    }

    fn number(kind: TermKind, value: i64) -> Option<Self> {
        (-BIAS..BIAS).contains(&value).then(|| Self::new(kind, (value + BIAS) as usize))
    }

    /// The value of an inline integer or decimal, times 100.
    pub fn hundredths(self) -> Option<i64> {
        let value = i64::from(self.0 % CAPACITY as u32) - BIAS;
        match self.kind() {
            TermKind::Integer => Some(value * 100),
            TermKind::Decimal => Some(value),
            _ => None,
        }
    }

    /// The inline id of a literal. Only a canonical form has one, so that an id gives its text back.
    pub fn inline(literal: LiteralRef<'_>) -> Option<Self> {
        let text = literal.value();
        let id = match literal.datatype() {
            xsd::STRING => return None,
            xsd::INTEGER => Self::integer(text.parse().ok()?)?,
            xsd::DECIMAL => Self::decimal((text.parse::<f64>().ok()? * 100.0).round() as i64)?,
            xsd::BOOLEAN => text.parse::<bool>().ok()?.into(),
            xsd::DATE if text.len() == "2031-03-09".len() => {
                let date = text.parse::<jiff::civil::Date>().ok()?;
                let year = u32::try_from(date.year()).ok()?;
                Self(DATES | year << 9 | (date.month() as u32) << 5 | date.day() as u32)
            }
            _ => return None,
        };
        (id.inline_text().0.as_str() == text).then_some(id)
    }

    /// The text and datatype of an inline id.
    pub(super) fn inline_text(self) -> (ArrayString<16>, NamedNodeRef<'static>) {
        let (mut text, mut digits) = (ArrayString::new(), itoa::Buffer::new());
        let datatype = match self.hundredths() {
            Some(hundredths) => {
                text.push_str(if hundredths < 0 { "-" } else { "" });
                text.push_str(digits.format(hundredths.abs() / 100));
                let fraction = digits.format(100 + hundredths.abs() % 100)[1..].trim_end_matches('0');
                if !fraction.is_empty() {
                    text.push('.');
                    text.push_str(fraction);
                }
                if self.kind() == TermKind::Integer { xsd::INTEGER } else { xsd::DECIMAL }
            }
            None if self.is_date() => {
                let date = self.0 - DATES;
                let _ = write!(text, "{:04}-{:02}-{:02}", date >> 9, date >> 5 & 15, date & 31);
                xsd::DATE
            }
            None => {
                text.push_str(if self == TRUE { "true" } else { "false" });
                xsd::BOOLEAN
            }
        };
        (text, datatype)
    }
}

impl From<bool> for TermId {
    fn from(value: bool) -> Self {
        Self(BOOLEANS + u32::from(value))
    }
}

/// Declares a constant for each term, and `VOCABULARY`, which lists the terms in the same order.
macro_rules! fixed_terms {
    ($($id:literal: $constant:ident = $namespace:ident $name:literal,)*) => {
        $(pub const $constant: TermId = TermId($id);)*
        pub(in crate::rdf::index) const VOCABULARY: &[[&str; 2]] = &[$([$namespace, $name]),*];
    };
}

/// The terms with which every dictionary starts. Their ids are part of the stored format.
pub mod fixed {
    use super::TermId;
    use crate::base::vocab::{ONTOSCRAPE, OWL, RDF, RDFS};

    fixed_terms! {
        0: TYPE = RDF "type",
        1: FIRST = RDF "first",
        2: REST = RDF "rest",
        3: NIL = RDF "nil",
        4: SUB_CLASS_OF = RDFS "subClassOf",
        5: SUB_PROPERTY_OF = RDFS "subPropertyOf",
        6: DOMAIN = RDFS "domain",
        7: RANGE = RDFS "range",
        8: SAME_AS = OWL "sameAs",
        9: THING = OWL "Thing",
        10: EQUIVALENT_CLASS = OWL "equivalentClass",
        11: EQUIVALENT_PROPERTY = OWL "equivalentProperty",
        12: INVERSE_OF = OWL "inverseOf",
        13: PROVENANCE = ONTOSCRAPE "provenance",
    }
}
