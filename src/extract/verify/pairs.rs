//! Drift that show only when each record is laid beside its old self.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::TextClass;
use super::change::{Change, MANY, SEVERAL, Values};
use crate::base::hint::quote;

/// How many records are looked for on the page.
const SOUGHT: usize = 20;

/// The old and new value of a property, by a name for the record. Only records with one value in both versions.
type Paired<'f> = FxHashMap<&'f str, (&'f str, &'f str)>;

/// A property that gives in each record what another gave.
pub struct Shift<'c, 'f> {
    pub change: &'c Change<'f>,
    pub from: &'c Change<'f>,
    /// The names of some records, each with the value that the property had in it.
    pub old: Vec<(&'f str, &'f str)>,
}

pub struct Pairs<'c, 'f> {
    changes: &'c [Change<'f>],
    paired: Vec<Paired<'f>>,
}

impl<'c, 'f> Pairs<'c, 'f> {
    /// A record with no `id` gets another IRI when a value changes, so records go by their names where they have any.
    pub fn new(changes: &'c [Change<'f>]) -> Self {
        let is_name = |change: &&Change| {
            let Values { stated, texts, .. } = &change.old;
            stated.len() > 1 && stated.len() == texts.len() && TextClass::of(stated[0].1) == TextClass::Text
        };
        let kept = |change: &&Change| change.old.texts.len() - change.lost.len();
        let naming = changes.iter().filter(is_name).filter(|change| kept(change) > 0).max_by_key(kept);
        let [old_names, new_names] = [naming.map(|change| &change.old), naming.map(|change| &change.new)]
            .map(|names| names.map(single).unwrap_or_default());
        let pair = |change: &Change<'f>| {
            let named = |(subject, text), names: &FxHashMap<&'f str, &'f str>| {
                (names.get(subject).copied().unwrap_or(subject), text)
            };
            let old: FxHashMap<_, _> =
                single(&change.old).into_iter().map(|one| named(one, &old_names)).collect();
            let new = single(&change.new).into_iter().map(|one| named(one, &new_names));
            new.filter_map(|(name, new)| Some((name, (*old.get(name)?, new)))).collect()
        };
        Self { changes, paired: changes.iter().map(pair).collect() }
    }

    fn changed(&self, at: usize) -> Vec<(&'f str, (&'f str, &'f str))> {
        let pairs = self.paired[at].iter().map(|(&name, &pair)| (name, pair));
        pairs.filter(|(_, (old, new))| old != new).sorted().collect()
    }

    /// That may be a new column before it, or honest, as with last week's rank. Only the page can tell.
    pub fn shift(&self, at: usize) -> Option<Shift<'c, 'f>> {
        let changed = Some(self.changed(at)).filter(|changed| changed.len() >= MANY)?;
        let (from, _) = self.changes.iter().zip(&self.paired).find(|(_, other)| {
            let taken =
                changed.iter().filter(|(name, (_, new))| other.get(name).is_some_and(|(old, _)| old == new));
            is_most(taken.count(), changed.len())
        })?;
        let old = changed.into_iter().take(SOUGHT).map(|(name, (old, _))| (name, old)).collect();
        Some(Shift { change: &self.changes[at], from, old })
    }

    /// What is wrong with the change at this position.
    pub fn drift(&self, at: usize) -> Option<String> {
        let changed = self.changed(at);
        let &(_, (old, new)) = changed.first()?;
        let is_rule = |count| is_most(count, changed.len());
        if is_rule(changed.iter().filter(|(_, (old, new))| is_transposed(old, new)).count()) {
            let (old, new) = (quote(old), quote(new));
            return Some(format!(
                "now gives {new} for {old}: day and month have traded places; set its `format`"
            ));
        }
        let (other, _) = self.changes.iter().zip(&self.paired).find(|(_, other)| {
            let traded =
                changed.iter().filter(|&&(name, (old, new))| other.get(name) == Some(&(new, old))).count();
            traded >= SEVERAL && is_rule(traded)
        })?;
        Some(format!("now gives what `{}` gave, such as {}", other.name, quote(new)))
    }
}

pub fn is_most(count: usize, all: usize) -> bool {
    count * 10 >= all * 9
}

/// The value of each subject that has only one.
fn single<'f>(values: &Values<'f>) -> FxHashMap<&'f str, &'f str> {
    let mut found = FxHashMap::default();
    for &(subject, text) in &values.stated {
        found.entry(subject).and_modify(|only| *only = None).or_insert(Some(text));
    }
    found.into_iter().filter_map(|(subject, only)| Some((subject, only?))).collect()
}

/// Whether two dates in machine form differ only by the order of month and day.
fn is_transposed(old: &str, new: &str) -> bool {
    let turned = || {
        let (year, month, day, time) = (old.get(..4)?, old.get(5..7)?, old.get(8..10)?, old.get(10..)?);
        Some(format!("{year}-{day}-{month}{time}"))
    };
    old.get(4..5) == Some("-") && turned().is_some_and(|turned| turned == new)
}
