//! The XSD datatypes, their names and how they derive from one another.

use std::fmt;
use std::ops::RangeInclusive;

use oxigraph::model::NamedNodeRef;
use oxigraph::model::vocab::xsd;

pub(super) const NAMESPACE: &str = "http://www.w3.org/2001/XMLSchema#";

/// A datatype of XML Schema. Each variant is the type of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Datatype {
    String,
    NormalizedString,
    Token,
    Language,
    Name,
    NcName,
    NmToken,
    AnyUri,
    Boolean,
    Decimal,
    Integer,
    Long,
    Int,
    Short,
    Byte,
    NonNegativeInteger,
    PositiveInteger,
    NonPositiveInteger,
    NegativeInteger,
    UnsignedLong,
    UnsignedInt,
    UnsignedShort,
    UnsignedByte,
    Float,
    Double,
    Date,
    Time,
    DateTime,
    DateTimeStamp,
    GYear,
    GYearMonth,
    GMonth,
    GMonthDay,
    GDay,
    Duration,
    YearMonthDuration,
    DayTimeDuration,
    HexBinary,
    Base64Binary,
}

/// In the order of the variants, so that a datatype is its own index.
const IRIS: [(Datatype, NamedNodeRef<'static>); 39] = [
    (Datatype::String, xsd::STRING),
    (Datatype::NormalizedString, xsd::NORMALIZED_STRING),
    (Datatype::Token, xsd::TOKEN),
    (Datatype::Language, xsd::LANGUAGE),
    (Datatype::Name, xsd::NAME),
    (Datatype::NcName, xsd::NC_NAME),
    (Datatype::NmToken, xsd::NMTOKEN),
    (Datatype::AnyUri, xsd::ANY_URI),
    (Datatype::Boolean, xsd::BOOLEAN),
    (Datatype::Decimal, xsd::DECIMAL),
    (Datatype::Integer, xsd::INTEGER),
    (Datatype::Long, xsd::LONG),
    (Datatype::Int, xsd::INT),
    (Datatype::Short, xsd::SHORT),
    (Datatype::Byte, xsd::BYTE),
    (Datatype::NonNegativeInteger, xsd::NON_NEGATIVE_INTEGER),
    (Datatype::PositiveInteger, xsd::POSITIVE_INTEGER),
    (Datatype::NonPositiveInteger, xsd::NON_POSITIVE_INTEGER),
    (Datatype::NegativeInteger, xsd::NEGATIVE_INTEGER),
    (Datatype::UnsignedLong, xsd::UNSIGNED_LONG),
    (Datatype::UnsignedInt, xsd::UNSIGNED_INT),
    (Datatype::UnsignedShort, xsd::UNSIGNED_SHORT),
    (Datatype::UnsignedByte, xsd::UNSIGNED_BYTE),
    (Datatype::Float, xsd::FLOAT),
    (Datatype::Double, xsd::DOUBLE),
    (Datatype::Date, xsd::DATE),
    (Datatype::Time, xsd::TIME),
    (Datatype::DateTime, xsd::DATE_TIME),
    (Datatype::DateTimeStamp, xsd::DATE_TIME_STAMP),
    (Datatype::GYear, xsd::G_YEAR),
    (Datatype::GYearMonth, xsd::G_YEAR_MONTH),
    (Datatype::GMonth, xsd::G_MONTH),
    (Datatype::GMonthDay, xsd::G_MONTH_DAY),
    (Datatype::GDay, xsd::G_DAY),
    (Datatype::Duration, xsd::DURATION),
    (Datatype::YearMonthDuration, xsd::YEAR_MONTH_DURATION),
    (Datatype::DayTimeDuration, xsd::DAY_TIME_DURATION),
    (Datatype::HexBinary, xsd::HEX_BINARY),
    (Datatype::Base64Binary, xsd::BASE_64_BINARY),
];

impl Datatype {
    /// Every datatype.
    pub fn all() -> impl Iterator<Item = Self> {
        IRIS.iter().map(|&(datatype, _)| datatype)
    }

    /// The datatype with this full IRI.
    pub fn from_iri(iri: &str) -> Option<Self> {
        Self::from_name(iri.strip_prefix(NAMESPACE)?)
    }

    /// The datatype with this local name, such as `integer`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|datatype| datatype.name() == name)
    }

    /// Its IRI, as a term.
    pub fn node(self) -> NamedNodeRef<'static> {
        IRIS[self as usize].1
    }

    /// Its full IRI.
    pub fn iri(self) -> &'static str {
        self.node().as_str()
    }

    /// Its local name, such as `dateTime`.
    pub fn name(self) -> &'static str {
        &self.iri()[NAMESPACE.len()..]
    }

    /// Whether it is `decimal`, an integer type, `float` or `double`.
    pub fn is_numeric(self) -> bool {
        matches!(self.primitive(), Self::Decimal | Self::Float | Self::Double)
    }

    /// Whether it is a date, a time of day, both, or a part of a date.
    pub(super) fn is_temporal(self) -> bool {
        matches!(
            self.primitive(),
            Self::Date
                | Self::Time
                | Self::DateTime
                | Self::GYear
                | Self::GYearMonth
                | Self::GMonth
                | Self::GMonthDay
                | Self::GDay
        )
    }

    /// The type that it restricts, or itself. Types share values only if they share this.
    pub fn primitive(self) -> Self {
        match self {
            Self::NormalizedString
            | Self::Token
            | Self::Language
            | Self::Name
            | Self::NcName
            | Self::NmToken => Self::String,
            Self::DateTimeStamp => Self::DateTime,
            Self::YearMonthDuration | Self::DayTimeDuration => Self::Duration,
            _ if self.integer_bounds().is_some() => Self::Decimal,
            _ => self,
        }
    }

    /// The values of an integer type. An end that is `i128`'s own is open.
    pub(super) fn integer_bounds(self) -> Option<RangeInclusive<i128>> {
        Some(match self {
            Self::Integer => i128::MIN..=i128::MAX,
            Self::Long => i64::MIN.into()..=i64::MAX.into(),
            Self::Int => i32::MIN.into()..=i32::MAX.into(),
            Self::Short => i16::MIN.into()..=i16::MAX.into(),
            Self::Byte => i8::MIN.into()..=i8::MAX.into(),
            Self::NonNegativeInteger => 0..=i128::MAX,
            Self::PositiveInteger => 1..=i128::MAX,
            Self::NonPositiveInteger => i128::MIN..=0,
            Self::NegativeInteger => i128::MIN..=-1,
            Self::UnsignedLong => 0..=u64::MAX.into(),
            Self::UnsignedInt => 0..=u32::MAX.into(),
            Self::UnsignedShort => 0..=u16::MAX.into(),
            Self::UnsignedByte => 0..=u8::MAX.into(),
            _ => return None,
        })
    }
}

impl fmt::Display for Datatype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "xsd:{}", self.name())
    }
}
