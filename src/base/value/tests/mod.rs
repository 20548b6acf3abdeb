//! Runs the example tables in the manual and in `cases/`, and tests edge cases of the interface.

mod literals;
mod properties;

use jiff::tz::TimeZone;

use super::{Context, Datatype, Locale, Notes, Reader};

fn reader(datatype: Datatype, tag: &str, format: Option<&str>) -> Reader {
    Reader::new(datatype, Some(&Locale::new(tag).unwrap()), format).unwrap()
}

/// Runs each row of each Markdown table. A refusal's cause must hold the words after `refused:`.
fn run_tables(markdown: &str) {
    let mut header = Vec::new();
    let (mut rows, mut failures) = (0, Vec::new());
    for line in markdown.lines().filter(|line| line.starts_with("| `") || line.starts_with("| text ")) {
        let cells: Vec<&str> = line.split('|').map(str::trim).collect();
        if cells[1] == "text" {
            header = cells;
            continue;
        }
        let cell = |name| {
            let cell = cells[header.iter().position(|title| *title == name)?];
            Some(cell.trim_matches('`')).filter(|cell| !cell.is_empty())
        };
        let datatype = Datatype::from_name(cell("type").unwrap()).unwrap_or(Datatype::String);
        let [locale, language] =
            ["locale", "page"].map(|name| cell(name).map(|tag| Locale::new(tag).unwrap()));
        let reader = Reader::new(datatype, locale.as_ref(), cell("format")).unwrap();
        let reader = reader.in_timezone(cell("timezone").map(|name| TimeZone::get(name).unwrap()));
        let reader = if cell("type") == Some("currency") { reader.for_currency() } else { reader };
        let reader = cell("unit").map_or(reader.clone(), |unit| reader.in_unit(unit).unwrap());
        let fetched = "2031-03-09T12:00:00Z".parse().ok();
        let context = Context { language: language.as_ref(), fetched, ..Context::default() };
        let expected = cell("result").unwrap();
        let read = reader.read_in(cell("text").unwrap(), &context, &mut Notes::default());
        let is_right = match (&read, expected.strip_prefix("refused")) {
            (Ok(form), None) => {
                form == expected && reader.read_exact(form) == read && literals::is_stored_as(form, datatype)
            }
            (Err(cause), Some(words)) => cause.contains(words.trim_start_matches([':', ' '])),
            _ => false,
        };
        rows += 1;
        if !is_right {
            failures.push(format!("{line} gave {read:?}"));
        }
    }
    assert!(rows > 0 && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn examples_in_the_manual() {
    run_tables(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/values.md")));
}

#[test]
fn numbers() {
    run_tables(include_str!("cases/numbers.md"));
}

#[test]
fn dates_and_times() {
    run_tables(include_str!("cases/dates.md"));
}

#[test]
fn durations_booleans_and_strings() {
    run_tables(include_str!("cases/others.md"));
}

#[test]
fn machine_forms_ignore_the_locale() {
    for (datatype, text, expected) in [
        (Datatype::Integer, "1e3", Some("1000")),
        (Datatype::Integer, "4.0", Some("4")),
        (Datatype::Integer, "4.5", None),
        (Datatype::Integer, "1,000", None),
        (Datatype::Integer, "1e999999999", None),
        (Datatype::Decimal, "2.125", Some("2.125")),
        (Datatype::Decimal, "-1.5E-3", Some("-0.0015")),
        (Datatype::Decimal, "NaN", None),
        (Datatype::Double, "0.10000000000000001", Some("0.1")),
        (Datatype::Double, "-0.0", Some("-0")),
        (Datatype::Double, "-INF", Some("-INF")),
        (Datatype::Double, "infinity", None),
        (Datatype::Double, "1e400", None),
        (Datatype::Double, "1e-400", None),
        (Datatype::Double, "1e9999", None),
        (Datatype::Boolean, "1", Some("true")),
        (Datatype::GYear, "1987", Some("1987")),
        (Datatype::Date, "2031-03-09T10:00:00Z", Some("2031-03-09")),
        (Datatype::Date, "03.04.2031", None),
    ] {
        let read = reader(datatype, "de", None).read_exact(text);
        assert_eq!(read.as_deref().ok(), expected, "{text} as {datatype}");
    }
    let unix = reader(Datatype::DateTime, "de", Some("%s"));
    assert_eq!(unix.read_exact("86400").unwrap(), "1970-01-02T00:00:00Z");
}

#[test]
fn a_format_that_gives_no_value_is_refused_at_once() {
    for (datatype, format, cause) in [
        (Datatype::Date, "%m/%Y", "no day"),
        (Datatype::Date, "dd/MM/yyyy", "no year"),
        (Datatype::Date, "%Y-%m-%d%", "cannot be read"),
        (Datatype::Date, "%Y-%m-%K", "cannot be read"),
        (Datatype::DateTime, "%F", "no time of day"),
        (Datatype::Time, "%I:%M", "no %p"),
        (Datatype::Time, "%H:%M %Z", "use %z"),
        (Datatype::Duration, "%Y", "one of"),
        (Datatype::Integer, "%d", "is for dates"),
    ] {
        let error = Reader::new(datatype, None, Some(format)).unwrap_err();
        assert!(error.contains(cause), "{format}: {error}");
    }
}

#[test]
fn an_unknown_language_is_an_error() {
    for tag in ["", "xx", "und", "german", "zz-DE", "de DE"] {
        assert!(Locale::new(tag).is_err(), "{tag}");
    }
    for tag in ["de", "pt_BR", "EN-gb", "zh-Hant-TW", "nb", "no", "sr-Latn"] {
        assert!(Locale::new(tag).is_ok(), "{tag}");
    }
}

#[test]
fn names_and_iris_find_their_datatype() {
    for datatype in Datatype::all() {
        assert_eq!(Datatype::from_iri(datatype.iri()), Some(datatype));
        assert!(datatype.name().eq_ignore_ascii_case(&format!("{datatype:?}")));
    }
}

#[test]
fn long_text_is_refused_unless_it_is_a_string() {
    let text = "1 ".repeat(1000);
    assert!(reader(Datatype::Date, "en", None).read(&text).unwrap_err().contains("bytes long"));
    assert_eq!(reader(Datatype::String, "en", None).read(&text), Ok(text));
}
