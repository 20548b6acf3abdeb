//! What a page shows about where a number ends, and its tidied text does not.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::Regex;
use rustc_hash::FxHashSet;

use crate::base::html::{self, Node, Selector};

/// Digits that a no-break or thin space holds together.
static BOUND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9]+(?:[\u{a0}\u{2009}\u{202f}][0-9]{3,})+").expect("a valid regex"));

/// Digits, with the marks that stand between them.
static FIGURE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[0-9]+(?:[ .,'][0-9]+)*").expect("a valid regex"));

/// The figures of a text that are not what they seem.
#[derive(Clone, Debug, Default)]
pub struct Digits(Option<Arc<Figures>>);

#[derive(Debug)]
struct Figures {
    /// These look like one number, but lie in several elements.
    pieced: FxHashSet<String>,
    /// These have spaces, but are one number in any locale.
    bound: FxHashSet<String>,
}

impl Digits {
    /// The visible text of some nodes, and what they show about it.
    pub(super) fn of_markup(nodes: &[Node], without: Option<&Selector>) -> (String, Self) {
        let (text, pieced) = html::text_and_pieced_figures(nodes, without);
        let is_spaced = |three: &[u8]| matches!(three, [b'0'..=b'9', b' ', b'0'..=b'9']);
        let mut bound = Vec::new();
        if text.as_bytes().windows(3).any(is_spaced) {
            bound = bound_figures(&nodes.iter().copied().map(html::raw_text).collect::<String>());
        }
        (text, Self::new(pieced, bound))
    }

    /// What a text shows before it is tidied.
    pub(super) fn of_text(raw: &str) -> Self {
        Self::new(Vec::new(), bound_figures(raw))
    }

    fn new(pieced: Vec<String>, bound: Vec<String>) -> Self {
        let has_any = !pieced.is_empty() || !bound.is_empty();
        Self(has_any.then(|| {
            Arc::new(Figures { pieced: pieced.into_iter().collect(), bound: bound.into_iter().collect() })
        }))
    }

    /// What the steps have left of the text, made ready to be read as one number.
    pub(super) fn number<'t>(&self, text: &'t str) -> Result<Cow<'t, str>, String> {
        let Some(figures) = &self.0 else { return Ok(text.into()) };
        let Some(figure) = FIGURE.find(text).map(|found| found.as_str()) else { return Ok(text.into()) };
        let runs = || figure.split([' ', '.', ',', '\'']);
        let pairs = runs().tuple_windows().map(|(left, right)| format!("{left} {right}"));
        if let Some(pieced) = runs().map(String::from).chain(pairs).find(|part| figures.pieced.contains(part))
        {
            return Err(format!(
                "`{pieced:.40}` is pieced together from several elements, and may be two numbers; \
                 `css` or `without` can pick one"
            ));
        }
        // An apostrophe groups digits in every locale.
        let bound = figure.split(['.', ',']).next().filter(|&whole| figures.bound.contains(whole));
        Ok(bound.map_or(text.into(), |whole| text.replacen(whole, &whole.replace(' ', "'"), 1).into()))
    }
}

fn bound_figures(raw: &str) -> Vec<String> {
    if raw.is_ascii() {
        return Vec::new();
    }
    BOUND.find_iter(raw).map(|found| html::tidy(found.as_str())).collect()
}
