//! What is known around a text, and how that settles one that has two readings, such as `1.299` or `04/07/2031`.

use std::fmt;

use itertools::Itertools;
use jiff::Timestamp;

use super::{Locale, Measure};
use crate::base::hint::quote;

/// One of the two ways to write a number, or of the two ways to write a date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    DecimalPoint,
    DecimalComma,
    DayFirst,
    MonthFirst,
}

impl fmt::Display for Convention {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(
            ["a decimal point", "a decimal comma", "the day first", "the month first"][*self as usize],
        )
    }
}

/// For each convention, the first text that can be read only by it.
#[derive(Clone, Debug, Default)]
pub struct Clues([Option<String>; 4]);

impl Clues {
    pub fn add(&mut self, convention: Convention, text: &str) {
        self.0[convention as usize].get_or_insert_with(|| text.to_owned());
    }

    /// Whether some text rules out this convention.
    pub fn contradict(&self, convention: Convention) -> bool {
        self.0[convention as usize ^ 1].is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }
}

/// What the page says about a text. It never depends on another page.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    pub language: Option<&'a Locale>,
    /// The country of the site's domain, as an ISO 3166 code.
    pub country: Option<&'a str>,
    /// What relative dates count from.
    pub fetched: Option<Timestamp>,
    /// The clues in the same field, and in all fields.
    pub field: Option<&'a Clues>,
    pub page: Option<&'a Clues>,
}

/// What reading a text shows, besides its value.
#[derive(Debug, Default)]
pub struct Notes {
    /// The only convention by which it can be read.
    pub shows: Option<Convention>,
    /// Whether its reading depends on the clues.
    pub is_ambiguous: bool,
    /// The convention that was then chosen, unless it was refused.
    pub chosen: Option<Convention>,
    /// What decided the reading, if the text alone did not.
    pub reason: Option<String>,
    pub measure: Option<Measure>,
}

/// What speaks for each convention when the field's own values do not.
#[derive(Default)]
pub struct Hints {
    pub language: Option<Convention>,
    pub currency: Option<(Convention, &'static str)>,
    /// The one to take with no evidence at all.
    pub default: Option<Convention>,
}

impl Context<'_> {
    /// The only valid one of two readings, or else the one that the evidence supports.
    pub(super) fn choose<T: PartialEq>(
        &self,
        [(one, first), (other, second)]: [(Convention, Result<T, String>); 2],
        hints: impl FnOnce() -> Hints,
        notes: &mut Notes,
    ) -> Result<T, String> {
        match (first, second) {
            (Ok(first), Ok(second)) if first != second => {
                notes.is_ambiguous = true;
                let (chosen, reason) = self.settle([one, other], &hints())?;
                notes.chosen = Some(chosen);
                notes.reason = Some(format!("with {chosen}, {reason}"));
                Ok(if chosen == one { first } else { second })
            }
            (first, second) => {
                notes.shows =
                    (first.is_ok() != second.is_ok()).then_some(if first.is_ok() { one } else { other });
                second.or(first)
            }
        }
    }

    fn settle(&self, both: [Convention; 2], hints: &Hints) -> Result<(Convention, String), String> {
        let shown = |clues: Option<&Clues>, whose: &str| {
            let example =
                |it: Convention| Some((it, format!("{whose} {}", quote(clues?.0[it as usize].as_ref()?))));
            both.into_iter().filter_map(example).collect_vec()
        };
        let mut witnesses = shown(self.field, "the field's value");
        if witnesses.is_empty() {
            let language = hints.language.zip(self.language);
            witnesses.extend(language.map(|(it, locale)| (it, format!("the page's language `{locale}`"))));
            witnesses.extend(hints.currency.map(|(it, sign)| (it, format!("the currency {sign}"))));
            // Programs write a decimal point in any language, so one in another field proves little.
            match &shown(self.page, "another field's value")[..] {
                [(Convention::DecimalPoint, _)] => {}
                [_, _] if !witnesses.is_empty() => {}
                others => witnesses.extend_from_slice(others),
            }
        }
        let (what, keys) = match both[0] {
            Convention::DecimalPoint => ("its separator", "`locale`, such as en or de"),
            _ => ("the order of day and month", "`format`, or a `locale` such as en-GB or en-US"),
        };
        match (witnesses.iter().map(|(it, _)| *it).all_equal_value(), hints.default) {
            (Ok(agreed), _) => {
                Ok((agreed, format!("by {}", witnesses.iter().map(|(_, it)| it).join(" and "))))
            }
            (_, Some(default)) if witnesses.is_empty() => {
                Ok((default, "as nothing on the page speaks against it".into()))
            }
            _ if witnesses.is_empty() => Err(format!("{what} is ambiguous; set {keys}")),
            _ => {
                let said =
                    witnesses.iter().map(|(it, witness)| format!("{witness} suggests {it}")).join(", and ");
                Err(format!("{what} is ambiguous: {said}; set {keys}"))
            }
        }
    }
}
