//! A total order on terms, which agrees with SPARQL's `<` wherever that is defined.

use std::cmp::Ordering;

use oxigraph::model::vocab::xsd;
use oxigraph::model::{LiteralRef, TermRef};
use oxsdatatypes::{Boolean, Date, DateTime, Decimal, Duration, GYear, GYearMonth, Time, TimezoneOffset};

/// The length of the average month in the Gregorian calendar.
const SECONDS_IN_A_MONTH: i64 = 2_629_746;

/// A term's place in the order. Kinds come in the order of the variants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SortKey {
    BlankNode(Box<str>),
    Iri(Box<str>),
    Number(Number),
    /// A date, with or without a time, by the moment it starts. No time zone means UTC.
    Instant(Decimal),
    TimeOfDay(Decimal),
    Duration(Decimal),
    Boolean(bool),
    /// A string and its language.
    Text(Box<str>, Option<Box<str>>),
    /// The datatype and text of any other literal, an ill-typed one included.
    Other(Box<str>, Box<str>),
}

impl From<TermRef<'_>> for SortKey {
    fn from(term: TermRef<'_>) -> Self {
        match term {
            TermRef::BlankNode(node) => Self::BlankNode(node.as_str().into()),
            TermRef::NamedNode(node) => Self::Iri(node.as_str().into()),
            TermRef::Literal(text) if text.language().is_some() || text.datatype() == xsd::STRING => {
                Self::Text(text.value().into(), text.language().map(Into::into))
            }
            TermRef::Literal(literal) => by_value(literal)
                .unwrap_or_else(|| Self::Other(literal.datatype().as_str().into(), literal.value().into())),
        }
    }
}

/// Oxigraph has already turned the types derived from `xsd:integer` and `xsd:dateTime` into those.
fn by_value(literal: LiteralRef<'_>) -> Option<SortKey> {
    let text = literal.value();
    let day = |date: &str| instant(date.parse::<Date>().ok()?.try_into().ok()?);
    match literal.datatype() {
        xsd::INTEGER => Number::exact(text, "+-"),
        xsd::DECIMAL => Number::exact(text, "+-."),
        xsd::DOUBLE => Some(Number::floating(text.parse().ok()?)),
        xsd::FLOAT => Some(Number::floating(text.parse::<f32>().ok()?.into())),
        xsd::DATE_TIME => instant(text.parse().ok()?),
        xsd::DATE => day(text),
        xsd::G_YEAR_MONTH => day(&format!("{}-01", text.parse::<GYearMonth>().ok()?.adjust(None)?)),
        xsd::G_YEAR => day(&format!("{}-01-01", text.parse::<GYear>().ok()?.adjust(None)?)),
        xsd::TIME => {
            text.parse::<Time>().ok()?;
            seconds(format!("2000-01-01T{text}").parse().ok()?).map(SortKey::TimeOfDay)
        }
        xsd::DURATION | xsd::DAY_TIME_DURATION | xsd::YEAR_MONTH_DURATION => {
            length(text.parse().ok()?).map(SortKey::Duration)
        }
        xsd::BOOLEAN => Some(SortKey::Boolean(text.parse::<Boolean>().ok()?.into())),
        _ => None,
    }
}

fn instant(instant: DateTime) -> Option<SortKey> {
    seconds(instant).map(SortKey::Instant)
}

/// The seconds since 1970.
fn seconds(instant: DateTime) -> Option<Decimal> {
    thread_local! {
        static EPOCH: Option<DateTime> = "1970-01-01T00:00:00Z".parse().ok();
    }
    let in_utc = instant.adjust(Some(TimezoneOffset::UTC))?;
    Some(in_utc.checked_sub(EPOCH.with(|epoch| *epoch)?)?.as_seconds())
}

fn length(duration: Duration) -> Option<Decimal> {
    let parts = [
        (duration.years(), 12 * SECONDS_IN_A_MONTH),
        (duration.months(), SECONDS_IN_A_MONTH),
        (duration.days(), 86_400),
        (duration.hours(), 3_600),
        (duration.minutes(), 60),
    ];
    parts
        .into_iter()
        .try_fold(duration.seconds(), |sum, (count, seconds)| sum.checked_add(count.checked_mul(seconds)?))
}

/// A number of any type. `1`, `1.0` and `1e0` are equal, and NaN comes last.
#[derive(Clone, Debug)]
pub struct Number {
    nearest: f64,
    /// Distinguishes integers and decimals that round to the same `f64`.
    exact: Option<Decimal>,
}

impl Number {
    fn exact(text: &str, symbols: &str) -> Option<SortKey> {
        if !text.chars().all(|c| c.is_ascii_digit() || symbols.contains(c)) {
            return None;
        }
        Some(SortKey::Number(Self { nearest: text.parse::<f64>().ok()? + 0.0, exact: text.parse().ok() }))
    }

    fn floating(value: f64) -> SortKey {
        // `total_cmp` tells the signs of zero and of NaN apart; adding zero drops the first.
        let nearest = if value.is_nan() { value.abs() } else { value + 0.0 };
        SortKey::Number(Self { nearest, exact: None })
    }

    fn decimal(&self) -> Option<Decimal> {
        self.exact.or_else(|| self.nearest.to_string().parse().ok())
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nearest.total_cmp(&other.nearest).then_with(|| {
            if self.exact == other.exact { Ordering::Equal } else { self.decimal().cmp(&other.decimal()) }
        })
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}
