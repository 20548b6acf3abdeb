//! The page itself as evidence: what is gone from the facts is still on the page, so the mapping missed it.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Tree;
use crate::base::hint::quote;
use crate::base::html::{self, is_aside};
use crate::extract::verify::comparison::{Column, Comparison};
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::profile::{self, MAGNITUDES};
use crate::extract::verify::thresholds::{
    CHANCE_BYTES, NEVER, PLAUSIBLE_AMOUNT, POSSIBLE, RARE, SOUGHT, UNUSUAL,
};
use crate::extract::verify::{Code, Evidence, TextClass, Version};
use crate::extract::wrapper::indexed::{IndexedPage, PageValue, ValueLocation, key};
use crate::extract::wrapper::{Form, Place, Text, notation};

pub fn detect(pages: &Comparison, tree: Tree, evidence: &mut Evidence) {
    let (source, _) = pages.page.text();
    let read: FxHashSet<&str> = pages.columns.iter().flat_map(|column| &column.new).copied().collect();
    for column in &pages.columns {
        let place = Some(Place::Field(column.field));
        // Looking in the source first saves most honest changes a second parse.
        let may_stand = |old: &&str| {
            let words = old
                .trim_end_matches('/')
                .rsplit('/')
                .next()
                .unwrap_or(old)
                .split(|it: char| !it.is_ascii_alphanumeric());
            let word = words.max_by_key(|word| word.len()).unwrap_or_default();
            !read.contains(old) && (source.contains(word) || TextClass::of(old) == TextClass::Number)
        };
        let emptied =
            column.pairs.iter().filter(|(_, new)| new.is_empty()).filter_map(|(old, _)| old.first());
        let emptied = emptied.map(String::as_str).filter(may_stand).take(SOUGHT).collect_vec();
        let is_recast = |old: &str| {
            !column.gained.is_empty()
                && column.gained.iter().all(|new| TextClass::of(new) != TextClass::of(old))
        };
        // An old price may well stay on the page beside the new one.
        let is_distinctive = |old: &&str| {
            old.len() >= CHANCE_BYTES.start && (TextClass::of(old) == TextClass::Text || is_recast(old))
        };
        let replaced = column.lost.iter().copied().take(SOUGHT).filter(|old| !emptied.contains(old));
        let replaced = replaced.filter(is_distinctive).filter(may_stand).collect_vec();
        let Some(tree) = emptied.first().or(replaced.first()).and_then(|_| tree.as_ref()) else { continue };
        let search = Search::new(pages, column, tree, tree.evaluator.root);
        let message = |old: &str| format!("no longer gives {}, which is still on the page", quote(old));

        let standing = emptied.iter().filter(|old| search.is_shown(old)).collect_vec();
        let has_unit = pages.baseline.total.histogram(pages.mapping, column.stated).unit().is_some();
        let is_specific = has_unit
            || pages.mapping.fields[column.stated].is_name()
            || standing.iter().any(|old| old.len() >= CHANCE_BYTES.end);
        let tally = Tally::new(standing.len(), emptied.len(), if is_specific { RARE } else { POSSIBLE });
        evidence.add(Code::FieldUnread, place, tally, || message(standing[0]));

        let (standing, tally) = search.replaced(column, &replaced);
        let (code, place) = match column.new.is_empty() {
            true => (Code::FieldUnread, Some(Place::Each(column.group))),
            false => (Code::ValuesUnread, place),
        };
        evidence.add(code, place, tally, || message(standing));
    }
    amounts(pages, tree, &read, evidence);
}

/// A part of the page, as one field would read each of its texts.
struct Search<'s, 'p>(FxHashMap<String, Vec<(&'s PageValue<'p>, Text)>>);

impl<'s, 'p> Search<'s, 'p> {
    fn new(pages: &Comparison, column: &Column, tree: &'s IndexedPage<'p>, scope: html::Node<'p>) -> Self {
        let mut found = FxHashMap::<_, Vec<_>>::default();
        for place in tree.page_values(scope) {
            let fields =
                [column.field, column.stated].into_iter().dedup().map(|field| &pages.mapping.fields[field]);
            let texts = fields
                .fold(vec![place.value.clone()], |texts, field| tree.evaluator.finish(&field.value, texts).0);
            for text in texts {
                found
                    .entry(place.plain_key().unwrap_or_else(|| key(&text.text)))
                    .or_default()
                    .push((place, text));
            }
        }
        Self(found)
    }

    fn places(&self, text: &str) -> impl Iterator<Item = &PageValue<'p>> {
        self.0.get(&key(text)).into_iter().flatten().map(|(place, _)| *place)
    }

    /// Whether a reader sees it as part of the main content.
    fn is_shown(&self, text: &str) -> bool {
        self.places(text).any(is_shown)
    }

    /// Counts the old values that the field should still give, although it gives others.
    fn replaced<'v>(&self, column: &Column, sought: &[&'v str]) -> (&'v str, Tally) {
        let is_phrase = |text: &&&str| text.contains(' ') && TextClass::of(text) == TextClass::Text;
        let is_one_list = column.pairs.iter().any(|(old, _)| old.len() > 1 && old.len() == column.old.len());
        let (standing, trials, honest) = match (&column.old[..], &column.gained[..]) {
            ([old], [new, ..]) => {
                (sought.iter().filter(|_| self.is_passed_over(old, new)).collect_vec(), 1, RARE)
            }
            // No phrase of a list is on the page by chance. It may have a bullet or a comma beside it.
            _ if is_one_list && column.old.iter().filter(is_phrase).count() * 2 >= column.old.len() => {
                let is_in =
                    |old: &str, text: &str| text.len() < old.len() + CHANCE_BYTES.start && text.contains(old);
                let stands = |old: &&&str| {
                    let old = key(old);
                    let mut places =
                        self.0.iter().filter(|(text, _)| is_in(&old, text)).flat_map(|(_, places)| places);
                    !column.gained.iter().any(|new| key(new).contains(&old) && key(new) != old)
                        && places.any(|(it, _)| !matches!(it.place, ValueLocation::Script(..)))
                };
                let standing = sought.iter().filter(stands).collect_vec();
                let honest =
                    if standing.len() * 3 >= column.lost.len().min(SOUGHT) { NEVER } else { POSSIBLE };
                (standing, column.lost.len().min(SOUGHT), honest)
            }
            // A record that has left a list may still be named on the page, but several rarely are.
            _ if column.old.iter().unique().count() * 10 >= column.old.len() * 9 => {
                let standing = sought.iter().filter(|old| self.is_shown(old)).collect_vec();
                (standing, column.lost.len().max(column.old.len() / 5).min(SOUGHT), UNUSUAL)
            }
            _ => (Vec::new(), 0, POSSIBLE),
        };
        (standing.first().map_or("", |old| **old), Tally::new(standing.len(), trials, honest))
    }

    /// "In stock" may honestly give way, and still be said of another product. The name of a page may not.
    fn is_passed_over(&self, old: &str, new: &str) -> bool {
        let nodes = |text| self.places(text).filter_map(PageValue::node);
        if old.contains("://") {
            // An image that is now loaded late keeps its address in another attribute.
            return nodes(old).any(|node| nodes(new).contains(&node));
        }
        let names_page = |value: &PageValue| match &value.place {
            ValueLocation::Element(node) | ValueLocation::OwnText(node) => {
                matches!(html::name(*node), Some("h1" | "title"))
            }
            ValueLocation::Attribute(node, _) => html::name(*node) == Some("meta"),
            ValueLocation::Embedded(_, leaf) => matches!(&*leaf.general, "$.name" | "$.headline"),
            ValueLocation::Script(..) => false,
        };
        let is_related = is_rewording(old, new) || TextClass::of(old) != TextClass::of(new);
        self.places(old)
            .any(|it| names_page(it) || (is_related && !matches!(it.place, ValueLocation::Script(..))))
    }
}

fn is_shown(value: &PageValue) -> bool {
    match value.place {
        ValueLocation::Element(node) | ValueLocation::OwnText(node) => {
            !is_aside(node) && !notation::is_crossed_out(node)
        }
        ValueLocation::Attribute(node, _) => {
            (value.value.form == Form::Href || value.key.contains('/')) && !is_aside(node)
        }
        ValueLocation::Script(..) | ValueLocation::Embedded(..) => false,
    }
}

/// Whether one text holds the other, or most of its words.
fn is_rewording(old: &str, new: &str) -> bool {
    let words = |text: &str| {
        text.split(|it: char| !it.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect::<FxHashSet<_>>()
    };
    let (own, others) = (words(old), words(new));
    let shared = own.intersection(&others).count();
    own == others
        || old.contains(new)
        || new.contains(old)
        || (shared >= 2 && shared * 2 > own.len() && !old.contains(char::is_numeric))
}

/// A record has no price, but shows an amount like the site's prices that no field reads.
fn amounts(pages: &Comparison, tree: Tree, read: &FxHashSet<&str>, evidence: &mut Evidence) {
    let mapping = pages.mapping;
    for column in &pages.columns {
        let usual = pages.baseline.total.histogram(mapping, column.stated);
        let rows = |version: &Version| version.profile.records_of(&mapping.entities[column.group].label);
        let gaps = |version| {
            rows(&version).saturating_sub(version.profile.histogram(mapping, column.stated).records as usize)
        };
        let Some(unit) = usual.unit().filter(|_| gaps(pages.new) > pages.old.map_or(0, gaps)) else {
            continue;
        };
        let (entity, Some(tree)) = (&mapping.entities[column.group], tree.as_ref()) else { return };
        let is_plausible = |number: f64| match column.old[..] {
            [old] => old
                .parse()
                .is_ok_and(|old: f64| (1.0 / PLAUSIBLE_AMOUNT..PLAUSIBLE_AMOUNT).contains(&(number / old))),
            _ => profile::magnitude(number)
                .is_some_and(|own| usual.sum(|it| MAGNITUDES.contains(&it) && it.abs_diff(own) <= 1) > 0),
        };
        let root = tree.evaluator.root;
        let records = entity.each.as_ref().map_or(vec![root], |each| tree.evaluator.records(each, root));
        let empty = records
            .into_iter()
            .filter(|&it| tree.evaluator.texts(&mapping.fields[column.field].value, it).is_empty());
        let amount = |record| {
            let found = Search::new(pages, column, tree, record).0.into_values().flatten();
            let amounts = found.filter(|(place, text)| {
                is_shown(place)
                    && place.key.len() < 2 * CHANCE_BYTES.end
                    && profile::unit(text.notation) == unit
                    && !read.contains(&*text.text)
                    && text.text.parse().is_ok_and(is_plausible)
            });
            amounts.map(|(place, _)| place.value.text.clone()).min()
        };
        // Records that had no price before may have shown such an amount all along.
        let found = empty.take(SOUGHT).filter_map(amount).skip(pages.old.map_or(0, gaps)).collect_vec();
        let tally = Tally::new(found.len(), found.len(), if pages.old.is_some() { RARE } else { UNUSUAL });
        let message = || format!("matches nothing, but the record shows {}", quote(&found[0]));
        evidence.add(Code::FieldUnread, Some(Place::Field(column.field)), tally, message);
    }
}
