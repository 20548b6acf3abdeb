//! Finds a field or a list again when none of its old values is left, by similarity to those values.

use itertools::{Itertools, iproduct};

use crate::base::html::{Node, Selector, lineage};
use crate::extract::wrapper::indexed::{IndexedPage, PageValue, key};
use crate::tools::learn::paths::{self, Paths};
use crate::tools::learn::pattern::ValuePattern;
use crate::tools::learn::ranking::RuleSet;
use crate::tools::learn::rule::{Path, Rule};
use crate::tools::learn::selectors;
use crate::tools::learn::spec::{FieldSpec, Keys, Sample, spread};

/// How many records are read, how many values of a record generate candidates, and how many are tried.
const RECORDS: usize = 40;
const SPOTS: usize = 40;
const TRIED: usize = 600;
/// The lowest similarity, from 0 to 1, at which values count as the same field.
const ALIKE: f64 = 0.6;
/// By how much the best path must beat every path that reads other values.
const MARGIN: f64 = 1.0;

/// The values of a field in each of some records.
pub struct Column(pub Vec<Vec<String>>);

impl Column {
    fn values(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flatten().map(String::as_str)
    }

    pub fn looks(&self) -> ValuePattern {
        ValuePattern::of(self.values())
    }

    /// The share of records with a value, the values per such record, and the share of distinct values.
    pub fn statistics(&self) -> [f64; 3] {
        let filled = self.0.iter().filter(|values| !values.is_empty()).count();
        let count = self.values().count();
        [(filled, self.0.len()), (count, filled), (self.values().unique().count(), count)]
            .map(|(part, whole)| part as f64 / whole.max(1) as f64)
    }

    fn resemblance(&self, other: &Self) -> f64 {
        let statistics =
            self.statistics().into_iter().zip(other.statistics()).map(|(one, other)| ratio(one, other));
        statistics.product::<f64>() * self.looks().resemblance(&other.looks())
    }

    /// Whether in most records a value of one contains a value of the other.
    fn overlaps(&self, other: &Self) -> bool {
        let is_shared = |(one, other): &(&Vec<String>, &Vec<String>)| {
            iproduct!(*one, *other).any(|(one, other)| one.contains(&**other) || other.contains(&**one))
        };
        self.0.iter().zip(&other.0).filter(is_shared).count() * 2 > self.0.len()
    }
}

fn ratio(one: f64, other: f64) -> f64 {
    one.min(other) / one.max(other).max(f64::MIN_POSITIVE)
}

/// What is known of a field that is lost.
pub struct LostField<'l> {
    pub spec: &'l FieldSpec,
    pub old: Column,
    /// The words of its name and of its old rule.
    pub words: Vec<String>,
    /// Whether a rule must contain one of those words, because many numbers on a page look alike.
    pub needs_word: bool,
    /// The keys of the values that the other fields still read.
    pub taken: &'l Keys,
}

impl LostField<'_> {
    /// The rule whose values are most like the old ones, unless another place fits as well.
    pub fn find(&self, samples: &[Sample]) -> Option<RuleSet> {
        let (samples, looks) = (spread(samples, RECORDS).collect_vec(), self.old.looks());
        let old = Column(spread(&self.old.0, samples.len()).cloned().collect());
        let mut paths = Paths::new(&self.spec.name, samples.len() > 1);
        for sample in spread(&samples, 3) {
            for page_value in alike(self.spec, &looks, sample.indexed, sample.record).into_iter().take(SPOTS)
            {
                paths.add_spot(sample, page_value, None, 0.0);
            }
        }
        let paths = paths.ranked().into_iter().map(|(path, cost)| (self.name_match(&path), path, cost));
        let paths = paths.filter(|(name_match, ..)| !self.needs_word || *name_match >= 0.75).take(TRIED);
        let scored = paths.filter_map(|(name_match, path, cost)| {
            let path = self.spec.without_struck(&path, &samples).unwrap_or(path);
            let column = self.read(&path, &samples)?;
            let resemblance = old.resemblance(&column);
            let taken = column.values().filter(|value| self.taken.contains(&key(value))).count();
            let rank = 20.0 * resemblance + 3.0 * name_match - 0.7 * cost;
            let is_plausible = resemblance >= ALIKE && taken * 2 <= column.values().count();
            is_plausible.then_some((rank, path, cost, column))
        });
        let mut scored = scored.sorted_by(|one, other| other.0.total_cmp(&one.0));
        let (best, path, cost, column) = scored.next()?;
        let is_ambiguous = scored.any(|(rank, _, _, other)| rank > best - MARGIN && !other.overlaps(&column));
        (!is_ambiguous).then(|| RuleSet::single(Rule { path, ..Rule::default() }, cost, Vec::new()))
    }

    /// The best Levenshtein similarity between a word of the path and one of the field; 1 for a substring.
    fn name_match(&self, path: &Path) -> f64 {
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
        let records = samples.iter().map(|sample| {
            let (texts, refused) =
                self.spec.finish(sample.indexed, &self.spec.transform, sample.texts(&value));
            (refused == 0).then(|| texts.into_iter().map(|text| text.text).unique().collect())
        });
        records.collect::<Option<_>>().map(Column)
    }
}

/// The values in or just after a record whose values look like the old ones, the most alike first.
fn alike<'s, 'a>(
    spec: &FieldSpec,
    looks: &ValuePattern,
    indexed: &'s IndexedPage<'a>,
    record: Node<'a>,
) -> Vec<&'s PageValue<'a>> {
    let page_values =
        std::iter::once(record).chain(paths::siblings(record)).flat_map(|scope| indexed.page_values(scope));
    let scored = page_values.filter(|page_value| !spec.skips(page_value)).filter_map(|page_value| {
        let (texts, _) = indexed.evaluator.finish(&spec.transform, vec![page_value.value.clone()]);
        Some((looks.similarity(&texts.first()?.text), page_value))
            .filter(|(similarity, _)| *similarity >= ALIKE)
    });
    scored.sorted_by(|one, other| other.0.total_cmp(&one.0)).map(|(_, page_value)| page_value).collect()
}

/// A selector with about `count` matches, each with a value similar to every field. The key field is first.
pub fn records<'a>(
    indexed: &IndexedPage<'a>,
    fields: &[(&FieldSpec, ValuePattern)],
    count: usize,
) -> Option<String> {
    let ((spec, looks), root) = (fields.first()?, indexed.evaluator.root);
    let nodes = alike(spec, looks, indexed, root).into_iter().filter_map(PageValue::node).take(TRIED);
    let around = nodes.flat_map(|node| lineage(node).take(6)).unique_by(Node::id);
    let choices = around.flat_map(|node| selectors::names(node).into_iter().chain(selectors::as_child(node)));
    let scored = choices.unique_by(|choice| choice.css.clone()).take(TRIED).filter_map(|choice| {
        let matches = Selector::parse(&choice.css).ok()?.select(root);
        let size = Some(ratio(matches.len() as f64, count as f64)).filter(|&size| size > 0.5)?;
        let holds = |&record: &Node<'a>, (spec, looks): &(&FieldSpec, ValuePattern)| {
            let own = indexed.page_values(record).as_ptr_range();
            let found = alike(spec, looks, indexed, record);
            let is_inside = found.iter().any(|&page_value| own.contains(&std::ptr::from_ref(page_value)));
            if is_inside { 1.0 } else { 0.5 * found.len().min(1) as f64 }
        };
        let tries = iproduct!(spread(&matches, 5), fields).map(|(record, field)| holds(record, field));
        let tries = tries.collect_vec();
        let coverage = tries.iter().sum::<f64>() / tries.len() as f64;
        (coverage >= ALIKE).then_some((20.0 * coverage + 10.0 * size - choice.cost, choice.css))
    });
    scored.min_by(|one, other| other.0.total_cmp(&one.0)).map(|(_, css)| css)
}
