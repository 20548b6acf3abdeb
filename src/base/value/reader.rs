//! The entry point for converting text: chooses the parser for a datatype.

use super::calendar::{self, Format};
use super::duration::{self, Layout};
use super::text::is_digits;
use super::{Datatype, Locale, boolean, lexical, number};
use crate::base::limits;

/// Turns text into the canonical lexical form of one datatype.
///
/// An error is the cause of the refusal in a few words, such as "it contains two numbers".
#[derive(Clone, Debug)]
pub struct Reader {
    datatype: Datatype,
    locale: Locale,
    syntax: Syntax,
}

#[derive(Clone, Debug)]
enum Syntax {
    Verbatim,
    Boolean,
    Number,
    Calendar(Option<Format>),
    Duration(Option<Layout>),
}

impl Reader {
    /// Fails if `format`, in strftime's notation, could never give a value of the datatype.
    pub fn new(datatype: Datatype, locale: &Locale, format: Option<&str>) -> Result<Self, String> {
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
        Ok(Self { datatype, locale: locale.clone(), syntax })
    }

    /// The datatype that it reads.
    pub fn datatype(&self) -> Datatype {
        self.datatype
    }

    /// Reads text written for people, by the locale and format.
    pub fn read(&self, text: &str) -> Result<String, String> {
        let Self { datatype, locale, syntax } = self;
        match syntax {
            _ if self.is_canonical_count(text) => Ok(text.to_owned()),
            Syntax::Verbatim => lexical::canonical(*datatype, text),
            _ if text.len() > limits::TYPED_TEXT_BYTES => {
                Err(format!("it is over {} bytes long", limits::TYPED_TEXT_BYTES))
            }
            Syntax::Boolean => boolean::read(text, locale),
            Syntax::Number => number::read(text, *datatype, locale),
            Syntax::Calendar(format) => calendar::read(text, *datatype, locale, format.as_ref()),
            Syntax::Duration(layout) => duration::read(text, *datatype, locale, *layout),
        }
    }

    /// Reads text written for machines, such as a JSON number, whatever the locale.
    ///
    /// A date or duration that is not in XSD's form is left to the format, if there is one:
    /// that is how a JSON number is read as Unix time, or as minutes.
    pub fn read_exact(&self, text: &str) -> Result<String, String> {
        match self.syntax {
            _ if self.is_canonical_count(text) => Ok(text.to_owned()),
            Syntax::Verbatim => lexical::canonical(self.datatype, text),
            Syntax::Number => number::read_exact(text.trim(), self.datatype),
            _ => lexical::canonical(self.datatype, text.trim())
                .or_else(|_| Self { locale: Locale::default(), ..self.clone() }.read(text)),
        }
    }

    /// Most numbers on a page are plain digits, and need no work.
    fn is_canonical_count(&self, text: &str) -> bool {
        matches!(self.datatype, Datatype::Integer | Datatype::Decimal)
            && is_digits(text)
            && !text.starts_with('0')
    }
}
