//! Suggests the nearest CSS selector that matches, by trying small edits of the written one.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::probe::{Hint, NO_HINT};
use crate::base::hint;
use crate::base::html::{self, Node, Selector};
use crate::extract::wrapper::reader::Item;

/// How many edited selectors are tried.
const TRIES: usize = 200;

/// One simple selector. Group 1 is a tag, a class or an id.
static SIMPLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([.#]?(?:[\w-]|\\.)+)|\[[^\]]*\]|:[\w-]+(?:\((?:[^()]|\([^()]*\))*\))?")
        .expect("a valid regex")
});

pub fn nearest(selector: &Selector, items: &[Item], may_shorten: bool) -> Hint {
    let nodes = Item::all_nodes(items);
    let Some(&first) = nodes.first() else {
        return (None, items.first().map(|item| format!("the record is {}", item.description())));
    };
    if selector.matches(first) {
        return (Some(".".to_owned()), Some("the selector matches the record itself".to_owned()));
    }
    let select = |selector: &Selector| {
        items.iter().find_map(|item| match item {
            Item::Node(node) => selector.select(*node).first().copied(),
            _ => selector.select_among(item.nodes()).first().copied(),
        })
    };
    let beside = first.next_siblings().find(|node| node.value().is_element());
    let is_beside = beside.is_some_and(|beside| !selector.select_among(&[beside]).is_empty());
    let sibling_selector = is_beside.then(|| {
        let inside = beside.filter(|&beside| !selector.matches(beside)).and_then(html::name);
        format!("+ {}{}", inside.map(|tag| format!("{tag} ")).unwrap_or_default(), selector.source())
    });
    let names =
        names(nodes.iter().flat_map(Node::descendants).chain(beside.iter().flat_map(Node::descendants)));
    match first_match(
        sibling_selector.into_iter().chain(edits(selector.source(), &names, may_shorten)),
        select,
    ) {
        (None, _) if !selector.select(first.tree().root()).is_empty() => {
            (None, Some("it matches outside the record, which `closest` can reach".to_owned()))
        }
        hint => hint,
    }
}

pub fn nearest_ancestor(selector: &Selector, nodes: &[Node]) -> Hint {
    let ancestors = || nodes.iter().take(1).flat_map(Node::ancestors);
    let edits = edits(selector.source(), &names(ancestors()), true);
    first_match(edits, |selector| ancestors().find(|&node| selector.matches(node)))
}

/// Whether two selectors differ only in combinators, or by one edit (OSA distance) in a class or an id.
pub fn is_typo(written: &str, nearest: &str) -> bool {
    let parts = |source| SIMPLE.find_iter(source).map(|part| part.as_str());
    parts(written).zip_longest(parts(nearest)).all(|pair| {
        pair.both().is_some_and(|(written, nearest)| match nearest.strip_prefix(['.', '#']) {
            Some(name) => strsim::osa_distance(written.trim_start_matches(['.', '#']), name) <= 1,
            None => written == nearest,
        })
    })
}

fn first_match<'a>(
    candidates: impl IntoIterator<Item = String>,
    select: impl Fn(&Selector) -> Option<Node<'a>>,
) -> Hint {
    let mut candidates = candidates.into_iter().unique().take(TRIES);
    let found = candidates.find_map(|source| Some((select(&Selector::parse(&source).ok()?)?, source)));
    let Some((node, source)) = found else { return NO_HINT };
    let text = html::text(&[node], None);
    (Some(source), (!text.is_empty()).then(|| format!("it finds {}", hint::quote(&text))))
}

/// The tags, classes and ids of the elements, as a selector writes them.
fn names<'a>(nodes: impl Iterator<Item = Node<'a>>) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for node in nodes {
        let words = |attribute| html::attribute(node, attribute).unwrap_or_default().split_whitespace();
        names.extend(html::name(node).map(str::to_owned));
        names.extend(words("class").map(|class| format!(".{class}")));
        names.extend(words("id").map(|id| format!("#{id}")));
    }
    names
}

/// The smallest edits first: spelling corrected, `>` removed, a class renamed, one or two parts dropped.
fn edits(source: &str, names: &BTreeSet<String>, may_shorten: bool) -> Vec<String> {
    let corrected = SIMPLE.replace_all(source, |simple: &regex::Captures| {
        let unknown = simple.get(1).map(|name| name.as_str()).filter(|name| !names.contains(*name));
        unknown.and_then(|name| correct_spelling(name, names)).unwrap_or(&simple[0]).to_owned()
    });
    let mut edits = vec![corrected.into_owned(), source.to_owned()];
    edits.extend(edits.clone().iter().map(|source| source.replace('>', " ").split_whitespace().join(" ")));
    edits.extend(renamed(source, names));
    for _ in 0..if may_shorten { 2 } else { 0 } {
        let shorter = edits.iter().unique().flat_map(|source| shortened(source)).take(TRIES).collect_vec();
        edits.extend(shorter);
    }
    edits
}

fn correct_spelling<'n>(name: &str, names: &'n BTreeSet<String>) -> Option<&'n str> {
    let sign = |name: &str| name.chars().next().filter(|first| ".#".contains(*first));
    let names = || names.iter().map(String::as_str);
    let with_other_sign = names().find(|other| {
        sign(other).is_some() && other[1..].eq_ignore_ascii_case(name.trim_start_matches(['.', '#']))
    });
    with_other_sign.or_else(|| hint::nearest(name, names().filter(|other| sign(other) == sign(name))))
}

/// Replaces a missing class with one whose normalized Levenshtein similarity is at least 0.5.
fn renamed(source: &str, names: &BTreeSet<String>) -> Vec<String> {
    let gone = SIMPLE
        .find_iter(source)
        .filter(|part| part.as_str().starts_with('.') && !names.contains(part.as_str()));
    let pairs = gone.cartesian_product(names.iter().filter(|name| name.starts_with('.')));
    let scored = pairs.map(|(old, new)| (strsim::normalized_levenshtein(old.as_str(), new), old, new));
    let alike = scored.filter(|(score, ..)| *score >= 0.5).sorted_by(|one, other| other.0.total_cmp(&one.0));
    alike.map(|(_, old, new)| format!("{}{new}{}", &source[..old.start()], &source[old.end()..])).collect()
}

/// The selector without one of its parts. Its last step keeps at least one, or it would mean another element.
fn shortened(source: &str) -> Vec<String> {
    let parts: Vec<Range<usize>> = SIMPLE.find_iter(source).map(|part| part.range()).collect();
    let steps = parts.chunk_by(|left, right| left.end == right.start).collect_vec();
    let whole_steps = steps.iter().tuple_windows().map(|(step, next)| step[0].start..next[0].start);
    let single_parts = steps.iter().filter(|step| step.len() > 1).flat_map(|step| step.iter().cloned());
    whole_steps
        .chain(single_parts)
        .map(|cut| format!("{}{}", &source[..cut.start], &source[cut.end..]))
        .collect()
}
