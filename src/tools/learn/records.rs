//! Learns the `each` selector of a list from the values of a few of its records.

use std::collections::{BTreeMap, BTreeSet};

use ego_tree::NodeId;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::exclude;
use super::paths;
use super::selectors::{self, Costed, costed};
use super::spec::{FieldSpec, spread};
use crate::base::html::{self, Node, Selector, lineage};
use crate::extract::wrapper::indexed::IndexedPage;
use crate::tools::inspect::dom::{classes, is_element};

/// How many records generate candidate selectors, and how many selectors are tried.
const PROPOSING: usize = 3;
const TRIED: usize = 400;
/// How many of those are also tried without the unwanted elements.
const NARROWED: usize = 40;
/// How many matches of a selector are compared with the examples.
const COMPARED: usize = 200;

/// Where the values of one example record occur on its page.
pub struct Evidence<'s, 'a> {
    pub indexed: &'s IndexedPage<'a>,
    /// For each element, the index and weight of each value that occurs in it.
    within: FxHashMap<NodeId, FxHashMap<usize, f64>>,
    /// The occurrences of the rarest value.
    anchors: Vec<Node<'a>>,
}

impl<'s, 'a> Evidence<'s, 'a> {
    pub fn new<'g>(
        indexed: &'s IndexedPage<'a>,
        values: impl Iterator<Item = (&'g FieldSpec, &'g str)>,
    ) -> Self {
        let mut evidence = Self { indexed, within: FxHashMap::default(), anchors: Vec::new() };
        for (number, (spec, value)) in values.enumerate() {
            let found = spec.hits(indexed, indexed.evaluator.root, value).into_iter();
            let found =
                found.filter_map(|found| Some((found.page_value.node()?, found.is_whole))).collect_vec();
            // A value that occurs in many places is weak evidence for each of them.
            let weight = 1.0 + 1.0 / found.len() as f64;
            for &(node, is_whole) in &found {
                let weight = if is_whole { weight } else { 0.8 * weight };
                for outer in lineage(node) {
                    let known = evidence.within.entry(outer.id()).or_default().entry(number).or_default();
                    if *known >= weight {
                        break;
                    }
                    *known = weight;
                }
            }
            if !found.is_empty() && (evidence.anchors.is_empty() || found.len() < evidence.anchors.len()) {
                evidence.anchors = found.into_iter().map(|(node, _)| node).collect();
            }
        }
        evidence
    }

    /// The total weight of the record's values in the element. Values in its next siblings count for less.
    fn support(&self, node: Node<'a>, is_record: &dyn Fn(Node<'a>) -> bool) -> f64 {
        let Some(own) = self.within.get(&node.id()) else { return 0.0 };
        let after = paths::siblings(node).take_while(|&next| !is_record(next));
        let after = after.filter_map(|next| self.within.get(&next.id())).flatten();
        let after = after.filter(|(number, _)| !own.contains_key(number)).unique_by(|(number, _)| **number);
        own.values().sum::<f64>() + after.map(|(_, weight)| 0.7 * weight).sum::<f64>()
    }

    /// Whether one of the first `count` values occurs in the element or its next siblings.
    pub fn holds_first(&self, node: Node<'a>, count: usize) -> bool {
        let near = std::iter::once(node).chain(paths::siblings(node));
        near.filter_map(|node| self.within.get(&node.id())).flatten().any(|(&number, _)| number < count)
    }

    /// The element among `records` that best matches this example, with its support.
    pub fn among(&self, records: &[Node<'a>]) -> Option<(Node<'a>, f64)> {
        let ids: FxHashSet<NodeId> = records.iter().map(Node::id).collect();
        let scored =
            records.iter().rev().map(|&node| (node, self.support(node, &|next| ids.contains(&next.id()))));
        scored.filter(|(_, support)| *support > 0.0).max_by(|one, other| one.1.total_cmp(&other.1))
    }
}

/// The selector that has one match for each example, and whose other matches are most similar to those.
///
/// `unwanted` are elements that must not be matched.
pub fn learn<'a>(examples: &[Evidence<'_, 'a>], unwanted: &[Node<'a>]) -> Option<String> {
    let mut costs: BTreeMap<String, f64> = BTreeMap::new();
    for evidence in spread(examples, PROPOSING) {
        for Costed { css, cost } in propose(evidence) {
            costs.entry(css).and_modify(|known| *known = known.min(cost)).or_insert(cost);
        }
    }
    let ranked = costs.into_iter().sorted_by(|one, other| one.1.total_cmp(&other.1)).take(TRIED);
    let ranked = ranked.collect_vec();
    let narrow = |(css, cost): &(String, f64)| Some((without(css, examples, unwanted)?, cost + 1.0));
    let narrowed = ranked.iter().take(NARROWED).filter_map(narrow);
    let mut outlines = Outlines::default();
    let scored = ranked.iter().cloned().chain(narrowed).filter_map(|(css, cost)| {
        Some((fitness(&Selector::parse(&css).ok()?, examples, unwanted, &mut outlines)? - cost, css))
    });
    scored.min_by(|one, other| other.0.total_cmp(&one.0)).map(|(_, css)| css)
}

/// The selector with a `:not()` that excludes its unwanted matches, and keeps the examples.
fn without<'a>(css: &str, examples: &[Evidence<'_, 'a>], unwanted: &[Node<'a>]) -> Option<String> {
    let selector = Selector::parse(css).ok().filter(|_| !unwanted.is_empty())?;
    let unwanted = unwanted.iter().copied().filter(|&node| selector.matches(node)).collect_vec();
    let kept = examples
        .iter()
        .filter_map(|evidence| evidence.among(&selector.select(evidence.indexed.evaluator.root)));
    Some(format!("{css}:not({})", exclude::separating(&unwanted, &kept.map(|(node, _)| node).collect_vec())?))
}

fn propose(evidence: &Evidence) -> Vec<Costed> {
    let root = evidence.indexed.evaluator.root;
    let mut found = Vec::new();
    for &anchor in spread(&evidence.anchors, 4) {
        let line = lineage(anchor).filter(is_element);
        let line = line.map(|node| (node, evidence.support(node, &|_| false))).collect_vec();
        let most = line.iter().map(|(_, support)| *support).fold(0.0, f64::max);
        let supported = line.into_iter().filter(|(_, support)| *support >= 0.6 * most);
        for (level, (node, _)) in supported.take(5).enumerate() {
            let child =
                node.children().filter(is_element).find(|child| evidence.within.contains_key(&child.id()));
            let is_usable = |found: &Costed| !found.css.contains("-of-type") && found.cost < 7.0;
            for Costed { css, cost } in selectors::leading_to(node, root).into_iter().filter(is_usable) {
                let cost = cost + 0.1 * level as f64;
                // `:has()` excludes a header row, which has no such child.
                for inner in child.into_iter().filter(|_| cost < 4.0).flat_map(selectors::subjects) {
                    found.push(costed(format!("{css}:has(> {})", inner.css), cost + 0.5 + inner.cost));
                }
                found.push(Costed { css, cost });
            }
        }
    }
    found
}

/// Scores a selector; higher is better. `None` if its matches do not separate the examples.
fn fitness<'a>(
    each: &Selector,
    examples: &[Evidence<'_, 'a>],
    unwanted: &[Node],
    cache: &mut Outlines,
) -> Option<f64> {
    let (mut support, mut like, mut unlike, mut duplicates) = (0.0, 0.0, 0.0, 0);
    for page in examples.chunk_by(|one, other| std::ptr::eq(one.indexed, other.indexed)) {
        let root = page[0].indexed.evaluator.root;
        let matches = each.select(root);
        let own = page.iter().filter_map(|evidence| evidence.among(&matches)).collect_vec();
        let distinct = own.iter().unique_by(|(node, _)| node.id()).collect_vec();
        duplicates += own.len() - distinct.len();
        support += distinct.iter().map(|(_, support)| support).sum::<f64>();
        let ids: FxHashSet<NodeId> = matches.iter().map(Node::id).collect();
        let is_in_match = |node: Node| node.ancestors().any(|outer| ids.contains(&outer.id()));
        let share = matches.len() as f64 / matches.len().clamp(1, COMPARED) as f64;
        for &node in spread(&matches, COMPARED) {
            let is_like = spread(&own, PROPOSING).any(|(example, _)| cache.are_alike(node, *example));
            *(if is_like && !is_in_match(node) { &mut like } else { &mut unlike }) += share;
        }
        let on_page = unwanted.iter().filter(|node| std::ptr::eq(node.tree(), root.tree()));
        let has_match = |node: Node| node.descendants().any(|inner| ids.contains(&inner.id()));
        support -= on_page.filter(|&&node| has_match(node) || is_in_match(node)).count() as f64;
    }
    let purity = like / (like + unlike);
    (like > 0.0 && duplicates * 3 < examples.len()).then(|| {
        let is_list = if like > 1.0 { 0.0 } else { -40.0 };
        30.0 * support / examples.len() as f64 + 4.0 * like.ln() + 25.0 * purity - unlike.min(1.0) * 2.5
            + is_list
    })
}

/// A cache of each element's outline. Two elements are alike if they share over half of the larger outline.
#[derive(Default)]
struct Outlines(FxHashMap<(usize, NodeId), BTreeSet<String>>);

impl Outlines {
    fn are_alike(&mut self, one: Node, other: Node) -> bool {
        let [one, other] = [one, other].map(|node| {
            let id = (std::ptr::from_ref(node.tree()).addr(), node.id());
            self.0.entry(id).or_insert_with(|| outline(node));
            id
        });
        let (one, other) = (&self.0[&one], &self.0[&other]);
        one.intersection(other).count() * 2 > one.len().max(other.len())
    }
}

/// The tags in an element, each alone and with its first class.
fn outline(node: Node) -> BTreeSet<String> {
    let elements = node.descendants().take(300).filter_map(|node| Some((node, html::name(node)?)));
    let classed = |node, tag| format!("{tag}.{}", classes(node).next().unwrap_or_default());
    elements.flat_map(|(node, tag)| [tag.to_owned(), classed(node, tag)]).collect()
}
