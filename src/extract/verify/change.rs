//! How the values of one property differ between two versions of a page, and whether that is drift.
//!
//! New prices and new records are honest change. Drift is what no change of the data explains.

use std::sync::LazyLock;

use itertools::Itertools;
use oxigraph::model::{NamedNode, NamedOrBlankNode, Term, Triple};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::TextClass;
use crate::base::hint::quote;
use crate::extract::wrapper::indexed::key;

/// So many values must agree before a pattern among them is no coincidence.
pub const SEVERAL: usize = 3;
pub const MANY: usize = 5;
/// How many values are compared with every other.
const PAIRED: usize = 100;
/// No honest change moves the middle of a page's numbers by this factor. Cents for pounds do.
const LEAP: f64 = 30.0;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"undefined|null|nan|n/a|tbd|loading\W*|lorem ipsum.*|\[object \w+\]|[-–—?.…]+";
    let links = r"data:image/.{0,300}|about:blank|\w+://\S*(?:#|/undefined|/null)";
    let faults = r"(?:error )?(?:[45]\d\d\W+)?(?:(?:page )?not found|access denied|service unavailable|bad gateway|internal server error|too many requests)\W*|403 forbidden|just a moment\W+";
    Regex::new(&format!(r"(?i)^(?:{words}|{links}|{faults})$|\{{\{{.*\}}\}}|\$\{{.*\}}"))
        .expect("a valid regex")
});
static MARKUP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"</[a-z][a-z0-9]*>|<br ?/?>").expect("a valid regex"));

type Test<'t> = &'t dyn Fn(&str) -> bool;

/// The values of a property in one version of a page.
pub struct Values<'f> {
    /// Each with its subject.
    pub stated: Vec<(&'f str, &'f str)>,
    /// Each different value, by its key.
    pub texts: FxHashMap<String, &'f str>,
    pub has_links: bool,
}

impl<'f> Values<'f> {
    fn of(facts: &[&'f Triple], predicate: &NamedNode) -> Self {
        let own = facts.iter().filter(|fact| fact.predicate == *predicate);
        let stated = own.clone().filter_map(|fact| match (&fact.subject, &fact.object) {
            (NamedOrBlankNode::NamedNode(subject), Term::Literal(value)) => {
                Some((subject.as_str(), value.value()))
            }
            (NamedOrBlankNode::NamedNode(subject), Term::NamedNode(link)) => {
                Some((subject.as_str(), link.as_str()))
            }
            _ => None,
        });
        let stated = stated.unique().collect_vec();
        let texts = stated.iter().map(|&(_, text)| (key(text), text)).collect();
        Self { texts, stated, has_links: own.clone().any(|fact| fact.object.is_named_node()) }
    }

    pub fn has(&self, text: &str) -> bool {
        self.texts.contains_key(&key(text))
    }

    /// The values that the other version lacks, in order.
    fn beyond(&self, other: &Self) -> Vec<&'f str> {
        self.texts
            .iter()
            .filter(|(key, _)| !other.texts.contains_key(*key))
            .map(|(_, text)| *text)
            .sorted()
            .collect()
    }

    fn median(&self) -> Option<f64> {
        let numbers: Option<Vec<f64>> = self.stated.iter().map(|(_, text)| text.parse().ok()).collect();
        let numbers = numbers.filter(|numbers| numbers.len() >= MANY)?;
        numbers.iter().map(|number| number.abs()).sorted_by(f64::total_cmp).nth(numbers.len() / 2)
    }
}

pub struct Change<'f> {
    pub predicate: &'f NamedNode,
    /// The predicate as the mapping writes it.
    pub name: String,
    pub old: Values<'f>,
    pub new: Values<'f>,
    pub lost: Vec<&'f str>,
    pub gained: Vec<&'f str>,
}

impl<'f> Change<'f> {
    pub fn new(predicate: &'f NamedNode, name: String, old: &[&'f Triple], new: &[&'f Triple]) -> Self {
        let (old, new) = (Values::of(old, predicate), Values::of(new, predicate));
        Self { predicate, name, lost: old.beyond(&new), gained: new.beyond(&old), old, new }
    }

    /// What is wrong, as far as the values alone show it. `all` are the page's changes, this one among them.
    pub fn drift(&self, all: &[Self]) -> Option<String> {
        if self.old.stated.is_empty() || self.gained.is_empty() {
            return None;
        }
        let swapped =
            all.iter().find(|other| other.predicate != self.predicate && self.has_taken_from(other));
        let swapped = swapped
            .map(|other| format!("now gives what `{}` gave, such as {}", other.name, quote(self.gained[0])));
        swapped
            .or_else(|| self.placeholder())
            .or_else(|| self.collapse())
            .or_else(|| self.padding())
            .or_else(|| self.shortening())
            .or_else(|| self.scale_change())
    }

    fn takes_from(&self, other: &Self) -> bool {
        let shared = |own: &Values| own.texts.keys().filter(|key| other.old.texts.contains_key(*key)).count();
        shared(&self.new) * 2 > self.new.texts.len()
            && shared(&self.old) * 4 <= self.old.texts.len()
            && self.lost.len() * 2 > self.old.texts.len()
    }

    /// Yesterday's price may honestly become today's old price, so numbers must trade places both ways.
    fn has_taken_from(&self, other: &Self) -> bool {
        let is_text = self.gained.iter().any(|text| TextClass::of(text) == TextClass::Text);
        let was_text = self.lost.iter().any(|text| TextClass::of(text) == TextClass::Text);
        let signs = [self.gained.len() >= SEVERAL, is_text || was_text, other.takes_from(self)];
        signs.into_iter().filter(|&sign| sign).count() >= 2 && self.takes_from(other)
    }

    /// A label, a placeholder or markup where there never was one.
    fn placeholder(&self) -> Option<String> {
        let own_name = crate::base::iri::local_name(self.predicate.as_str());
        let is_label = |text: &str| text.ends_with(':') || text.eq_ignore_ascii_case(own_name);
        let most = self.new.stated.len() / 2 + 1;
        let tests: [(&str, Test<'_>, usize); 3] = [
            ("a label", &is_label, most),
            ("a placeholder", &|text| PLACEHOLDER.is_match(text), most),
            ("markup", &|text| text.contains('<') && MARKUP.is_match(text), 1),
        ];
        tests.into_iter().find_map(|(what, test, needed)| {
            let found = self.new.stated.iter().map(|(_, text)| *text).filter(|text| test(text)).collect_vec();
            (found.len() >= needed
                && self.old.stated.iter().filter(|(_, text)| test(text)).count() * 4 < found.len())
            .then(|| format!("now gives {what}: {}", quote(found[0])))
        })
    }

    /// Everything may go on sale at one price, but not at none.
    fn collapse(&self) -> Option<String> {
        let only = self.new.texts.values().exactly_one().ok()?;
        let is_amount =
            TextClass::of(only) == TextClass::Number && only.contains(|digit| ('1'..='9').contains(&digit));
        (self.old.texts.len() >= MANY && self.new.stated.len() >= MANY && !is_amount).then(|| {
            format!(
                "gave {} different values, and now gives {} in every record",
                self.old.texts.len(),
                quote(only)
            )
        })
    }

    /// Most of the old texts are still read, but with something around them.
    fn padding(&self) -> Option<String> {
        let lost = self
            .lost
            .iter()
            .filter(|text| !self.old.has_links && TextClass::of(text) == TextClass::Text)
            .take(PAIRED);
        let padded = lost.filter_map(|old| {
            let is_around = |new: &&&str| {
                new.split_once(old).is_some_and(|(_, after)| !after.starts_with(char::is_numeric))
            };
            Some((old, self.gained.iter().take(PAIRED).find(is_around)?))
        });
        let padded = padded.collect_vec();
        let (old, new) = padded.first()?;
        let is_labelled = new.strip_suffix(**old).is_some_and(|start| start.trim_end().ends_with(':'));
        ((padded.len() >= SEVERAL || is_labelled) && padded.len() * 2 > self.old.texts.len().min(PAIRED))
            .then(|| {
                format!("now gives its old values with more around them: {} for {}", quote(new), quote(old))
            })
    }

    /// Texts that were whole now end in an ellipsis.
    fn shortening(&self) -> Option<String> {
        let is_cut = |text: &&&str| text.ends_with('…') || text.ends_with("...");
        if self.old.texts.values().any(|text| is_cut(&text)) {
            return None;
        }
        self.gained.iter().filter(is_cut).take(PAIRED).find_map(|new| {
            let start = Some(new.trim_end_matches(['…', '.', ' '])).filter(|start| !start.is_empty())?;
            let old =
                self.lost.iter().take(PAIRED).find(|old| old.len() > new.len() && old.starts_with(start))?;
            Some(format!("now gives its old values cut short: {} for {}", quote(new), quote(old)))
        })
    }

    fn scale_change(&self) -> Option<String> {
        let (old, new) = (self.old.median()?, self.new.median()?);
        (old.min(new) >= 1.0 && old.max(new) >= LEAP * old.min(new))
            .then(|| format!("was typically {old}, and is now typically {new}"))
    }

    /// For each subject that kept values and got more, those that it kept and those that it got.
    pub fn additions(&self) -> Vec<(Vec<&'f str>, Vec<&'f str>)> {
        let before: FxHashSet<_> = self.old.stated.iter().collect();
        let subjects = self.new.stated.iter().into_group_map_by(|(subject, _)| *subject).into_values();
        let parted = subjects.filter(|stated| stated.len() > 1).map(|stated| {
            let (kept, got): (Vec<_>, Vec<_>) =
                stated.into_iter().partition(|stated| before.contains(stated));
            let [kept, got] =
                [kept, got].map(|stated| stated.into_iter().map(|(_, text)| text).collect_vec());
            (kept, got)
        });
        parted.filter(|(kept, got)| !kept.is_empty() && !got.is_empty()).sorted().collect()
    }
}
