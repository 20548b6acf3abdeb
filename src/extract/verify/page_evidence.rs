//! Asks the new page itself: a value that is gone from the facts but not from the page was missed.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::TextClass;
use super::change::Change;
use super::pairs::{Shift, is_most};
use crate::base::hint::quote;
use crate::base::html::{self, is_aside};
use crate::base::iri;
use crate::base::value::{Datatype, Locale, Reader};
use crate::extract::wrapper::Form;
use crate::extract::wrapper::indexed::{IndexedPage, PageValue, ValueLocation, key};

/// How many of a property's lost values are looked for.
const SOUGHT: usize = 50;
/// Shorter text stands on any page by chance.
const SIGNIFICANT_BYTES: usize = 4;

/// What only the page can settle about a change.
pub struct Suspicion<'c, 'f> {
    pub change: &'c Change<'f>,
    /// Whether the values are one list of phrases, none of which would stand on the page by chance.
    is_phrases: bool,
    /// The lost values that may be on the page, and how many were looked at.
    sought: Vec<&'f str>,
    lost: usize,
    additions: Vec<(Vec<&'f str>, Vec<&'f str>)>,
}

impl<'c, 'f> Suspicion<'c, 'f> {
    /// `None` for most honest changes, which so cost no second parse. `source` is the page's markup.
    pub fn of(change: &'c Change<'f>, all: &[Change], source: &str) -> Option<Self> {
        let lost = change.lost.iter().copied().take(SOUGHT);
        let is_recast =
            |old: &str| change.gained.iter().take(SOUGHT).all(|new| TextClass::of(new) != TextClass::of(old));
        let stated = &change.old.stated;
        let phrases = stated
            .iter()
            .filter(|(_, text)| text.contains(' ') && TextClass::of(text) == TextClass::Text)
            .count();
        let is_phrases = stated.len() > 1
            && phrases * 2 >= stated.len()
            && stated.iter().map(|(subject, _)| subject).all_equal();
        // An old price may well stay on the page, struck out.
        let is_distinctive = |old: &&str| {
            old.len() >= SIGNIFICANT_BYTES
                && (is_phrases
                    || TextClass::of(old) == TextClass::Text
                    || (!change.gained.is_empty() && is_recast(old)))
        };
        let has_moved = |old: &&str| all.iter().any(|other| other.new.has(old) && !other.old.has(old));
        let may_stand = |old: &&str| {
            let own = if change.old.has_links { old.trim_end_matches('/').rsplit('/').next() } else { None };
            let longest = own
                .unwrap_or(old)
                .split(|letter: char| !letter.is_ascii_alphanumeric())
                .max_by_key(|word| word.len());
            source.contains(longest.unwrap_or_default())
        };
        let sought =
            lost.clone().filter(is_distinctive).filter(|old| !has_moved(old)).filter(may_stand).collect_vec();
        let suspicion =
            Self { change, is_phrases, lost: lost.count(), sought, additions: change.additions() };
        let is_open = !change.new.stated.is_empty() && suspicion.is_much(suspicion.sought.len());
        (is_open || !suspicion.additions.is_empty()).then_some(suspicion)
    }

    fn is_much(&self, standing: usize) -> bool {
        standing > 0 && standing * 3 >= self.lost
    }
}

/// A page's places, by the key of their text.
pub struct PageEvidence<'s, 'a>(FxHashMap<String, Vec<&'s PageValue<'a>>>);

impl<'s, 'a> PageEvidence<'s, 'a> {
    pub fn new(indexed: &'s IndexedPage<'a>) -> Self {
        let mut places: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for page_value in indexed.page_values(indexed.evaluator.root) {
            let key = match page_value.value.form {
                Form::Href => iri::resolve(indexed.evaluator.base, &page_value.value.text),
                _ => page_value.plain_key(),
            };
            places.entry(key.unwrap_or_else(|| page_value.key.clone())).or_default().push(page_value);
        }
        Self(places)
    }

    fn places(&self, text: &str) -> &[&'s PageValue<'a>] {
        self.0.get(&key(text)).map_or(&[], Vec::as_slice)
    }

    pub fn drift(&self, suspicion: &Suspicion) -> Option<String> {
        self.missed(suspicion)
            .or_else(|| suspicion.additions.iter().take(SOUGHT).find_map(|(kept, got)| self.stray(kept, got)))
    }

    /// Says so if the values that the property had still stand in their rows.
    pub fn shifted(&self, Shift { from, old, .. }: &Shift) -> Option<String> {
        let reader = Reader::new(Datatype::Decimal, &Locale::default(), None).ok()?;
        let stands = |(name, old): &&(&str, &str)| {
            let nodes = self.places(name).iter().filter_map(|page_value| page_value.node());
            let rows =
                nodes.filter_map(|node| html::lineage(node).find(|&outer| html::name(outer) == Some("tr")));
            let mut cells = rows.flat_map(|row| row.children()).map(|cell| html::text(&[cell], None));
            cells.any(|cell| cell == *old || reader.read(&cell).is_ok_and(|number| number == *old))
        };
        is_most(old.iter().filter(stands).count(), old.len())
            .then(|| format!("now gives what `{}` gave, and its own values are in another column", from.name))
    }

    fn missed(&self, suspicion: &Suspicion) -> Option<String> {
        let Change { old, gained, .. } = suspicion.change;
        // A script's state may hold records that the page no longer shows.
        // One that has left a list may well stay among the "most read".
        let is_shown = |page_value: &&PageValue| match page_value.place {
            ValueLocation::Script(..) => false,
            _ => old.stated.len() == 1 || suspicion.is_phrases || !page_value.node().is_some_and(is_aside),
        };
        let is_inside = |old: &str| {
            let old = key(old);
            let holds = |(text, page_values): (&String, &Vec<&PageValue>)| {
                text.len() < old.len() + 4 && text.contains(&old) && page_values.iter().any(is_shown)
            };
            !gained.iter().any(|new| key(new).contains(&old)) && self.0.iter().any(holds)
        };
        // An item of a list may have a bullet or a comma beside it.
        let stands =
            |old: &&&str| self.places(old).iter().any(is_shown) || (suspicion.is_phrases && is_inside(old));
        let standing = suspicion.sought.iter().filter(stands).collect_vec();
        let first = **standing.first().filter(|_| suspicion.is_much(standing.len()))?;
        if let ([_], [new, ..]) = (&old.stated[..], &gained[..]) {
            // "In stock" may honestly give way, and still be said of another product. A page's name may not.
            let is_drift = if old.has_links {
                // An image that is now loaded late keeps its address in another attribute.
                let elements = |link| self.places(link).iter().filter_map(|page_value| page_value.node());
                elements(first).any(|node| elements(new).contains(&node))
            } else {
                self.places(first).iter().any(|page_value| names_page(page_value))
                    || is_variant(first, new)
                    || TextClass::of(new) != TextClass::of(first)
            };
            return is_drift
                .then(|| format!("now gives {}, though {} is still on the page", quote(new), quote(first)));
        }

        let is_distinct = old.texts.len() * 10 >= old.stated.len() * 9;
        let is_drift = suspicion.is_phrases
            || (is_distinct && standing.len() >= 2 && standing.len() * 5 >= old.texts.len().min(SOUGHT));
        is_drift.then(|| match standing.len() {
            1 => format!("no longer gives {}, which is still on the page", quote(first)),
            count => {
                format!("no longer gives {count} values that are still on the page, such as {}", quote(first))
            }
        })
    }

    /// An added value that stands in another kind of place than the others, or that the page's own data lacks.
    fn stray(&self, kept: &[&str], got: &[&str]) -> Option<String> {
        let outlines = |text: &&str| {
            self.places(text).iter().map(|page_value| outline(page_value)).collect::<BTreeSet<_>>()
        };
        let (kept_places, got_places) =
            (kept.iter().take(SOUGHT).map(outlines).collect_vec(), got.iter().map(outlines));
        let usual: BTreeSet<&String> = kept_places.iter().flatten().collect();
        let is_list = |place: &String| {
            kept.len() > 1
                && place.starts_with('$')
                && kept_places.iter().all(|places| places.contains(place))
        };
        let lists = usual.iter().copied().filter(|place| is_list(place)).collect_vec();
        let (stray, _) = got.iter().zip(got_places).take(SOUGHT).find(|(_, places)| {
            let is_foreign = !usual.is_empty() && places.iter().all(|place| !usual.contains(place));
            let is_unlisted = !lists.is_empty() && lists.iter().all(|&list| !places.contains(list));
            !places.is_empty() && (is_foreign || is_unlisted)
        })?;
        Some(format!("now also gives {}, which does not stand with its other values", quote(stray)))
    }
}

/// Whether two texts are wordings of one thing: one holds the other, or most of its words.
fn is_variant(one: &str, other: &str) -> bool {
    let words = |text: &str| {
        text.split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect::<BTreeSet<_>>()
    };
    let (own, others) = (words(one), words(other));
    let shared = own.intersection(&others).count();
    own == others
        || one.contains(other)
        || other.contains(one)
        || (shared >= 2 && shared * 2 > own.len() && !one.contains(char::is_numeric))
}

fn names_page(page_value: &PageValue) -> bool {
    match &page_value.place {
        ValueLocation::Element(node) | ValueLocation::OwnText(node) => {
            matches!(html::name(*node), Some("h1" | "title"))
        }
        ValueLocation::Attribute(node, _) => html::name(*node) == Some("meta"),
        ValueLocation::Embedded(_, leaf) => matches!(&*leaf.general, "$.name" | "$.headline"),
        ValueLocation::Script(..) => false,
    }
}

/// What kind of place a value is: the tags that lead to it, and its first class. Embedded data starts with `$`.
fn outline(page_value: &PageValue) -> String {
    match &page_value.place {
        ValueLocation::Embedded(class, leaf) => format!("{} {class}", leaf.general),
        ValueLocation::Script(_, leaf) => format!("script {}", leaf.general),
        ValueLocation::Element(node) | ValueLocation::OwnText(node) | ValueLocation::Attribute(node, _) => {
            let class = html::attribute(*node, "class").and_then(|classes| classes.split_whitespace().next());
            let tags = std::iter::once(*node).chain(node.ancestors()).filter_map(html::name);
            tags.chain(class).join(" ")
        }
    }
}
