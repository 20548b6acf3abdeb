//! Fuzzes numbers. The input is a locale and a text.
//! No digit or sign may be lost, the numeric types must agree, and ICU4X's formatting must parse back.

#![no_main]

use icu_decimal::DecimalFormatter;
use ontoscrape::internal::value::{Datatype, Locale, folded};
use ontoscrape_fuzz::fields;
use ontoscrape_fuzz::reading::{locale, read, read_exact};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [tag, text] = fields(input);
    check_machine_form(text);

    let locale = locale(tag);
    let [decimal, integer, byte, double, float] =
        [Datatype::Decimal, Datatype::Integer, Datatype::UnsignedByte, Datatype::Double, Datatype::Float]
            .map(|datatype| read(text, datatype, locale, None));
    let may_be_thousands = integer.is_none() && [".000", ",000"].iter().any(|it| folded(text).contains(it));
    assert!(may_be_thousands || integer == decimal.clone().filter(|form| !form.contains('.')));
    assert_eq!(byte, integer.filter(|form| form.parse::<u8>().is_ok()));
    let Some(decimal) = decimal else { return };
    assert!(double.is_none_or(|form| form.parse::<f64>() == decimal.parse()));
    assert!(float.is_none_or(|form| form.parse::<f32>() == decimal.parse()));
    check_digits(&folded(text), &decimal);
    check_written(&decimal, locale);
});

fn check_machine_form(text: &str) {
    let decimal = read_exact(text, Datatype::Decimal);
    if let (Ok(theirs), true) = (text.parse::<oxsdatatypes::Decimal>(), text.contains(char::is_numeric)) {
        assert_eq!(decimal, Some(theirs.to_string()));
    }
    if let Some(form) = read_exact(text, Datatype::Double) {
        assert_eq!(form.parse().map(f64::to_bits), text.trim().parse().map(f64::to_bits));
    }
}

fn check_digits(text: &str, form: &str) {
    let before_figure = text.split(|c: char| c.is_ascii_digit()).next().unwrap();
    assert_eq!(form.starts_with('-'), before_figure.contains('-') && form != "0");
    if text.contains(['e', '/', '\u{2044}']) {
        return;
    }
    let [written, kept] = [text, form].map(|text| text.replace(|c: char| !c.is_ascii_digit(), ""));
    let left_over = written.trim_start_matches('0').strip_prefix(kept.trim_matches('0'));
    // The power of a unit, as in `m2`, is not part of the number.
    assert!(
        left_over.is_some_and(|digits| digits.trim_start_matches('0').trim_matches(['2', '3']).is_empty())
    );
}

fn check_written(form: &str, locale: &Locale) {
    const MOST_DIGITS: usize = 200;
    if form.len() <= MOST_DIGITS {
        let id: icu_locale_core::Locale = locale.to_string().parse().unwrap();
        let formatter = DecimalFormatter::try_new(id.into(), Default::default()).unwrap();
        let written = formatter.format(&form.parse().unwrap()).to_string();
        assert_eq!(read(&written, Datatype::Decimal, locale, None).as_deref(), Some(form), "{written}");
    }
}
