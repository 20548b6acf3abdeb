//! Reads durations, such as `PT1H30M`, `1 hr 30 mins` and `1:30:00`.

use oxsdatatypes::{DayTimeDuration, Decimal, Duration, Integer, YearMonthDuration};

use super::context::Hints;
use super::number::{Numeral, Separators};
use super::text::{folded, is_digit, is_digits, is_letter, is_listed, split_digits, split_while};
use super::{Context, Convention, Datatype, Notes, Reader, lexical};

/// From the shortest to the longest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Unit {
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Year,
}

/// The names of each unit, without accents. ICU4X's stable crates do not carry these.
const NAMES: [(Unit, &str); 7] = [
    (
        Unit::Second,
        "s sec secs second seconds sek sekunde sekunden seconde secondes seconden \
         secondo secondi seg segundo segundos сек 秒 초",
    ),
    (
        Unit::Minute,
        "m min mins mn minute minutes minuten minuut minuto minutos minuti мин \
         минута минуты минут 分 分钟 分鐘 분",
    ),
    (
        Unit::Hour,
        "h hr hrs hour hours std stunde stunden heure heures hora horas ora ore uur \
         ч час часа часов 時間 小时 小時 시간",
    ),
    (Unit::Day, "d day days tag tage jour jours dia dias giorno giorni dag dagen день дня днеи 天 日間"),
    (
        Unit::Week,
        "w wk wks week weeks woche wochen semaine semaines semana semanas settimana \
         settimane weken 週間",
    ),
    (Unit::Month, "mo mos month months monat monate mois mes meses mese mesi maand maanden"),
    (Unit::Year, "y yr yrs year years jahr jahre an ans ano anos anno anni jaar"),
];
const CONJUNCTIONS: [&str; 6] = ["and ", "und ", "et ", "y ", "e ", "en "];

const TOO_LONG: &str = "the duration is too long";
const UNREADABLE: &str = "it is not a duration such as `1 h 30 min`, `1:30:00` or `PT1H30M`";
const UNKNOWN_FORMAT: &str = "a duration's `format` is one of %H:%M:%S, %H:%M, %M:%S, %d, %H, %M and %S";

type Parts = Vec<(Numeral, Unit)>;
/// Parses the numeral that starts a text.
type Scan<'s> = &'s mut dyn FnMut(&str) -> Option<(Numeral, &str)>;

/// The units of a duration that is written without them, such as `1:30`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout(&'static [Unit]);

impl Layout {
    const CLOCK: Self = Self(&[Unit::Hour, Unit::Minute, Unit::Second]);
    const MINUTES: Self = Self(&[Unit::Minute, Unit::Second]);

    pub fn new(format: &str) -> Result<Self, String> {
        Ok(match format {
            "%H:%M:%S" | "%T" => Self::CLOCK,
            "%H:%M" | "%R" => Self(&[Unit::Hour, Unit::Minute]),
            "%M:%S" => Self::MINUTES,
            "%d" => Self(&[Unit::Day]),
            "%H" => Self(&[Unit::Hour]),
            "%M" => Self(&[Unit::Minute]),
            "%S" => Self(&[Unit::Second]),
            _ => return Err(UNKNOWN_FORMAT.into()),
        })
    }

    fn parts(self, text: &str, scan: Scan) -> Option<Parts> {
        let fields: Vec<&str> = text.split(':').collect();
        let (_, leading) = fields.split_last()?;
        if fields.len() != self.0.len()
            || !leading.iter().all(|field| is_digits(field))
            || !fields[1..].iter().all(|field| is_00_to_59(split_digits(field).0))
        {
            return None;
        }
        let parts = fields.iter().zip(self.0).map(|(field, &unit)| match scan(field) {
            Some((numeral, "")) => Some((numeral, unit)),
            _ => None,
        });
        parts.collect()
    }
}

pub(super) fn read(
    text: &str,
    layout: Option<Layout>,
    reader: &Reader,
    context: &Context,
    notes: &mut Notes,
) -> Result<String, String> {
    let datatype = reader.datatype;
    let hints = |_: &str, _| Hints { default: Some(Convention::DecimalPoint), ..Hints::default() };
    let scan: Scan = &mut |text| Numeral::read(text, reader, context, notes, hints).ok();
    if let Ok(form) = lexical::canonical(datatype, text) {
        return Ok(form);
    }
    let text = folded(text);
    let unsigned = text.strip_prefix('-').unwrap_or(&text);
    let mut layouts = layout.into_iter().chain([Layout::CLOCK]);
    let by_layout = layouts.find_map(|it| it.parts(unsigned, scan)).or_else(|| stopwatch_parts(unsigned));
    let parts = match (by_layout, unsigned.strip_prefix('p')) {
        (Some(parts), _) => parts,
        (None, Some(fields)) => iso_parts(fields).ok_or(UNREADABLE)?,
        (None, None) if unsigned.matches(':').count() == 1 => {
            return Err(
                "it may be hours and minutes, or minutes and seconds; set `format` to %H:%M or %M:%S".into(),
            );
        }
        (None, None) => worded_parts(unsigned, datatype, scan)?,
    };
    if parts.is_empty() || !parts.is_sorted_by(|longer, shorter| longer.1 > shorter.1) {
        return Err(UNREADABLE.into());
    }
    total(&parts, text.starts_with('-'), datatype)
}

/// Reads `1:02.35`. Only seconds can have a fraction, and either `.` or `,` may come before it.
fn stopwatch_parts(text: &str) -> Option<Parts> {
    let text = text.contains(['.', ',']).then(|| text.replace(',', "."))?;
    [Layout::MINUTES, Layout::CLOCK]
        .iter()
        .find_map(|layout| layout.parts(&text, &mut |it| Numeral::scan(it, &Separators::POINT)))
}

/// What follows ISO 8601's `P`. Unlike XSD's form, it may have weeks, and a fraction anywhere.
fn iso_parts(fields: &str) -> Option<Parts> {
    let (date, time) = fields.split_once('t').unwrap_or((fields, ""));
    let mut parts = Vec::new();
    let date_units = [("y", Unit::Year), ("m", Unit::Month), ("w", Unit::Week), ("d", Unit::Day)];
    let time_units = [("h", Unit::Hour), ("m", Unit::Minute), ("s", Unit::Second)];
    for (fields, units) in [(date, &date_units[..]), (time, &time_units[..])] {
        for field in fields.split_inclusive(|c: char| c.is_ascii_alphabetic()) {
            let field = field.replace(',', ".");
            let (numeral, letter) = Numeral::scan(&field, &Separators::POINT)?;
            parts.push((numeral, units.iter().find(|(known, _)| *known == letter)?.1));
        }
    }
    Some(parts)
}

fn worded_parts(mut text: &str, datatype: Datatype, scan: Scan) -> Result<Parts, String> {
    let mut parts = Parts::new();
    let mut has_bare_m = false;
    while !text.is_empty() {
        let (numeral, rest) = scan(text).ok_or(UNREADABLE)?;
        let (name, rest) = split_while(rest.trim_start(), is_letter);
        let unit = match (name, parts.last()) {
            // As in `1h30`.
            ("", Some((_, Unit::Hour))) if is_00_to_59(text) => Unit::Minute,
            ("", None) if rest.is_empty() => {
                return Err("it has no unit; `format` can give one, such as %M".into());
            }
            _ => unit_named(name).ok_or(UNREADABLE)?,
        };
        has_bare_m |= name == "m";
        parts.push((numeral, unit));
        let rest = rest.strip_prefix('.').filter(|rest| !rest.starts_with(is_digit)).unwrap_or(rest);
        let rest = rest.trim_start_matches([',', ' ']);
        text = CONJUNCTIONS.iter().find_map(|word| rest.strip_prefix(word)).unwrap_or(rest);
    }
    let m_is_minutes = datatype == Datatype::DayTimeDuration
        || parts.iter().any(|(_, unit)| matches!(unit, Unit::Second | Unit::Hour | Unit::Day));
    if has_bare_m && !m_is_minutes {
        return Err("`m` may be minutes or months; `type: dayTimeDuration` makes it minutes".into());
    }
    Ok(parts)
}

fn is_00_to_59(text: &str) -> bool {
    text.len() == 2 && is_digits(text) && text < "60"
}

fn unit_named(name: &str) -> Option<Unit> {
    NAMES.iter().find(|(_, names)| is_listed(names, name)).map(|&(unit, _)| unit)
}

fn total(parts: &Parts, negative: bool, datatype: Datatype) -> Result<String, String> {
    let (mut months, mut seconds) = (Decimal::default(), Decimal::default());
    for (numeral, unit) in parts {
        let (sum, size) = match unit {
            Unit::Second => (&mut seconds, 1),
            Unit::Minute => (&mut seconds, 60),
            Unit::Hour => (&mut seconds, 3600),
            Unit::Day => (&mut seconds, 86_400),
            Unit::Week => (&mut seconds, 604_800),
            Unit::Month => (&mut months, 1),
            Unit::Year => (&mut months, 12),
        };
        if numeral.is_repeating {
            return Err("its fraction has no exact decimal form".into());
        }
        let count: Decimal = numeral.value.to_string().parse().map_err(|_| TOO_LONG)?;
        let amount = count.checked_mul(if negative { -size } else { size });
        *sum = amount.and_then(|amount| sum.checked_add(amount)).ok_or(TOO_LONG)?;
    }
    let whole_months = Integer::try_from(months).map_err(|_| TOO_LONG)?;
    if Decimal::from(whole_months) != months {
        return Err("a fraction of a month has no fixed length".into());
    }
    let (months, zero) = (i64::from(whole_months), Decimal::default());
    match datatype {
        Datatype::DayTimeDuration if months == 0 => Ok(DayTimeDuration::new(seconds).to_string()),
        Datatype::YearMonthDuration if seconds == zero => Ok(YearMonthDuration::new(months).to_string()),
        Datatype::Duration => Ok(Duration::new(months, seconds).map_err(|_| UNREADABLE)?.to_string()),
        _ => Err(format!("it has a unit that an {datatype} cannot hold")),
    }
}
