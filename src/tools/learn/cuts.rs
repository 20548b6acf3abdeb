//! Generates regexes and separators that cut values out of longer text. The regexes use the delimiters that
//! all examples share on their left and right, as LR wrappers do, or the pattern of the value itself.

use std::ops::Range;

use itertools::Itertools;

use super::rule::Cut;

/// The base cost of a regex, because the text around a value varies more than markup does.
pub const REGEX: f64 = 3.0;
const SPLIT: f64 = 1.5;
pub const NUMBER: &str = r"\d+(?:[.,]\d+)*";

/// A text, and the ranges of the wanted values in it, in order.
pub struct Context<'t> {
    pub text: &'t str,
    pub values: Vec<Range<usize>>,
}

impl Context<'_> {
    /// From the start of the first value to the end of the last.
    fn span(&self) -> Range<usize> {
        self.values.first().map_or(0, |first| first.start)
            ..self.values.iter().map(|value| value.end).max().unwrap_or(0)
    }
}

/// The candidate cuts for those values, with their costs.
pub fn propose(contexts: &[Context]) -> Vec<(Cut, f64)> {
    let gaps = contexts.iter().flat_map(|context| {
        context.values.iter().tuple_windows().filter_map(|(one, next)| context.text.get(one.end..next.start))
    });
    let gap = gaps.min_by_key(|gap| gap.len()).filter(|gap| (1..8).contains(&gap.len()));
    let keeps_spaces = |gap: &str| gap.trim().is_empty() || gap.contains(char::is_alphabetic);
    let split = gap.map(|gap| if keeps_spaces(gap) { gap } else { gap.trim() });
    let base = Cut { split: split.map(str::to_owned), ..Cut::default() };
    let extra = if split.is_some() { SPLIT } else { 0.0 };
    let cuts = regexes(contexts).into_iter().unique_by(|(regex, _)| regex.clone());
    let cuts = cuts.map(|(regex, cost)| (Cut { regex: Some(regex), ..base.clone() }, REGEX + cost + extra));
    split.map(|_| (base.clone(), SPLIT)).into_iter().chain(cuts).collect()
}

fn regexes(contexts: &[Context]) -> Vec<(String, f64)> {
    let sides = contexts.iter().map(|context| {
        let before = tokens(&context.text[..context.span().start]).into_iter().rev().collect_vec();
        (before, tokens(&context.text[context.span().end..]))
    });
    let (before, after): (Vec<_>, Vec<_>) = sides.unzip();
    let (is_at_start, is_at_end) = (before.iter().all(Vec::is_empty), after.iter().all(Vec::is_empty));
    let mut starts = delimiters(&before).into_iter().map(|side| side.iter().rev().join("")).collect_vec();
    let mut ends = delimiters(&after).into_iter().map(|side| side.concat()).collect_vec();
    if before.iter().any(Vec::is_empty) {
        starts = starts.iter().map(|start| format!("^(?:.*?{start})?")).collect();
    }
    if after.iter().any(Vec::is_empty) {
        ends = ends.iter().map(|end| format!("(?:{end}|$)")).collect();
    }
    let mut regexes = Vec::new();
    let mut shapes = contexts.iter().map(|context| shape(&context.text[context.span()]));
    if let Ok(Some(shape)) = shapes.all_equal_value() {
        regexes.extend(starts.iter().map(|start| (format!("{start}({shape})"), 0.1 + risk(start))));
        // The unit may be singular, as in "1 comment".
        let singular = |end: &str| if shape == NUMBER && end.ends_with('s') { "?" } else { "" };
        regexes.extend(ends.iter().map(|end| (format!("({shape}){end}{}", singular(end)), risk(end) - 0.1)));
        regexes.push((shape.clone(), if shape == NUMBER { 0.9 } else { 0.3 }));
        regexes.extend(is_at_start.then(|| (format!("^{shape}"), 0.4)));
        regexes.extend(is_at_end.then(|| (format!("{shape}$"), 0.9)));
    }
    starts.extend(is_at_start.then(|| "^".to_owned()));
    ends.extend(is_at_end.then(|| "$".to_owned()));
    for (start, end) in starts.iter().cartesian_product(&ends).filter(|_| !(is_at_start && is_at_end)) {
        let cost = risk(start) + risk(end);
        let rest = if end == "$" { "(.+)".to_owned() } else { format!("(.+?){end}") };
        regexes.push((format!("{start}{rest}"), cost));
        // The text after a value is often missing.
        let may_end = end != "$" && !end.ends_with("|$)") && !start.ends_with(['(', '[']);
        regexes.extend(may_end.then(|| (format!("{start}(.+?)(?:{end}|$)"), cost - 0.05)));
        regexes.extend((end != "$").then(|| (format!("{start}(.+){end}"), cost + 0.3)));
        regexes.extend((!start.starts_with('^')).then(|| (format!(".*{start}{rest}"), cost + 0.4)));
    }
    regexes
}

/// A delimiter that is only a space or one symbol costs more, because it may also occur inside a value.
fn risk(delimiter: &str) -> f64 {
    match delimiter.trim().trim_start_matches('\\').chars().count() {
        _ if matches!(delimiter, "^" | "$") => 0.0,
        0 => 2.0,
        1 => 0.4,
        length => 0.01 * length as f64,
    }
}

/// The three shortest token sequences that all the non-empty sides start with.
fn delimiters(sides: &[Vec<String>]) -> Vec<&[String]> {
    let sides = sides.iter().filter(|side| !side.is_empty()).collect_vec();
    let Some(first) = sides.first() else { return Vec::new() };
    let shared =
        (0..first.len()).take_while(|&at| sides.iter().all(|side| side.get(at) == first.get(at))).count();
    let ends = (1..=shared).filter(|&end| first[end - 1] != " " || end == shared);
    ends.take(3).map(|end| &first[..end]).collect()
}

/// Splits a text into words, numbers and single symbols, each as a regex.
fn tokens(text: &str) -> Vec<String> {
    pieces(text).map(|piece| if is_number(piece) { r"\d+".to_owned() } else { escape(piece) }).collect()
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let is_same_class = |next: char| match first {
            '0'..='9' => next.is_ascii_digit(),
            _ => first.is_alphabetic() && next.is_alphabetic(),
        };
        let length = rest.find(|next| !is_same_class(next)).unwrap_or(rest.len()).max(first.len_utf8());
        let (piece, after) = rest.split_at(length);
        rest = after;
        Some(piece)
    })
}

fn is_number(piece: &str) -> bool {
    piece.starts_with(|first: char| first.is_ascii_digit())
}

/// Only what needs it is escaped, so that the regex stays easy to read.
fn escape(piece: &str) -> String {
    if matches!(piece, "-" | "#" | "&" | "~") { piece.to_owned() } else { regex::escape(piece) }
}

/// The pattern of a short value with digits, such as a price, a date or a phone number.
fn shape(value: &str) -> Option<String> {
    let pieces = pieces(value).collect_vec();
    if pieces.len() > 12 || !pieces.iter().any(|piece| is_number(piece)) {
        return None;
    }
    let mut shape = String::new();
    for (at, piece) in pieces.iter().enumerate() {
        let is_in_number = shape.ends_with(NUMBER);
        match *piece {
            "." | "," if is_in_number && pieces.get(at + 1).is_some_and(|next| is_number(next)) => {}
            _ if is_number(piece) => shape.push_str(if is_in_number { "" } else { NUMBER }),
            _ if piece.starts_with(char::is_alphabetic) => shape.push_str(r"\pL+"),
            _ => shape.push_str(&escape(piece)),
        }
    }
    Some(shape)
}
