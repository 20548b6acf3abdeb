//! The fields of a date and time that were found in a text, and their conversion to an XSD value.

use jiff::civil::Date;
use jiff::tz::Offset;

use crate::base::value::{Datatype, lexical};

/// Stands in for a missing year, so that 29 February exists.
const LEAP_YEAR: i16 = 2000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DateParts {
    pub year: Option<i16>,
    pub month: Option<i8>,
    pub day: Option<i8>,
    /// From 1, for Monday.
    pub weekday: Option<i8>,
    pub clock: Option<TimeOfDay>,
    /// Whether the day and the month are two numbers that may have to be swapped.
    pub is_unordered: bool,
    pub has_month_name: bool,
    pub is_relative: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TimeOfDay {
    pub hour: i8,
    pub minute: i8,
    pub second: i8,
    /// The digits after the seconds' point.
    pub fraction: String,
    pub zone: Zone,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Zone {
    #[default]
    Unstated,
    /// In minutes east of Greenwich.
    Offset(i32),
    /// An abbreviation such as `IST`, with its offset if it has only one meaning.
    Named(String, Option<i32>),
}

impl DateParts {
    pub fn date(&self) -> Option<Date> {
        Date::new(self.year?, self.month?, self.day?).ok()
    }

    /// The canonical form in the datatype. Extra fields are dropped, and a missing field is an error.
    pub fn write(&self, datatype: Datatype) -> Result<String, String> {
        self.check()?;
        let missing = |part: &str| format!("it has no {part}, which an {datatype} needs");
        let year = || match self.year {
            Some(year) => Ok(format!("{}{:04}", if year < 0 { "-" } else { "" }, year.unsigned_abs())),
            None => Err(missing("year")),
        };
        let month = || self.month.ok_or_else(|| missing("month"));
        let day = || self.day.ok_or_else(|| missing("day"));
        let date = || Ok::<_, String>(format!("{}-{:02}-{:02}", year()?, month()?, day()?));
        let time = || self.clock.as_ref().ok_or_else(|| missing("time of day"))?.write();
        let form = match datatype {
            Datatype::Date => date()?,
            Datatype::Time => time()?,
            Datatype::GYear => year()?,
            Datatype::GYearMonth => format!("{}-{:02}", year()?, month()?),
            Datatype::GMonth => format!("--{:02}", month()?),
            Datatype::GMonthDay => format!("--{:02}-{:02}", month()?, day()?),
            Datatype::GDay => format!("---{:02}", day()?),
            _ => format!("{}T{}", date()?, time()?),
        };
        lexical::canonical(datatype, &form)
    }

    /// Refuses an impossible part, even one that the datatype would leave out.
    pub fn check(&self) -> Result<(), String> {
        let date = Date::new(self.year.unwrap_or(LEAP_YEAR), self.month.unwrap_or(1), self.day.unwrap_or(1))
            .map_err(|_| "there is no such date")?;
        let is_whole = self.year.is_some() && self.month.is_some() && self.day.is_some();
        if is_whole && self.weekday.is_some_and(|weekday| weekday != date.weekday().to_monday_one_offset()) {
            return Err(format!("its weekday is wrong: {date} is a {:?}", date.weekday()));
        }
        match self.clock {
            None
            | Some(
                TimeOfDay { hour: 0..24, minute: 0..60, second: 0..60, .. }
                | TimeOfDay { hour: 24, minute: 0, second: 0, .. },
            ) => Ok(()),
            Some(_) => Err("there is no such time of day".into()),
        }
    }
}

impl From<Offset> for Zone {
    fn from(offset: Offset) -> Self {
        // XSD has no offsets with seconds, as towns had before standard time.
        if offset.seconds() % 60 == 0 {
            Self::Offset(offset.seconds() / 60)
        } else {
            Self::Named(offset.to_string(), None)
        }
    }
}

impl TimeOfDay {
    fn write(&self) -> Result<String, String> {
        let zone = match &self.zone {
            Zone::Unstated => String::new(),
            Zone::Offset(minutes) | Zone::Named(_, Some(minutes)) => {
                let sign = if *minutes < 0 { '-' } else { '+' };
                format!("{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
            }
            Zone::Named(name, None) => {
                return Err(format!(
                    "the time zone `{name}` is ambiguous; set `timezone`, or `replace` it with an offset"
                ));
            }
        };
        let Self { hour, minute, second, fraction, .. } = self;
        Ok(format!("{hour:02}:{minute:02}:{second:02}.{fraction}0{zone}"))
    }
}
