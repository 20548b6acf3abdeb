//! Records where numbers start and end. Tidied text loses this: `<b>12</b><b>99</b>` may be two numbers,
//! and `1 299` with a no-break space is one.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::Regex;
use rustc_hash::FxHashSet;

use crate::base::html::{self, Node, Selector};

/// Digits that a no-break or thin space holds together.
static SPACE_GROUPED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9]+(?:[\u{a0}\u{2009}\u{202f}][0-9]{3,})+").expect("a valid regex"));

/// Digits, with the separators between them.
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[0-9]+(?:[ .,'][0-9]+)*").expect("a valid regex"));

/// The numbers of a text whose boundaries the tidied text does not show.
#[derive(Clone, Debug, Default)]
pub struct DigitGroups(Option<Arc<Numbers>>);

#[derive(Debug)]
struct Numbers {
    /// These look like one number, but lie in several elements.
    split: FxHashSet<String>,
    /// These have spaces, but are one number in any locale.
    grouped: FxHashSet<String>,
}

impl DigitGroups {
    /// The visible text of some nodes, and its digit groups.
    pub(super) fn of_markup(nodes: &[Node], without: Option<&Selector>) -> (String, Self) {
        let (text, split) = html::text_and_joined_numbers(nodes, without);
        let is_spaced = |three: &[u8]| matches!(three, [b'0'..=b'9', b' ', b'0'..=b'9']);
        let has_space = text.as_bytes().windows(3).any(is_spaced);
        let raw: Option<String> = has_space.then(|| nodes.iter().copied().map(html::raw_text).collect());
        (text, Self::new(split, raw.as_deref().unwrap_or_default()))
    }

    /// The digit groups of a text that is not yet tidied.
    pub(super) fn of_text(raw: &str) -> Self {
        Self::new(Vec::new(), raw)
    }

    fn new(split: Vec<String>, raw: &str) -> Self {
        let spaced = (!raw.is_ascii()).then(|| SPACE_GROUPED.find_iter(raw)).into_iter().flatten();
        let grouped: FxHashSet<String> = spaced.map(|found| html::tidy(found.as_str())).collect();
        let has_any = !split.is_empty() || !grouped.is_empty();
        Self(has_any.then(|| Arc::new(Numbers { split: split.into_iter().collect(), grouped })))
    }

    /// Prepares `text`, the result of the steps, to be parsed as one number.
    pub(super) fn number<'t>(&self, text: &'t str) -> Result<Cow<'t, str>, String> {
        let Some(numbers) = &self.0 else { return Ok(text.into()) };
        let Some(number) = NUMBER.find(text).map(|found| found.as_str()) else { return Ok(text.into()) };
        let runs = || number.split([' ', '.', ',', '\'']);
        let pairs = runs().tuple_windows().map(|(left, right)| format!("{left} {right}"));
        if let Some(split) = runs().map(String::from).chain(pairs).find(|part| numbers.split.contains(part)) {
            return Err(format!(
                "`{split:.40}` is split across several elements, and may be two numbers; \
                 select one with `css` or `without`"
            ));
        }
        // An apostrophe groups digits in every locale.
        let grouped = number.split(['.', ',']).next().filter(|&whole| numbers.grouped.contains(whole));
        Ok(grouped.map_or(text.into(), |whole| text.replacen(whole, &whole.replace(' ', "'"), 1).into()))
    }
}
