//! Selectors that leave some elements out and keep others, for `:not()` and `without`.

use itertools::Itertools;

use super::selectors::{self, Costed, costed};
use crate::base::html::{self, Boilerplate, Node, Selector};

/// The most selectors in one list.
const PARTS: usize = 3;
/// How many unwanted elements are looked at, and how far around and into each.
const STRAYS: usize = 20;
const ANCESTORS: usize = 6;
const INNER: usize = 60;
const ADVERTS: [&str; 9] =
    ["ad", "ads", "advert", "advertisement", "promo", "promoted", "sponsor", "sponsored", "adslot"];

/// A list of selectors that match as many of `strays` as they can, and none of `kept`.
pub fn separating<'a>(strays: &[Node<'a>], kept: &[Node<'a>]) -> Option<String> {
    let mut parts: Vec<Selector> = Vec::new();
    for &stray in strays.iter().take(STRAYS) {
        if parts.len() < PARTS && !parts.iter().any(|part| part.matches(stray)) {
            let mut choices = features(stray).filter_map(|feature| Selector::parse(&feature.css).ok());
            parts.extend(choices.find(|choice| !kept.iter().any(|&node| choice.matches(node))));
        }
    }
    (!parts.is_empty()).then(|| parts.iter().map(Selector::source).join(", "))
}

/// The ways to know an element by itself, by what is around it, or by an advert's mark in it. The best come first.
fn features(node: Node) -> impl Iterator<Item = Costed> {
    let around = node.ancestors().filter(|outer| outer.value().is_element()).take(ANCESTORS).flat_map(marks);
    let around = around.map(|mark| costed(format!("{} *", mark.css), mark.cost + 0.5));
    let inner = advert_marks(node).map(|mark| costed(format!(":has({})", mark.css), mark.cost + 1.0));
    marks(node).into_iter().chain(around).chain(inner).sorted_by(|one, other| one.cost.total_cmp(&other.cost))
}

fn marks(node: Node) -> Vec<Costed> {
    let tag = selectors::tag(node);
    let is_aside = matches!(Boilerplate::of_tag(&tag), Some(Boilerplate::Menu | Boilerplate::Sidebar));
    let cost = if is_aside || matches!(&*tag, "del" | "s" | "strike" | "tfoot") { 0.5 } else { 4.0 };
    let mut marks = selectors::names(node);
    marks.push(costed(tag, cost));
    for (name, value) in node.value().as_element().into_iter().flat_map(|element| element.attrs()) {
        let style = ["line-through", "none"].into_iter().find(|word| name == "style" && value.contains(word));
        marks.extend(style.map(|word| costed(format!("[style*={word}]"), 2.0)));
        let is_flag = name == "hidden" || name.starts_with("data-");
        marks.extend(is_flag.then(|| costed(format!("[{}]", html::escaped(name)), 2.5)));
    }
    marks.iter_mut().filter(|mark| is_advert(mark)).for_each(|mark| mark.cost -= 1.0);
    marks
}

/// The names in and on an element that call it an advert.
pub fn advert_marks(node: Node) -> impl Iterator<Item = Costed> {
    node.descendants().filter(|node| node.value().is_element()).take(INNER).flat_map(marks).filter(is_advert)
}

fn is_advert(mark: &Costed) -> bool {
    !mark.css.contains("href") && selectors::words(&mark.css).iter().any(|word| ADVERTS.contains(&&**word))
}
