//! Finds selectors that match unwanted elements and no wanted one, for `:not()` and `without`.

use itertools::Itertools;

use super::selectors::{self, Costed, costed};
use crate::base::html::{self, Boilerplate, Node, Selector};
use crate::tools::inspect::dom::is_element;

/// The most selectors in one list.
const PARTS: usize = 3;
/// How many unwanted elements are examined, and how many ancestors and descendants of each.
const UNWANTED: usize = 20;
const ANCESTORS: usize = 6;
const INNER: usize = 60;
const ADVERTS: [&str; 9] =
    ["ad", "ads", "advert", "advertisement", "promo", "promoted", "sponsor", "sponsored", "adslot"];

/// A selector list that matches as many of `unwanted` as it can, and none of `kept`. It is built greedily.
pub fn separating<'a>(unwanted: &[Node<'a>], kept: &[Node<'a>]) -> Option<String> {
    let mut parts: Vec<Selector> = Vec::new();
    for &node in unwanted.iter().take(UNWANTED) {
        if parts.len() < PARTS && !parts.iter().any(|part| part.matches(node)) {
            let mut choices = features(node).filter_map(|feature| Selector::parse(&feature.css).ok());
            parts.extend(choices.find(|choice| !kept.iter().any(|&node| choice.matches(node))));
        }
    }
    (!parts.is_empty()).then(|| parts.iter().map(Selector::source).join(", "))
}

/// Selectors by an element's own features, an ancestor's, or an advert marker in it. Cheapest first.
fn features(node: Node) -> impl Iterator<Item = Costed> {
    let around = node.ancestors().filter(is_element).take(ANCESTORS).flat_map(own_features);
    let around = around.map(|feature| costed(format!("{} *", feature.css), feature.cost + 0.5));
    let inner =
        advert_features(node).map(|feature| costed(format!(":has({})", feature.css), feature.cost + 1.0));
    own_features(node)
        .into_iter()
        .chain(around)
        .chain(inner)
        .sorted_by(|one, other| one.cost.total_cmp(&other.cost))
}

fn own_features(node: Node) -> Vec<Costed> {
    let tag = selectors::tag(node);
    let is_aside = matches!(Boilerplate::of_tag(&tag), Some(Boilerplate::Menu | Boilerplate::Sidebar));
    let cost = if is_aside || matches!(&*tag, "del" | "s" | "strike" | "tfoot") { 0.5 } else { 4.0 };
    let mut found = selectors::names(node);
    found.push(costed(tag, cost));
    for (name, value) in node.value().as_element().into_iter().flat_map(|element| element.attrs()) {
        let style = ["line-through", "none"].into_iter().find(|word| name == "style" && value.contains(word));
        found.extend(style.map(|word| costed(format!("[style*={word}]"), 2.0)));
        let is_flag = name == "hidden" || name.starts_with("data-");
        found.extend(is_flag.then(|| costed(format!("[{}]", html::escaped(name)), 2.5)));
    }
    found.iter_mut().filter(|feature| is_advert(feature)).for_each(|feature| feature.cost -= 1.0);
    found
}

/// The features of an element and its descendants that mark it as an advert.
pub fn advert_features(node: Node) -> impl Iterator<Item = Costed> {
    let elements = node.descendants().filter(is_element).take(INNER);
    elements.flat_map(own_features).filter(is_advert)
}

fn is_advert(feature: &Costed) -> bool {
    !feature.css.contains("href")
        && selectors::words(&feature.css).iter().any(|word| ADVERTS.contains(&&**word))
}
