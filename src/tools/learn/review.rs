//! What a learned field does in the records that no example covers.
//!
//! A rule that fits the examples may take more there: a crossed-out price, or a neighbour's. It is narrowed
//! where the markup tells these apart. Whatever else is unlike the examples is a doubt, for the user to settle.

use itertools::Itertools;

use super::exclude;
use super::fit::{Answer, Trust};
use super::goal::{Goal, Sample, spread};
use super::outcome::{Outcome, Reader};
use super::rule::{Anchor, Path, Rule};
use super::stance::Stance;
use crate::base::html::Node;
use crate::extract::wrapper::notation::{is_struck, strikes};
use crate::extract::wrapper::sheet::Sheet;

/// How many records are reviewed.
pub const REVIEWED: usize = 2000;
/// Longer text has markup of all kinds in it.
const PLAIN_BYTES: usize = 120;

/// A value that may be wrong, or missing.
pub struct Doubt<'s, 'a> {
    pub sheet: &'s Sheet<'a>,
    pub value: String,
    pub reason: &'static str,
}

pub struct Review<'r, 's, 'a> {
    goal: &'r Goal,
    labelled: Vec<&'r Sample<'s, 'a>>,
    others: Vec<&'r Sample<'s, 'a>>,
    /// Whether no example has several values.
    is_single: bool,
}

impl<'r, 's, 'a> Review<'r, 's, 'a> {
    pub fn new(goal: &'r Goal, samples: &'r [Sample<'s, 'a>], trust: Trust) -> Self {
        let (labelled, others): (Vec<_>, Vec<_>) = samples.iter().partition(|sample| sample.wanted.is_some());
        let mut wanted = labelled.iter().filter_map(|sample| sample.wanted.as_ref());
        let is_single = trust == Trust::All && wanted.all(|values| values.len() <= 1);
        Self { goal, labelled, others: spread(&others, REVIEWED).copied().collect(), is_single }
    }

    /// Narrows the rules, and gives the first doubt of each kind that is left.
    pub fn settle(&self, answer: &mut Answer) -> Vec<Doubt<'s, 'a>> {
        let before = self.read(answer, &self.others);
        for rule in &mut answer.rules {
            for narrowing in [Self::without_strays, Self::without_struck_parts] {
                let narrowed = narrowing(self, rule).map(|path| Rule { path, cut: rule.cut.clone() });
                if let Some(narrowed) = narrowed.filter(|narrowed| self.agree(rule, narrowed)) {
                    *rule = narrowed;
                }
            }
        }
        let examples = Usual::of(&self.read(answer, &self.labelled), &self.labelled);
        let now = self.read(answer, &self.others);
        let rarity = self.rarity(&now);
        let outcomes = self.others.iter().zip(before).zip(now);
        let doubts = outcomes.filter_map(|((sample, before), now)| {
            // Narrowing explains why a record is unlike the examples.
            let (value, reason) = match before.values().eq(now.values()) {
                true => {
                    self.misread(&examples, &now).or_else(|| self.misplaced(answer, &examples, sample, &now))
                }
                false => self.misread(&examples, &now).or_else(|| left_out(&before, &now)),
            }?;
            Some(Doubt { sheet: sample.sheet, value, reason })
        });
        doubts.unique_by(|doubt| doubt.reason).chain(rarity).collect()
    }

    /// A rule may fit by what only the examples have.
    fn rarity(&self, outcomes: &[Outcome]) -> Option<Doubt<'s, 'a>> {
        let examples =
            self.labelled.iter().map(|sample| Some((sample.sheet, sample.wanted.as_ref()?.first()?)));
        let &(sheet, value) = examples.collect::<Option<Vec<_>>>()?.first()?;
        let empty = outcomes.iter().filter(|outcome| outcome.values().next().is_none()).count();
        let reason = "is read, but most other records give no value";
        (empty > 1 && empty * 2 > outcomes.len()).then(|| Doubt { sheet, value: value.clone(), reason })
    }

    fn read(&self, answer: &Answer, samples: &[&Sample<'s, 'a>]) -> Vec<Outcome<'a>> {
        Reader::new(self.goal, &answer.rules, answer.is_any).read(samples)
    }

    fn read_by(&self, rule: &Rule, samples: &[&Sample<'s, 'a>]) -> Vec<Outcome<'a>> {
        Reader::new(self.goal, std::slice::from_ref(rule), false).read(samples)
    }

    /// Whether two rules give the same in the examples.
    fn agree(&self, one: &Rule, other: &Rule) -> bool {
        are_same(&self.read_by(one, &self.labelled), &self.read_by(other, &self.labelled))
    }

    /// The path with no element that is crossed out, or that stands apart from a single value like the examples'.
    fn without_strays(&self, rule: &Rule) -> Option<Path> {
        let examples = self.read_by(rule, &self.labelled);
        let usual = Usual::of(&examples, &self.labelled);
        let mut kept = examples.into_iter().flat_map(|outcome| outcome.nodes).collect_vec();
        let mut strays = Vec::new();
        for (sample, outcome) in self.others.iter().zip(self.read_by(rule, &self.others)) {
            let has_rivals = self.is_single && outcome.values().unique().count() > 1;
            let (struck, plain): (Vec<_>, Vec<_>) =
                outcome.nodes.into_iter().partition(|&node| !usual.is_struck && is_struck(node));
            let (like, unlike): (Vec<_>, Vec<_>) =
                plain.into_iter().partition(|&node| usual.has(&Stance::of(node, sample.record)));
            strays.extend(struck);
            if has_rivals && like.len() == 1 { &mut strays } else { &mut kept }.extend(unlike);
            kept.extend(like);
        }
        rule.path.except(&exclude::separating(&strays, &kept)?)
    }

    /// The path with no crossed-out text in what it picks.
    fn without_struck_parts(&self, rule: &Rule) -> Option<Path> {
        let before = self.read_by(rule, &self.others);
        let picked = self.others.iter().zip(&before).flat_map(|(sample, outcome)| match outcome.nodes[..] {
            [] => std::slice::from_ref(&sample.record),
            _ => &outcome.nodes,
        });
        let inner =
            picked.flat_map(|node| node.descendants().skip(1)).filter(|node| node.value().is_element());
        let (struck, plain): (Vec<Node>, Vec<Node>) = inner.partition(|&node| strikes(node));
        let struck = exclude::separating(&struck, &plain)?;
        let without = Some(rule.path.without.iter().chain([&struck]).join(", "));
        let narrowed = Rule { path: Path { without, ..rule.path.clone() }, cut: rule.cut.clone() };
        (!are_same(&before, &self.read_by(&narrowed, &self.others))).then_some(narrowed.path)
    }

    fn misread(&self, usual: &Usual, outcome: &Outcome) -> Option<(String, &'static str)> {
        if let Some(text) = &outcome.refused {
            return Some((text.clone(), "cannot be read as its type"));
        }
        if let Some(struck) = outcome.texts.iter().find(|text| !usual.is_struck && text.notation.is_struck())
        {
            return Some((struck.text.clone(), "is crossed out"));
        }
        if outcome.had_choice && !usual.had_choice {
            return Some((outcome.values().next()?.to_owned(), "is cut from a text with several numbers"));
        }
        let second = outcome.values().unique().nth(1).filter(|_| self.is_single)?;
        Some((second.to_owned(), "is a second value, where each example has one"))
    }

    fn misplaced(
        &self,
        answer: &Answer,
        usual: &Usual,
        sample: &Sample<'s, 'a>,
        outcome: &Outcome<'a>,
    ) -> Option<(String, &'static str)> {
        let (&[only], [_, ..]) = (&outcome.nodes[..], &usual.stances[..]) else { return None };
        let (value, stance) = (outcome.values().next()?.to_owned(), Stance::of(only, sample.record));
        // A label or a column vouches for its value, whatever the markup.
        let is_vouched = |rule: &Rule| {
            rule.path.anchor != Anchor::Record || usual.stances.iter().any(|known| stance.suits(known, rule))
        };
        if !answer.rules.iter().any(is_vouched) {
            return Some((value, "does not stand where the examples do"));
        }
        let is_whole = self.is_single && answer.rules.iter().all(|rule| rule.cut.regex.is_none());
        (is_whole
            && value.len() < PLAIN_BYTES
            && usual.stances.iter().all(|known| stance.parts > known.parts))
        .then_some((value, "is made of more parts than any example"))
    }
}

fn are_same(one: &[Outcome], other: &[Outcome]) -> bool {
    one.iter().zip(other).all(|(one, other)| one.values().eq(other.values()))
}

/// What narrowing has cost a record, unless that was only an old price beside a new one.
fn left_out(before: &Outcome, now: &Outcome) -> Option<(String, &'static str)> {
    let mut lost = before.texts.iter().filter(|text| !now.values().contains(&&*text.text));
    if now.texts.is_empty() {
        return lost
            .next()
            .map(|text| (text.text.clone(), "is left out as crossed out, and no other value is read"));
    }
    let stray =
        lost.find(|text| !text.notation.is_struck()).filter(|_| now.nodes.len() < before.nodes.len())?;
    Some((stray.text.clone(), "is left out, for a value beside it that is more like the examples"))
}

/// How the values of the examples stand on their pages.
struct Usual {
    stances: Vec<Stance>,
    is_struck: bool,
    had_choice: bool,
}

impl Usual {
    fn of<'a>(outcomes: &[Outcome<'a>], samples: &[&Sample<'_, 'a>]) -> Self {
        let stances = outcomes
            .iter()
            .zip(samples)
            .flat_map(|(outcome, sample)| outcome.nodes.iter().map(|&node| Stance::of(node, sample.record)));
        let is_struck = outcomes.iter().flat_map(|outcome| &outcome.nodes).any(|&node| is_struck(node));
        Self {
            stances: stances.collect(),
            is_struck,
            had_choice: outcomes.iter().any(|outcome| outcome.had_choice),
        }
    }

    fn has(&self, stance: &Stance) -> bool {
        self.stances.iter().any(|known| stance.is_like(known))
    }
}
