//! The XSD datatypes, their names and how they derive from one another.

use std::fmt;
use std::ops::RangeInclusive;

use oxigraph::model::NamedNodeRef;
use oxigraph::model::vocab::xsd;

use crate::base::vocab::XSD;

/// Declares the enum and the table of IRIs from one list, so that a datatype is its own index in the table.
macro_rules! datatypes {
    ($($variant:ident = $iri:ident,)*) => {
        /// A datatype of XML Schema. Each variant is the type of the same name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Datatype { $($variant),* }

        const IRIS: &[(Datatype, NamedNodeRef<'static>)] = &[$((Datatype::$variant, xsd::$iri)),*];
    };
}

datatypes! {
    String = STRING,
    NormalizedString = NORMALIZED_STRING,
    Token = TOKEN,
    Language = LANGUAGE,
    Name = NAME,
    NcName = NC_NAME,
    NmToken = NMTOKEN,
    AnyUri = ANY_URI,
    Boolean = BOOLEAN,
    Decimal = DECIMAL,
    Integer = INTEGER,
    Long = LONG,
    Int = INT,
    Short = SHORT,
    Byte = BYTE,
    NonNegativeInteger = NON_NEGATIVE_INTEGER,
    PositiveInteger = POSITIVE_INTEGER,
    NonPositiveInteger = NON_POSITIVE_INTEGER,
    NegativeInteger = NEGATIVE_INTEGER,
    UnsignedLong = UNSIGNED_LONG,
    UnsignedInt = UNSIGNED_INT,
    UnsignedShort = UNSIGNED_SHORT,
    UnsignedByte = UNSIGNED_BYTE,
    Float = FLOAT,
    Double = DOUBLE,
    Date = DATE,
    Time = TIME,
    DateTime = DATE_TIME,
    DateTimeStamp = DATE_TIME_STAMP,
    GYear = G_YEAR,
    GYearMonth = G_YEAR_MONTH,
    GMonth = G_MONTH,
    GMonthDay = G_MONTH_DAY,
    GDay = G_DAY,
    Duration = DURATION,
    YearMonthDuration = YEAR_MONTH_DURATION,
    DayTimeDuration = DAY_TIME_DURATION,
    HexBinary = HEX_BINARY,
    Base64Binary = BASE_64_BINARY,
}

impl Datatype {
    /// Every datatype.
    pub fn all() -> impl Iterator<Item = Self> {
        IRIS.iter().map(|&(datatype, _)| datatype)
    }

    /// The datatype with this full IRI.
    pub fn from_iri(iri: &str) -> Option<Self> {
        Self::from_name(iri.strip_prefix(XSD)?)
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
        &self.iri()[XSD.len()..]
    }

    pub fn has_fractions(self) -> bool {
        matches!(self, Self::Decimal | Self::Double | Self::Float)
    }

    /// Whether it is `decimal`, an integer type, `float` or `double`.
    pub fn is_numeric(self) -> bool {
        matches!(self.primitive(), Self::Decimal | Self::Float | Self::Double)
    }

    /// Whether it is a date, a time of day, both, or a part of a date.
    pub(crate) fn is_temporal(self) -> bool {
        use Datatype::{Date, DateTime, GDay, GMonth, GMonthDay, GYear, GYearMonth, Time};
        matches!(self.primitive(), Date | Time | DateTime | GYear | GYearMonth | GMonth | GMonthDay | GDay)
    }

    /// The primitive type that it derives from, or itself. Only types with the same primitive share values.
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

    /// The range of an integer type. `i128::MIN` and `i128::MAX` stand for no bound.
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
