//! Finds a field or a list again when none of its old values is left, by what they looked like.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::base::html::{Node, Selector};
use crate::extract::verify::Looks;
use crate::extract::wrapper::sheet::{Sheet, Spot};
use crate::tools::learn::fit::{Answer, Candidate};
use crate::tools::learn::goal::{Goal, Sample, spread};
use crate::tools::learn::paths::{self, Paths};
use crate::tools::learn::rule::{Path, Rule};
use crate::tools::learn::selectors;

/// How many records are read, how many places in each of a few are followed up, and how many paths are tried.
const RECORDS: usize = 40;
const SPOTS: usize = 40;
const TRIED: usize = 600;
/// The least resemblance that is taken for the same field, from 0 to 1.
const ALIKE: f64 = 0.6;
/// By how much the best path must beat every path to other values.
const MARGIN: f64 = 1.0;

/// The values of a field in each of some records.
pub struct Column(pub Vec<Vec<String>>);

impl Column {
    fn values(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flatten().map(String::as_str)
    }

    pub fn looks(&self) -> Looks {
        Looks::of(self.values())
    }

    /// The share of records with a value, the values in each of those, and the share of values that differ.
    fn habits(&self) -> [f64; 3] {
        let (filled, count) =
            (self.0.iter().filter(|values| !values.is_empty()).count(), self.values().count());
        [(filled, self.0.len()), (count, filled), (self.values().unique().count(), count)]
            .map(|(part, whole)| part as f64 / whole.max(1) as f64)
    }

    fn resemblance(&self, other: &Self) -> f64 {
        let habits = self.habits().into_iter().zip(other.habits()).map(|(one, other)| ratio(one, other));
        habits.product::<f64>() * self.looks().resemblance(&other.looks())
    }

    /// Whether the two were read from the same places, with more or less around them.
    fn overlaps(&self, other: &Self) -> bool {
        let is_shared = |(one, other): &(&Vec<String>, &Vec<String>)| {
            one.iter()
                .cartesian_product(*other)
                .any(|(one, other)| one.contains(&**other) || other.contains(&**one))
        };
        self.0.iter().zip(&other.0).filter(is_shared).count() * 2 > self.0.len()
    }
}

fn ratio(one: f64, other: f64) -> f64 {
    one.min(other) / one.max(other).max(f64::MIN_POSITIVE)
}

/// What is known of a field that is lost.
pub struct Lost<'l> {
    pub goal: &'l Goal,
    pub old: Column,
    /// The words of its name and of its old rule.
    pub words: Vec<String>,
    /// Whether a rule must have one of those words. Many a number on a page looks like any other.
    pub needs_word: bool,
    /// The keys of the values that the other fields still read.
    pub taken: &'l BTreeSet<String>,
}

impl Lost<'_> {
    /// The rule whose values are most like the old ones, unless another place fits as well.
    pub fn find(&self, samples: &[Sample]) -> Option<Answer> {
        let (samples, looks) = (spread(samples, RECORDS).collect_vec(), self.old.looks());
        let old = Column(spread(&self.old.0, samples.len()).cloned().collect());
        let mut paths = Paths::new(&self.goal.name, samples.len() > 1);
        for sample in spread(&samples, 3) {
            for spot in alike(self.goal, &looks, sample.sheet, sample.record).into_iter().take(SPOTS) {
                paths.add_spot(sample.sheet, sample.record, spot, None, 0.0);
            }
        }
        let paths = paths.ranked().into_iter().map(|(path, cost)| (self.kinship(&path), path, cost));
        let paths = paths.filter(|(kinship, ..)| !self.needs_word || *kinship >= 0.75).take(TRIED);
        let scored = paths.filter_map(|(kinship, path, cost)| {
            let path = self.goal.unstruck(&path, &samples).unwrap_or(path);
            let column = self.read(&path, &samples)?;
            let resemblance = old.resemblance(&column);
            let taken = column
                .values()
                .filter(|value| self.taken.contains(&crate::extract::wrapper::sheet::key(value)))
                .count();
            (resemblance >= ALIKE && taken * 2 <= column.values().count()).then_some((
                20.0 * resemblance + 3.0 * kinship - 0.7 * cost,
                path,
                cost,
                column,
            ))
        });
        let mut scored = scored.sorted_by(|one, other| other.0.total_cmp(&one.0));
        let (best, path, cost, column) = scored.next()?;
        let has_rival = scored.any(|(score, _, _, rival)| score > best - MARGIN && !rival.overlaps(&column));
        let rule = Rule { path, ..Rule::default() };
        (!has_rival).then(|| Answer::of(&Candidate { rule, cost, given: Vec::new() }))
    }

    /// From 0 to 1: how near a word of the path comes to one of the field's.
    fn kinship(&self, path: &Path) -> f64 {
        let words = selectors::words(&path.names());
        let pairs = words.iter().filter(|word| word.len() > 3).cartesian_product(&self.words);
        let nearness = pairs.map(|(new, old)| match new.contains(&**old) || old.contains(&**new) {
            true => 1.0,
            false => strsim::normalized_levenshtein(new, old),
        });
        nearness.fold(0.0, f64::max)
    }

    fn read(&self, path: &Path, samples: &[&Sample]) -> Option<Column> {
        let value = path.compile()?;
        let records = samples.iter().map(|Sample { sheet, record, .. }| {
            let (texts, refused) =
                self.goal.finish(sheet, &self.goal.ending, sheet.trial.texts(&value, *record));
            (refused == 0).then(|| texts.into_iter().map(|text| text.text).unique().collect())
        });
        records.collect::<Option<_>>().map(Column)
    }
}

/// The spots in or just after a record whose values look like the old ones, the most alike first.
fn alike<'s, 'a>(goal: &Goal, looks: &Looks, sheet: &'s Sheet<'a>, record: Node<'a>) -> Vec<&'s Spot<'a>> {
    let spots = std::iter::once(record).chain(paths::siblings(record)).flat_map(|scope| sheet.spots(scope));
    let scored = spots.filter(|spot| !goal.shuns(spot)).filter_map(|spot| {
        let (texts, _) = sheet.trial.finish(&goal.ending, vec![spot.value.clone()]);
        Some((looks.likeness(&texts.first()?.text), spot)).filter(|(likeness, _)| *likeness >= ALIKE)
    });
    scored.sorted_by(|one, other| other.0.total_cmp(&one.0)).map(|(_, spot)| spot).collect()
}

/// The selector that matches about `count` elements, each with something like every field. The key field is first.
pub fn records<'a>(sheet: &Sheet<'a>, fields: &[(&Goal, Looks)], count: usize) -> Option<String> {
    let ((goal, looks), root) = (fields.first()?, sheet.trial.root);
    let nodes = alike(goal, looks, sheet, root).into_iter().filter_map(Spot::node).take(TRIED);
    let around =
        nodes.flat_map(|node| std::iter::once(node).chain(node.ancestors()).take(6)).unique_by(Node::id);
    let choices = around.flat_map(|node| selectors::names(node).into_iter().chain(selectors::as_child(node)));
    let scored = choices.unique_by(|choice| choice.css.clone()).take(TRIED).filter_map(|choice| {
        let matches = Selector::parse(&choice.css).ok()?.select(root);
        let size = Some(ratio(matches.len() as f64, count as f64)).filter(|&size| size > 0.5)?;
        let holds = |&record: &Node<'a>, (goal, looks): &(&Goal, Looks)| {
            let own = sheet.spots(record).as_ptr_range();
            let found = alike(goal, looks, sheet, record);
            if found.iter().any(|&spot| own.contains(&std::ptr::from_ref(spot))) {
                1.0
            } else {
                0.5 * found.len().min(1) as f64
            }
        };
        let tries = spread(&matches, 5)
            .flat_map(|record| fields.iter().map(move |field| (record, field)))
            .collect_vec();
        let fullness =
            tries.iter().map(|(record, field)| holds(record, field)).sum::<f64>() / tries.len() as f64;
        (fullness >= ALIKE).then_some((20.0 * fullness + 10.0 * size - choice.cost, choice.css))
    });
    scored.min_by(|one, other| other.0.total_cmp(&one.0)).map(|(_, css)| css)
}
