//! Validates a field's rules on the unlabelled records, where they may read too much, such as a crossed-out
//! price. A rule is narrowed if the markup allows it. Any other unusual value becomes a warning.

use itertools::{Itertools, izip};

use super::exclude;
use super::outcome::{self, Outcome};
use super::placement::Placement;
use super::ranking::{Labelling, RuleSet};
use super::reason::Reason;
use super::rule::{Anchor, Path, Rule};
use super::spec::{FieldSpec, Sample, spread};
use crate::base::html::Node;
use crate::extract::wrapper::indexed::IndexedPage;
use crate::extract::wrapper::strikethrough::{crosses_out, is_crossed_out};
use crate::tools::inspect::dom::inner_elements;

/// The most unlabelled records that are validated.
pub const VALIDATED: usize = 2000;
/// Longer values often contain inline markup, so their elements are not counted.
const PLAIN_BYTES: usize = 120;

/// A value that may be wrong or missing.
pub struct Warning<'s, 'a> {
    pub indexed: &'s IndexedPage<'a>,
    pub value: String,
    pub reason: Reason,
}

pub struct Validator<'r, 's, 'a> {
    spec: &'r FieldSpec,
    labelled: Vec<&'r Sample<'s, 'a>>,
    others: Vec<&'r Sample<'s, 'a>>,
    /// Whether no example has several values.
    is_single: bool,
}

impl<'r, 's, 'a> Validator<'r, 's, 'a> {
    pub fn new(spec: &'r FieldSpec, samples: &'r [Sample<'s, 'a>], labelling: Labelling) -> Self {
        let (labelled, others): (Vec<_>, Vec<_>) = samples.iter().partition(|sample| sample.wanted.is_some());
        let is_single = labelling.is_single_valued(samples);
        Self { spec, labelled, others: spread(&others, VALIDATED).copied().collect(), is_single }
    }

    /// Narrows the rules, and returns the first remaining warning of each kind.
    pub fn refine(&self, rule_set: &mut RuleSet) -> Vec<Warning<'s, 'a>> {
        let before = self.read(rule_set, &self.others);
        for rule in &mut rule_set.rules {
            for narrowing in [Self::without_outliers, Self::without_struck_parts] {
                let narrowed = narrowing(self, rule).map(|path| Rule { path, cut: rule.cut.clone() });
                if let Some(narrowed) = narrowed.filter(|narrowed| self.agree(rule, narrowed)) {
                    *rule = narrowed;
                }
            }
        }
        let examples = self.baseline(&self.read(rule_set, &self.labelled));
        let now = self.read(rule_set, &self.others);
        let rarity = self.rarity(&now);
        let warnings = izip!(&self.others, before, now).filter_map(|(sample, before, now)| {
            // If narrowing changed the values, that already explains the unusual markup.
            let is_same = before.values().eq(now.values());
            let (value, reason) = examples.misread(&now).or_else(|| match is_same {
                true => examples.misplaced(&rule_set.rules, sample.record, &now),
                false => left_out(&before, &now),
            })?;
            Some(Warning { indexed: sample.indexed, value, reason })
        });
        warnings.unique_by(|warning| warning.reason).chain(rarity).collect()
    }

    /// Warns if most other records have no value: the rule may be overfitted to the examples.
    fn rarity(&self, outcomes: &[Outcome]) -> Option<Warning<'s, 'a>> {
        let examples = self.labelled.iter().map(|sample| Some((sample.indexed, sample.values().first()?)));
        let &(indexed, value) = examples.collect::<Option<Vec<_>>>()?.first()?;
        let empty = outcomes.iter().filter(|outcome| outcome.values().next().is_none()).count();
        let is_rare = empty > 1 && empty * 2 > outcomes.len();
        is_rare.then(|| Warning { indexed, value: value.clone(), reason: Reason::Rare })
    }

    /// `outcomes` are those of the labelled records.
    fn baseline(&self, outcomes: &[Outcome<'a>]) -> Baseline {
        let mut usual = Baseline { is_single: self.is_single, ..Baseline::default() };
        for (outcome, sample) in outcomes.iter().zip(&self.labelled) {
            usual.seen.extend(outcome.nodes.iter().map(|&node| Placement::of(node, sample.record)));
            usual.is_crossed_out |= outcome.nodes.iter().any(|&node| is_crossed_out(node));
            usual.had_choice |= outcome.had_choice;
        }
        usual
    }

    fn read(&self, rule_set: &RuleSet, samples: &[&Sample<'s, 'a>]) -> Vec<Outcome<'a>> {
        outcome::read(self.spec, &rule_set.rules, rule_set.is_any, samples)
    }

    fn read_by(&self, rule: &Rule, samples: &[&Sample<'s, 'a>]) -> Vec<Outcome<'a>> {
        outcome::read(self.spec, std::slice::from_ref(rule), false, samples)
    }

    /// Whether two rules read the same values in the examples.
    fn agree(&self, one: &Rule, other: &Rule) -> bool {
        are_same(&self.read_by(one, &self.labelled), &self.read_by(other, &self.labelled))
    }

    /// The path without crossed-out elements, and without unusual ones beside a single usual value.
    fn without_outliers(&self, rule: &Rule) -> Option<Path> {
        let examples = self.read_by(rule, &self.labelled);
        let usual = self.baseline(&examples);
        let mut kept = examples.into_iter().flat_map(|outcome| outcome.nodes).collect_vec();
        let mut unwanted = Vec::new();
        for (sample, outcome) in self.others.iter().zip(self.read_by(rule, &self.others)) {
            let has_several = self.is_single && outcome.values().unique().count() > 1;
            let (struck, plain): (Vec<_>, Vec<_>) =
                outcome.nodes.into_iter().partition(|&node| !usual.is_crossed_out && is_crossed_out(node));
            let (like, unlike): (Vec<_>, Vec<_>) =
                plain.into_iter().partition(|&node| usual.has(&Placement::of(node, sample.record)));
            unwanted.extend(struck);
            if has_several && like.len() == 1 { &mut unwanted } else { &mut kept }.extend(unlike);
            kept.extend(like);
        }
        rule.path.except(&exclude::separating(&unwanted, &kept)?)
    }

    /// The path with no crossed-out text in what it picks.
    fn without_struck_parts(&self, rule: &Rule) -> Option<Path> {
        let before = self.read_by(rule, &self.others);
        let picked = self.others.iter().zip(&before).flat_map(|(sample, outcome)| match outcome.nodes[..] {
            [] => std::slice::from_ref(&sample.record),
            _ => &outcome.nodes,
        });
        let inner = picked.copied().flat_map(inner_elements);
        let (struck, plain): (Vec<Node>, Vec<Node>) = inner.partition(|&node| crosses_out(node));
        let struck = exclude::separating(&struck, &plain)?;
        let without = Some(rule.path.without.iter().chain([&struck]).join(", "));
        let narrowed = Rule { path: Path { without, ..rule.path.clone() }, cut: rule.cut.clone() };
        (!are_same(&before, &self.read_by(&narrowed, &self.others))).then_some(narrowed.path)
    }
}

fn are_same(one: &[Outcome], other: &[Outcome]) -> bool {
    one.iter().zip(other).all(|(one, other)| one.values().eq(other.values()))
}

/// A value that narrowing removed from a record, unless it is only an old price beside a new one.
fn left_out(before: &Outcome, now: &Outcome) -> Option<(String, Reason)> {
    let mut lost = before.texts.iter().filter(|text| !now.values().contains(&&*text.text));
    if now.texts.is_empty() {
        return lost.next().map(|text| (text.text.clone(), Reason::DroppedStruck));
    }
    let outlier = lost.find(|text| !text.is_crossed_out).filter(|_| now.nodes.len() < before.nodes.len())?;
    Some((outlier.text.clone(), Reason::DroppedForNeighbour))
}

/// The markup and notation of the examples' values, which other values are compared with.
#[derive(Default)]
struct Baseline {
    seen: Vec<Placement>,
    is_single: bool,
    is_crossed_out: bool,
    had_choice: bool,
}

impl Baseline {
    fn misread(&self, outcome: &Outcome) -> Option<(String, Reason)> {
        if let Some(text) = &outcome.refused {
            return Some((text.clone(), Reason::WrongType));
        }
        if let Some(struck) = outcome.texts.iter().find(|text| !self.is_crossed_out && text.is_crossed_out) {
            return Some((struck.text.clone(), Reason::Struck));
        }
        if outcome.had_choice && !self.had_choice {
            return Some((outcome.values().next()?.to_owned(), Reason::SeveralNumbers));
        }
        let second = outcome.values().unique().nth(1).filter(|_| self.is_single)?;
        Some((second.to_owned(), Reason::SecondValue))
    }

    fn misplaced<'a>(
        &self,
        rules: &[Rule],
        record: Node<'a>,
        read: &Outcome<'a>,
    ) -> Option<(String, Reason)> {
        let (&[only], [_, ..]) = (&read.nodes[..], &self.seen[..]) else { return None };
        let (value, own) = (read.values().next()?.to_owned(), Placement::of(only, record));
        // A value that is found by its label or column is trusted, whatever its markup.
        let is_trusted = |rule: &Rule| {
            rule.path.anchor != Anchor::Record || self.seen.iter().any(|known| own.suits(known, rule))
        };
        if !rules.iter().any(is_trusted) {
            return Some((value, Reason::OtherMarkup));
        }
        let is_whole = self.is_single && rules.iter().all(|rule| rule.cut.regex.is_none());
        let has_more = self.seen.iter().all(|known| own.parts > known.parts);
        (is_whole && value.len() < PLAIN_BYTES && has_more).then_some((value, Reason::MoreElements))
    }

    fn has(&self, own: &Placement) -> bool {
        self.seen.iter().any(|known| own.is_like(known))
    }
}
