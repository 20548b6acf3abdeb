//! The entry point for converting text: chooses the parser for a datatype.

use jiff::tz::TimeZone;

use super::big_decimal::BigDecimal;
use super::calendar::{self, Format};
use super::duration::{self, Layout};
use super::measure::{self, Measure, currency, unit};
use super::text::is_digits;
use super::{Context, Datatype, Locale, Notes, boolean, lexical, number};
use crate::base::limits;

/// Turns text into the canonical lexical form of one datatype.
///
/// An error is the cause of the refusal in a few words, such as "it contains two numbers".
#[derive(Clone, Debug)]
pub struct Reader {
    pub(super) datatype: Datatype,
    /// Without one, the conventions come from the text and its [`Context`].
    pub(super) locale: Option<Locale>,
    pub(super) timezone: Option<TimeZone>,
    /// What numbers are converted to.
    pub(super) unit: Option<Measure>,
    syntax: Syntax,
}

#[derive(Clone, Debug)]
enum Syntax {
    Verbatim,
    Boolean,
    Number,
    Calendar(Option<Format>),
    Duration(Option<Layout>),
    Currency,
    Unit,
}

impl Reader {
    /// Fails if `format`, in strftime's notation, could never give a value of the datatype.
    pub fn new(datatype: Datatype, locale: Option<&Locale>, format: Option<&str>) -> Result<Self, String> {
        let syntax = match datatype.primitive() {
            Datatype::Duration => Syntax::Duration(format.map(Layout::new).transpose()?),
            _ if datatype.is_temporal() => {
                Syntax::Calendar(format.map(|format| Format::new(format, datatype)).transpose()?)
            }
            _ if format.is_some() => {
                return Err(format!("`format` is for dates, times and durations, and this is an {datatype}"));
            }
            Datatype::Boolean => Syntax::Boolean,
            _ if datatype.is_numeric() => Syntax::Number,
            _ => Syntax::Verbatim,
        };
        Ok(Self { datatype, locale: locale.cloned(), timezone: None, unit: None, syntax })
    }

    /// A reader with no settings.
    pub fn of(datatype: Datatype) -> Self {
        Self::new(datatype, None, None).expect("only a format can be invalid")
    }

    /// Gives the ISO 4217 code of the text's currency, in place of its number.
    pub fn for_currency(self) -> Self {
        Self { syntax: Syntax::Currency, ..self }
    }

    /// Gives the UCUM code of the text's unit, in place of its number.
    pub fn for_unit(self) -> Self {
        Self { syntax: Syntax::Unit, ..self }
    }

    pub fn in_timezone(self, timezone: Option<TimeZone>) -> Self {
        Self { timezone, ..self }
    }

    pub fn in_unit(self, unit: &str) -> Result<Self, String> {
        if !matches!(self.syntax, Syntax::Number | Syntax::Currency) {
            return Err(format!("`unit` is for numbers, and this is an {}", self.datatype));
        }
        Ok(Self { unit: Some(Measure::named(unit)?), ..self })
    }

    /// The datatype that it reads.
    pub fn datatype(&self) -> Datatype {
        self.datatype
    }

    /// The name of its type in a mapping.
    pub fn name(&self) -> &'static str {
        match self.syntax {
            Syntax::Currency => "currency",
            Syntax::Unit => "unit",
            _ => self.datatype.name(),
        }
    }

    pub fn reads_currency(&self) -> bool {
        matches!(self.syntax, Syntax::Currency)
    }

    pub fn reads_unit(&self) -> bool {
        matches!(self.syntax, Syntax::Unit)
    }

    /// Reads text written for people, of which nothing else is known.
    pub fn read(&self, text: &str) -> Result<String, String> {
        self.read_in(text, &Context::default(), &mut Notes::default())
    }

    /// Reads text written for people.
    pub fn read_in(&self, text: &str, context: &Context, notes: &mut Notes) -> Result<String, String> {
        let (datatype, locale) = (self.datatype, self.language(context));
        notes.measure.clone_from(&self.unit);
        match &self.syntax {
            _ if self.is_canonical_count(text) => Ok(text.to_owned()),
            Syntax::Verbatim => lexical::canonical(datatype, text),
            _ if text.len() > limits::TYPED_TEXT_BYTES => {
                Err(format!("it is over {} bytes long", limits::TYPED_TEXT_BYTES))
            }
            Syntax::Boolean => boolean::read(text, locale),
            Syntax::Number => number::read(text, self, context, notes),
            Syntax::Calendar(format) => calendar::read(text, format.as_ref(), self, context, notes),
            Syntax::Duration(layout) => duration::read(text, *layout, self, context, notes),
            Syntax::Currency => measure::currency_code(text, self, context),
            Syntax::Unit => measure::unit_code(text),
        }
    }

    /// Reads text written for machines, such as a JSON number, whatever the locale.
    ///
    /// A date or duration that is not in XSD's form is left to the format, if there is one:
    /// that is how a JSON number is read as Unix time, or as minutes.
    pub fn read_exact(&self, text: &str) -> Result<String, String> {
        let in_english = || Self { locale: Some(Locale::default()), ..self.clone() }.read(text);
        match self.syntax {
            _ if self.is_canonical_count(text) => Ok(text.to_owned()),
            Syntax::Verbatim => lexical::canonical(self.datatype, text),
            Syntax::Number => number::read_exact(text.trim(), self.datatype),
            Syntax::Currency | Syntax::Unit => in_english(),
            _ if self.lacks_zone(text.trim()) => in_english(),
            _ => lexical::canonical(self.datatype, text.trim()).or_else(|_| in_english()),
        }
    }

    /// Reads text that a program wrote, perhaps for people.
    pub fn read_written(&self, text: &str, context: &Context, notes: &mut Notes) -> Result<String, String> {
        let is_machine_first = self.locale.is_some() || !matches!(self.syntax, Syntax::Calendar(_));
        match is_machine_first.then(|| self.read_exact(text)) {
            Some(Ok(form)) => Ok(form),
            _ => self.read_in(text, context, notes),
        }
    }

    /// Takes a number that has been read with its measure, and converts it if this reader has another unit.
    pub fn convert(
        &self,
        number: &str,
        from: &Measure,
        context: &Context,
        notes: &mut Notes,
    ) -> Result<String, String> {
        match (&self.unit, BigDecimal::parse(number)) {
            (Some(to), Some(number)) if !to.is_money() && !from.is_money() => {
                notes.measure = Some(to.clone());
                self.read_exact(
                    &unit::convert(&[(number, from.unit.clone())], &to.unit, self.language(context))?
                        .to_string(),
                )
            }
            (Some(to), _) if !currency::may_be_same(&to.currency, &from.currency) => {
                Err(format!("it is in {from}, and not in {to}"))
            }
            _ => self.read_exact(number),
        }
    }

    /// Whether the text may be a time in XSD's form that is still to be put in the time zone.
    pub(super) fn lacks_zone(&self, text: &str) -> bool {
        self.timezone.is_some() && lexical::lacks_zone(text)
    }

    /// The language of the words in a text.
    pub(super) fn language<'a>(&'a self, context: &Context<'a>) -> &'a Locale {
        self.locale.as_ref().or(context.language).unwrap_or(Locale::english())
    }

    /// Most numbers on a page are plain digits, and need no work.
    fn is_canonical_count(&self, text: &str) -> bool {
        matches!(self.datatype, Datatype::Integer | Datatype::Decimal)
            && is_digits(text)
            && !text.starts_with('0')
    }
}
