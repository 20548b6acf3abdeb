//! A list of like elements, such as the products of a shop, and the values that most of them have.

use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;

use super::content::{Content, classes, is_named};
use super::outline::{Group, VALUES};
use crate::base::html::{self, Node};
use crate::tools::inspect::quote::yaml;

/// Fewer like elements are a layout, and no list.
const FEWEST: usize = 3;
/// How many lists, and how many cards of each, are looked into.
const LISTS: usize = 30;
const CARDS: usize = 30;
/// The most text that a card has on average.
const CARD_BYTES: usize = 1500;
const CONTAINERS: [&str; 7] = ["li", "div", "article", "section", "tr", "a", "figure"];
const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];

/// The list with the most values, of those that are long enough to be what the page is about.
///
/// A page with more `labels` of its own than cards is about one thing, and lines that begin with them are no cards.
pub fn largest(content: &Content, labels: &[String]) -> Option<Group> {
    let mut lists: IndexMap<(String, String), Vec<Node>> = IndexMap::new();
    for node in content.nodes().filter(|&node| is_named(node, &CONTAINERS) && content.length(node) > 0) {
        let outer = node.parent().and_then(|parent| steps(parent).into_iter().next()).unwrap_or_default();
        for step in steps(node) {
            lists.entry((outer.clone(), step)).or_default().push(node);
        }
    }
    let is_labelled = |card: &&Node| {
        let text = html::text(&[**card], None);
        labels.iter().any(|label| text.starts_with(label))
    };
    let lists =
        lists.into_iter().filter(|(_, cards)| cards.len() > labels.len() && is_main_list(content, cards));
    let longest = lists.sorted_by_key(|(_, cards)| Reverse(cards.len())).take(LISTS);
    let groups = longest.filter_map(|((outer, step), cards)| {
        let first = &cards[..cards.len().min(CARDS)];
        let values = values(content, first);
        if values.len() < 2 || first.iter().filter(is_labelled).count() * 2 > first.len() {
            return None;
        }
        let each = selector(content, &outer, &step, &cards)?;
        // Of two that give as much, a class such as `product` says more than `col-6`, or than a place.
        let rank = (Reverse(cards.len() * values.len()), each.contains(char::is_numeric), each.len());
        let title = step.split_once('.').map_or("card", |(_, class)| class).to_owned();
        Some((rank, Group { title, each: Some(yaml(&each)), values }))
    });
    groups.min_by_key(|(rank, _)| *rank).map(|(_, group)| group)
}

/// Parts that are long, or of which one has most of the text, are the regions of a page.
fn is_main_list(content: &Content, cards: &[Node]) -> bool {
    let lengths = || cards.iter().map(|&card| content.length(card));
    let (longest, total) = (lengths().max().unwrap_or(0), lengths().sum::<usize>());
    cards.len() >= FEWEST
        && longest * 3 <= total * 2
        && total <= cards.len() * CARD_BYTES
        && content.is_main(total)
}

/// The shortest of a few selectors that finds just the cards.
fn selector(content: &Content, outer: &str, step: &str, cards: &[Node]) -> Option<String> {
    let placed =
        [outer.to_owned(), content.selector(cards[0].parent()?)].map(|outer| format!("{outer} > {step}"));
    let mut sources = step.contains('.').then(|| step.to_owned()).into_iter().chain(placed);
    sources.find(|source| content.selects(source, cards))
}

/// The element's tag with each of its classes, or else alone.
fn steps(node: Node) -> Vec<String> {
    let Some(tag) = html::name(node) else { return Vec::new() };
    let steps = classes(node).unique().map(|class| format!("{tag}.{}", html::escaped(class))).collect_vec();
    if steps.is_empty() { vec![tag.to_owned()] } else { steps }
}

/// The texts that half of the cards have and that vary among them, then their link and their image.
fn values(content: &Content, cards: &[Node]) -> Vec<(String, String)> {
    let mut texts: IndexMap<(String, String), Vec<(usize, Node)>> = IndexMap::new();
    for (number, &card) in cards.iter().enumerate() {
        for holder in holders(content, card) {
            texts.entry(value(holder, card)).or_default().push((number, holder));
        }
    }
    let is_common = |count: usize| count * 2 > cards.len();
    texts.retain(|_, texts| {
        is_common(texts.iter().map(|(card, _)| card).dedup().count())
            && !texts.iter().map(|&(_, holder)| html::text(&[holder], None)).all_equal()
    });
    // A card's own link is on its words. The first of all may be a button.
    let worded = texts.iter().find_map(|((_, css), texts)| reference(css, texts[0].1, "a", "href"));
    let anywhere = |tag, attribute| {
        let found = cards.iter().filter_map(|&card| reference(".", card, tag, attribute)).collect_vec();
        is_common(found.len()).then(|| found[0].clone())
    };
    let references = [("link", worded.or_else(|| anywhere("a", "href"))), ("image", anywhere("img", "src"))];
    let references = references
        .into_iter()
        .filter_map(|(title, css)| Some((title.to_owned(), format!("css: {}, first: true", yaml(&css?)))));
    let has_text = !texts.is_empty();
    let values = texts.into_keys().take(VALUES).map(|(title, css)| (title, format!("css: {}", yaml(&css))));
    values.chain(references.filter(|_| has_text)).collect()
}

/// A selector for an attribute of such a tag, in or on the element that `css` finds.
fn reference(css: &str, element: Node, tag: &str, attribute: &str) -> Option<String> {
    let mut nodes = element.descendants();
    let holder = nodes.find(|&node| is_named(node, &[tag]) && html::attribute(node, attribute).is_some())?;
    let steps =
        [(css != ".").then_some(css), (holder != element).then_some(tag), Some(&format!("@{attribute}"))]
            .into_iter()
            .flatten()
            .join(" ");
    Some(steps)
}

/// The elements of a card that hold one value each: headings, and the outermost with words of their own.
fn holders<'a>(content: &Content, card: Node<'a>) -> Vec<Node<'a>> {
    let (mut holders, mut open) = (Vec::new(), vec![card]);
    while let Some(node) = open.pop() {
        let parts = || node.children().filter(|&child| content.length(child) > 0);
        // Words around an element with a class, as in "by <a class=author>", only introduce it.
        let has_words = parts().any(|child| child.value().is_text())
            && !parts().any(|child| classes(child).next().is_some());
        if has_words || is_named(node, &HEADINGS) {
            holders.push(node);
        } else {
            open.extend(parts().filter(|child| child.value().is_element()).rev());
        }
    }
    holders
}

/// A title and a selector for an element, by the nearest class on the way up to its card.
fn value(holder: Node, card: Node) -> (String, String) {
    let tag = html::name(holder).unwrap_or_default();
    if holder == card {
        return ("text".to_owned(), ".".to_owned());
    } else if is_named(holder, &HEADINGS) {
        return ("title".to_owned(), tag.to_owned());
    }
    let (mut title, mut steps) = (None, Vec::new());
    for node in std::iter::once(holder).chain(holder.ancestors()).take_while(|&node| node != card) {
        if let Some(class) = classes(node).next() {
            steps.push(format!(".{}", html::escaped(class)));
            title = Some(class);
            break;
        }
        steps.push(place(node));
    }
    let path = steps.iter().rev().join(" > ");
    title.map_or_else(|| ("text".to_owned(), format!("> {path}")), |title| (title.to_owned(), path.clone()))
}

/// An element among its siblings. Links and list items side by side are several of one value.
fn place(node: Node) -> String {
    let tag = html::name(node).unwrap_or_default();
    let is_namesake = |&other: &Node| html::name(other) == Some(tag);
    let before = node.prev_siblings().take(VALUES).filter(is_namesake).count();
    let is_alone = before == 0 && !node.next_siblings().any(|other| is_namesake(&other));
    if is_alone || matches!(tag, "a" | "li") {
        tag.to_owned()
    } else {
        format!("{tag}:nth-of-type({})", before + 1)
    }
}
