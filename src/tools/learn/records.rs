//! Finds the selector for the records of a list, from the values of a few of them.

use std::collections::{BTreeMap, BTreeSet};

use ego_tree::NodeId;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::exclude;
use super::goal::{Goal, spread};
use super::paths;
use super::selectors::{self, Costed};
use crate::base::html::{self, Node, Selector};
use crate::extract::wrapper::sheet::Sheet;

/// How many records propose selectors, and how many selectors are tried.
const PROPOSING: usize = 3;
const TRIED: usize = 400;
/// How many of those are also tried without the unwanted elements.
const NARROWED: usize = 40;
/// How many matches of a selector are compared with the examples.
const COMPARED: usize = 200;

/// Where the values of one example record stand on its page.
pub struct Clues<'s, 'a> {
    pub sheet: &'s Sheet<'a>,
    /// For each element, the values in it.
    within: FxHashMap<NodeId, FxHashMap<usize, f64>>,
    /// The places of the value that has the fewest.
    anchors: Vec<Node<'a>>,
}

impl<'s, 'a> Clues<'s, 'a> {
    pub fn new<'g>(sheet: &'s Sheet<'a>, values: impl Iterator<Item = (&'g Goal, &'g str)>) -> Self {
        let mut clues = Self { sheet, within: FxHashMap::default(), anchors: Vec::new() };
        for (number, (goal, value)) in values.enumerate() {
            let found = goal.sightings(sheet, sheet.spots(sheet.trial.root), value);
            let found =
                found.iter().filter_map(|found| Some((found.spot.node()?, found.is_whole))).collect_vec();
            // A value that stands in many places says little about any of them.
            let weight = 1.0 + 1.0 / found.len() as f64;
            for &(node, is_whole) in &found {
                let weight = if is_whole { weight } else { 0.8 * weight };
                for outer in std::iter::once(node).chain(node.ancestors()) {
                    let known = clues.within.entry(outer.id()).or_default().entry(number).or_default();
                    if *known >= weight {
                        break;
                    }
                    *known = weight;
                }
            }
            if !found.is_empty() && (clues.anchors.is_empty() || found.len() < clues.anchors.len()) {
                clues.anchors = found.into_iter().map(|(node, _)| node).collect();
            }
        }
        clues
    }

    /// How well the element holds the record. Values just after it count for less.
    fn support(&self, node: Node<'a>, is_record: &dyn Fn(Node<'a>) -> bool) -> f64 {
        let Some(own) = self.within.get(&node.id()) else { return 0.0 };
        let after = paths::siblings(node).take_while(|&next| !is_record(next));
        let after = after.filter_map(|next| self.within.get(&next.id())).flatten();
        let after = after.filter(|(number, _)| !own.contains_key(number)).unique_by(|(number, _)| **number);
        own.values().sum::<f64>() + after.map(|(_, weight)| 0.7 * weight).sum::<f64>()
    }

    /// Whether one of the first `count` values stands in the element, or just after it.
    pub fn holds_first(&self, node: Node<'a>, count: usize) -> bool {
        let near = std::iter::once(node).chain(paths::siblings(node));
        near.filter_map(|node| self.within.get(&node.id())).flatten().any(|(&number, _)| number < count)
    }

    /// Which of the records is this one, and how well it holds it.
    pub fn among(&self, records: &[Node<'a>]) -> Option<(Node<'a>, f64)> {
        let ids: FxHashSet<NodeId> = records.iter().map(Node::id).collect();
        let scored =
            records.iter().rev().map(|&node| (node, self.support(node, &|next| ids.contains(&next.id()))));
        scored.filter(|(_, support)| *support > 0.0).max_by(|one, other| one.1.total_cmp(&other.1))
    }
}

/// The selector whose matches hold one example each, and are most like those that do.
///
/// `unwanted` are elements that are no records.
pub fn learn<'a>(examples: &[Clues<'_, 'a>], unwanted: &[Node<'a>]) -> Option<String> {
    let mut costs: BTreeMap<String, f64> = BTreeMap::new();
    for clues in spread(examples, PROPOSING) {
        for Costed { css, cost } in propose(clues) {
            costs.entry(css).and_modify(|known| *known = known.min(cost)).or_insert(cost);
        }
    }
    let ranked = costs.into_iter().sorted_by(|one, other| one.1.total_cmp(&other.1)).take(TRIED);
    let ranked = ranked.collect_vec();
    let narrowed = ranked
        .iter()
        .take(NARROWED)
        .filter_map(|(css, cost)| Some((without(css, examples, unwanted)?, cost + 1.0)));
    let mut outlines = Outlines::default();
    let scored = ranked.iter().cloned().chain(narrowed).filter_map(|(css, cost)| {
        Some((worth(&Selector::parse(&css).ok()?, examples, unwanted, &mut outlines)? - cost, css))
    });
    scored.min_by(|one, other| other.0.total_cmp(&one.0)).map(|(_, css)| css)
}

/// The selector with a `:not()` for its unwanted matches, by something that no example has.
fn without<'a>(css: &str, examples: &[Clues<'_, 'a>], unwanted: &[Node<'a>]) -> Option<String> {
    let selector = Selector::parse(css).ok().filter(|_| !unwanted.is_empty())?;
    let strays = unwanted.iter().copied().filter(|&node| selector.matches(node)).collect_vec();
    let kept = examples.iter().filter_map(|clues| clues.among(&selector.select(clues.sheet.trial.root)));
    Some(format!("{css}:not({})", exclude::separating(&strays, &kept.map(|(node, _)| node).collect_vec())?))
}

fn propose(clues: &Clues) -> Vec<Costed> {
    let root = clues.sheet.trial.root;
    let mut found = Vec::new();
    for &anchor in spread(&clues.anchors, 4) {
        let line = std::iter::once(anchor).chain(anchor.ancestors()).filter(|node| node.value().is_element());
        let line = line.map(|node| (node, clues.support(node, &|_| false))).collect_vec();
        let most = line.iter().map(|(_, support)| *support).fold(0.0, f64::max);
        for (level, (node, _)) in
            line.into_iter().filter(|(_, support)| *support >= 0.6 * most).take(5).enumerate()
        {
            let selectors = selectors::leading_to(node, root).into_iter();
            for Costed { css, cost } in
                selectors.filter(|found| !found.css.contains("-of-type") && found.cost < 7.0)
            {
                let cost = cost + 0.1 * level as f64;
                // A row of headers has no such element.
                let inner = node
                    .children()
                    .find(|child| child.value().is_element() && clues.within.contains_key(&child.id()));
                let narrowed = inner.into_iter().filter(|_| cost < 4.0).flat_map(selectors::subjects);
                found.extend(narrowed.map(|inner| Costed {
                    css: format!("{css}:has(> {})", inner.css),
                    cost: cost + 0.5 + inner.cost,
                }));
                found.push(Costed { css, cost });
            }
        }
    }
    found
}

/// Higher is better; `None` if the matches do not tell the examples apart.
fn worth<'a>(
    selector: &Selector,
    examples: &[Clues<'_, 'a>],
    unwanted: &[Node],
    outlines: &mut Outlines,
) -> Option<f64> {
    let (mut support, mut like, mut unlike, mut doubles) = (0.0, 0.0, 0.0, 0);
    for page in examples.chunk_by(|one, other| std::ptr::eq(one.sheet, other.sheet)) {
        let matches = selector.select(page[0].sheet.trial.root);
        let own = page.iter().filter_map(|clues| clues.among(&matches)).collect_vec();
        let distinct = own.iter().unique_by(|(node, _)| node.id()).collect_vec();
        doubles += own.len() - distinct.len();
        support += distinct.iter().map(|(_, support)| support).sum::<f64>();
        let ids: FxHashSet<NodeId> = matches.iter().map(Node::id).collect();
        let is_in_match = |node: Node| node.ancestors().any(|outer| ids.contains(&outer.id()));
        let share = matches.len() as f64 / matches.len().clamp(1, COMPARED) as f64;
        for &node in spread(&matches, COMPARED) {
            let is_like = spread(&own, PROPOSING).any(|(example, _)| outlines.are_alike(node, *example));
            *(if is_like && !is_in_match(node) { &mut like } else { &mut unlike }) += share;
        }
        let holds = |node: &&Node| std::ptr::eq(node.tree(), page[0].sheet.trial.root.tree());
        support -= unwanted
            .iter()
            .filter(holds)
            .filter(|&&node| node.descendants().any(|inner| ids.contains(&inner.id())) || is_in_match(node))
            .count() as f64;
    }
    let purity = like / (like + unlike);
    (like > 0.0 && doubles * 3 < examples.len()).then(|| {
        let is_list = if like > 1.0 { 0.0 } else { -40.0 };
        30.0 * support / examples.len() as f64 + 4.0 * like.ln() + 25.0 * purity - unlike.min(1.0) * 2.5
            + is_list
    })
}

/// The kinds of elements that each element is made of.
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

/// Each element by its tag, and by its tag with its first class.
fn outline(node: Node) -> BTreeSet<String> {
    let elements = node.descendants().take(300).filter_map(|node| Some((node, html::name(node)?)));
    let kinds = elements.flat_map(|(node, tag)| {
        let class = html::attribute(node, "class").and_then(|classes| classes.split_whitespace().next());
        [tag.to_owned(), format!("{tag}.{}", class.unwrap_or_default())]
    });
    kinds.collect()
}
