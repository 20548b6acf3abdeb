//! Finds a unit by its spelling, and converts between units. Units are known by their UCUM codes.

use std::borrow::Cow;
use std::sync::LazyLock;

use octofhir_ucum::Case;
use rustc_hash::FxHashMap;

use crate::base::value::Locale;
use crate::base::value::big_decimal::BigDecimal;
use crate::base::value::text::{is_letter, is_listed, split_while, strip_word};

/// Each code with its spellings, without points, and with `_` for a space. One letter counts only in its own case.
#[rustfmt::skip]
const SPELLINGS: [&str; 72] = [
    "mg mg milligram milligrams мг", "g g gr gram grams gramm gramme grammes gramos grammi г гр",
    "kg kg kgs kilo kilos kilogram kilograms kilogramm кг ㎏", "t t tonne tonnes tonnen т",
    "[oz_av] oz ounce ounces", "[lb_av] lb lbs pound pounds", "[stone_av] stone stones",
    "mm mm millimetre millimetres millimeter millimeters мм", "cm cm centimetre centimetres centimeter centimeters см",
    "m m metre metres meter meters mètre mètres metro metros metri м",
    "km km kms kilometre kilometres kilometer kilometers км", "[in_i] in inch inches zoll \" ″", "[ft_i] ft foot feet ' ′",
    "[yd_i] yd yds yard yards", "[mi_i] mi mile miles", "[nmi_i] nmi nautical_miles",
    "cm2 cm² cm2", "m2 m² m2 sqm sq_m qm mq square_metres square_meters м² м2 кв_м ㎡", "km2 km² km2 sq_km", "har ha hectare hectares",
    "[sft_i] ft² ft2 sqft sq_ft square_feet", "[mi_i]2 mi² sq_mi square_miles", "4840.[yd_i]2 acre acres",
    "mL ml millilitre millilitres milliliter milliliters мл", "cL cl", "dL dl", "L l L litre litres liter liters litro litros л",
    "cm3 cm³ cm3 cc ccm", "m3 m³ m3", "[foz_us] fl_oz floz", "[pt_us] pint pints", "[qt_us] qt quart quarts", "[gal_us] gal gallon gallons",
    "[cup_us] cup cups", "[tbs_us] tbsp tablespoon tablespoons", "[tsp_us] tsp teaspoon teaspoons",
    "s s sec secs second seconds sek", "min min mins minute minutes minuten minutos мин", "h h hr hrs hour hours std stunden heures horas",
    "d day days tag tage jour jours", "wk wk wks week weeks woche wochen", "mo mo month months monat monate mois", "a yr yrs year years jahr jahre",
    "km/h kph kmh", "[mi_i]/h mph", "[kn_i] knot knots", "Cel °C °c º_c ºc °_c ℃ degrees_c celsius", "[degF] °F °f ºf °_f ℉ degrees_f fahrenheit",
    "deg ° º deg degree degrees", "% % percent per_cent", "[ppth] ‰", "By byte bytes", "kBy kb", "MBy mb", "GBy gb", "TBy tb",
    "KiBy kib", "MiBy mib", "GiBy gib", "Mbit/s mbps", "Gbit/s gbps", "W W watt watts", "kW kw", "[HP] hp bhp", "W.h wh", "kW.h kwh",
    "MW.h MWh", "mA.h mah", "V V volt volts", "kcal kcal calories", "[psi] psi", "mm[Hg] mmhg",
];
/// These are also read with the prefixes below, as UCUM spells them.
const METRIC: &str = "m g L l s W V A Hz Pa J N bar mol bit";
const PREFIXES: &str = "G M k h d c m u n";
/// A converted number is rounded to this many digits, which leaves out the error of floating point.
pub const DIGITS: usize = 14;

static CODES: LazyLock<FxHashMap<String, &str>> = LazyLock::new(|| {
    let rows = SPELLINGS.iter().filter_map(|row| row.split_once(' '));
    rows.flat_map(|(code, all)| all.split(' ').map(move |it| (it.replace('_', " "), code))).collect()
});

/// The code of the unit that starts the text, such as `kg` or `km per hour`, and what follows it.
pub fn strip(text: &str) -> Option<(Cow<'static, str>, &str)> {
    let (code, rest) = strip_simple(text)?;
    Some(match strip_per(rest).and_then(strip_simple) {
        Some((below, rest)) => (format!("{code}/{below}").into(), rest),
        None => (code, rest),
    })
}

/// What follows a leading `/` or `per`.
pub fn strip_per(text: &str) -> Option<&str> {
    let text = text.trim_start();
    let worded = || ["per", "pro", "par", "por"].into_iter().find_map(|per| strip_word(text, per));
    text.strip_prefix('/').or_else(worded).map(str::trim_start)
}

fn strip_simple(text: &str) -> Option<(Cow<'static, str>, &str)> {
    let word = |text| split_while(text, |c| is_letter(c) || "°²³%‰\"'′″℃℉㎏㎡".contains(c));
    let (first, rest) = Some(word(text)).filter(|(first, _)| !first.is_empty())?;
    let known = |spelling: &str| {
        let lower = || CODES.get(&spelling.to_lowercase()).filter(|_| spelling.len() > 1);
        CODES.get(spelling).or_else(lower).map(|&code| Cow::Borrowed(code))
    };
    let (second, after) = word(rest.trim_start_matches(['.', ' ']));
    let powered = rest.strip_prefix(['2', '3']).filter(|after| !after.starts_with(char::is_numeric));
    let metric = || {
        let code = first.replace(['µ', 'μ'], "u");
        let (prefix, atom) = octofhir_ucum::lookup_unit(&code, Case::Sensitive)?;
        let is_common =
            is_listed(METRIC, atom.code) && prefix.is_none_or(|it| is_listed(PREFIXES, it.symbol));
        (is_common && first.len() > 1).then_some(code.into())
    };
    // As in `3 in stock`.
    let is_word = first == "in" && !second.is_empty();
    let (code, rest) = (known(&format!("{first} {second}")).zip(Some(after)))
        .or_else(|| powered.and_then(|after| known(&text[..text.len() - after.len()]).zip(Some(after))))
        .or_else(|| known(first).or_else(metric).zip(Some(rest)))
        .filter(|_| !is_word)?;
    Some((code, rest.strip_prefix('.').unwrap_or(rest)))
}

/// How a message spells a code.
pub fn name(code: &str) -> &str {
    let row = SPELLINGS.iter().find_map(|row| row.strip_prefix(code)?.strip_prefix(' '));
    row.and_then(|spellings| spellings.split(' ').next()).filter(|it| !it.contains('_')).unwrap_or(code)
}

/// The sum of some amounts, such as 5 feet and 6 inches, in another unit.
pub fn convert(amounts: &[(BigDecimal, Cow<str>)], to: &str, locale: &Locale) -> Result<BigDecimal, String> {
    if let [(amount, from)] = amounts
        && from == to
    {
        return Ok(amount.clone());
    }
    let mut sum = 0.0;
    for (amount, from) in amounts {
        let local = match locale.region() {
            _ if !from.contains("_us]") => from.to_string(),
            Some("US") => from.to_string(),
            Some("GB") if !from.contains("[t") && !from.contains("[cup") => from.replace("_us]", "_br]"),
            _ => {
                return Err(format!(
                    "a {} differs from country to country; set `locale: en-US` if it is the American one",
                    name(from)
                ));
            }
        };
        let converted =
            amount.to_string().parse().ok().and_then(|it| octofhir_ucum::convert(it, &local, to).ok());
        sum += converted.ok_or_else(|| format!("{} cannot be converted to {}", name(from), name(to)))?;
    }
    BigDecimal::parse(&format!("{sum:.0$e}", DIGITS - 1))
        .ok_or_else(|| "it is too large to convert".to_owned())
}
