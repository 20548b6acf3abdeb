//! Converts a quantity to the mapping's `unit`. It may have several parts, as `5 ft 6 in` and `40°26′46″N` do.

use std::borrow::Cow;

use super::{Numeral, Separators, affix};
use crate::base::value::Locale;
use crate::base::value::big_decimal::BigDecimal;
use crate::base::value::measure::unit;
use crate::base::value::text::is_digit;

/// `after` is the text that follows the first numeral.
pub fn convert(
    first: &Numeral,
    mut is_negative: bool,
    after: &str,
    target: &str,
    locale: &Locale,
) -> Result<BigDecimal, String> {
    let (mut amounts, mut value, mut rest) = (Vec::<(_, Cow<str>)>::new(), first.value.clone(), after.trim());
    if let Some((is_south_or_west, before)) = compass(rest).filter(|_| target == "deg" && !is_negative) {
        (is_negative, rest) = (is_south_or_west, if before.is_empty() { "°" } else { before });
    }
    loop {
        let (code, after) = unit::strip(rest).ok_or("one of its numbers has no known unit")?;
        let code = match &*code {
            "[ft_i]" if target == "deg" => "'".into(),
            "[in_i]" if target == "deg" => "''".into(),
            _ => code,
        };
        // In `5 kg 11 lb`, the second part repeats the first.
        if let Some((_, larger)) = amounts.last()
            && !unit::convert(&[(value.clone(), code.clone())], larger, locale)
                .is_ok_and(|it| it.whole_digits() == 0)
        {
            return Err("it contains two quantities; a `regex` can pick one".into());
        }
        amounts.push((value, code));
        rest = after.trim_start();
        if !rest.starts_with(is_digit) {
            affix::check_words(rest, false, locale)?;
            amounts.iter_mut().for_each(|(value, _)| *value = value.clone().signed(is_negative));
            return unit::convert(&amounts, target, locale);
        }
        let next =
            Numeral::scan(rest, &Separators::POINT).or_else(|| Numeral::scan(rest, &Separators::COMMA));
        let (next, after) = next.ok_or("it contains two numbers; a `regex` can pick one")?;
        (value, rest) = (next.value, after.trim_start());
    }
}

/// Whether the text ends with south or west and not with north or east, and what comes before that.
pub fn compass(text: &str) -> Option<(bool, &str)> {
    let before = text.trim_end().strip_suffix(['N', 'E', 'S', 'W'])?;
    Some((text.trim_end().ends_with(['S', 'W']), before.trim()))
}
