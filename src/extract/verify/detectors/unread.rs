//! The page itself as evidence: what is gone from the facts is still on the page, so the mapping missed it.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Tree;
use crate::base::hint::quote;
use crate::base::html::{self, is_aside};
use crate::extract::verify::comparison::{Column, Comparison};
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::profile::{self, MAGNITUDES};
use crate::extract::verify::thresholds::{CHANCE_BYTES, PLAUSIBLE_AMOUNT, POSSIBLE, RARE, SOUGHT, UNUSUAL};
use crate::extract::verify::{Code, Evidence, TextClass, Version};
use crate::extract::wrapper::indexed::{IndexedPage, PageValue, ValueLocation, key};
use crate::extract::wrapper::{Form, Place, Text, strikethrough};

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
        let is_name = pages.mapping.fields[column.stated].is_name();
        let is_specific = has_unit || is_name || standing.iter().any(|old| old.len() >= CHANCE_BYTES.end);
        let tally = Tally::new(standing.len(), emptied.len(), if is_specific { RARE } else { POSSIBLE });
        evidence.add(Code::FieldUnread, place, tally, || message(standing[0]));

        let (standing, tally) = search.replaced(column, &replaced, is_name);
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
    fn replaced<'v>(&self, column: &Column, sought: &[&'v str], is_name: bool) -> (&'v str, Tally) {
        let nodes = |text| self.places(text).filter_map(PageValue::node);
        let is_varied = column.old.iter().unique().count() * 10 >= column.old.len() * 9;
        let stands = |old: &&&'v str| match (&column.old[..], &column.gained[..]) {
            // An image that is now loaded late keeps its address in another attribute.
            ([_], [new, ..]) if old.contains("://") => nodes(old).any(|node| nodes(new).contains(&node)),
            // "In stock" may honestly give way, and still be said of another product. A name may not.
            ([_], [new, ..]) => (is_name || TextClass::of(old) != TextClass::of(new)) && self.is_shown(old),
            _ => is_varied && self.is_shown(old),
        };
        let standing = sought.iter().filter(stands).collect_vec();
        // A record that has left a list may still be named on the page. A part of one record hardly is.
        let is_part =
            column.old.len() == 1 || (column.pairs.len() == 1 && standing.iter().all(|it| it.contains(' ')));
        let trials = column.lost.len().max(if is_part { 0 } else { column.old.len() / 5 }).min(SOUGHT);
        let tally = Tally::new(standing.len(), trials, if is_part { RARE } else { UNUSUAL });
        (standing.first().map_or("", |old| **old), tally)
    }
}

fn is_shown(value: &PageValue) -> bool {
    match value.place {
        ValueLocation::Element(node) | ValueLocation::OwnText(node) => {
            !is_aside(node) && !strikethrough::is_crossed_out(node)
        }
        ValueLocation::Attribute(node, _) => {
            (value.value.form == Form::Href || value.key.contains('/')) && !is_aside(node)
        }
        ValueLocation::Script(..) | ValueLocation::Embedded(..) => false,
    }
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
                    && profile::unit(&mapping.fields[column.stated], text) == unit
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
