//! Finds a list of similar elements (cards), such as the products of a shop, and the values that most have.

use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;

use super::content::{Content, classes};
use super::outline::{self, Group, VALUES};
use crate::base::html::{self, Node, lineage};
use crate::tools::inspect::dom::{HEADINGS, is_element, is_named};
use crate::tools::inspect::quote::yaml;

/// Fewer similar elements than this are page layout, not a list.
const FEWEST: usize = 3;
/// How many lists, and how many cards of each, are examined.
const LISTS: usize = 30;
const CARDS: usize = 30;
/// The most text that a card has on average.
const CARD_BYTES: usize = 1500;
const CONTAINERS: [&str; 7] = ["li", "div", "article", "section", "tr", "a", "figure"];

/// The list with the most values, among those that hold a large part of the page's text.
///
/// A list needs more cards than the page has `labels`, and most cards must not start with one.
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
        // On a tie, a class such as `product` is preferred to `col-6` or a position.
        let rank = (Reverse(cards.len() * values.len()), each.contains(char::is_numeric), each.len());
        let title = step.split_once('.').map_or("card", |(_, class)| class).to_owned();
        Some((rank, Group { title, each: Some(yaml(&each)), values }))
    });
    groups.min_by_key(|(rank, _)| *rank).map(|(_, group)| group)
}

/// Long elements, or elements of which one has most of the text, are page regions and not cards.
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

/// The texts that most cards have and that vary among them, then their link and their image.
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
    // Prefer a link on the card's text, because its first link may be a button.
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
    let values = texts.into_keys().take(VALUES).map(|(title, css)| outline::value(&title, "css", &css));
    values.chain(references.filter(|_| has_text)).collect()
}

/// A selector for an attribute of such a tag, in or on the element that `css` finds.
fn reference(css: &str, element: Node, tag: &str, attribute: &str) -> Option<String> {
    let mut nodes = element.descendants();
    let holder = nodes.find(|&node| is_named(node, &[tag]) && html::attribute(node, attribute).is_some())?;
    let steps = [(css != ".").then_some(css), (holder != element).then_some(tag)];
    Some(steps.into_iter().flatten().chain([&*format!("@{attribute}")]).join(" "))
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
            open.extend(parts().filter(is_element).rev());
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
    for node in lineage(holder).take_while(|&node| node != card) {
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

/// A selector step for an element among its siblings. Links and list items are values of one field.
fn place(node: Node) -> String {
    let tag = html::name(node).unwrap_or_default();
    let is_namesake = |&other: &Node| html::name(other) == Some(tag);
    let before = node.prev_siblings().take(VALUES).filter(is_namesake).count();
    let is_alone = before == 0 && !node.next_siblings().any(|other| is_namesake(&other));
    let needs_position = !is_alone && !matches!(tag, "a" | "li");
    if needs_position { format!("{tag}:nth-of-type({})", before + 1) } else { tag.to_owned() }
}
