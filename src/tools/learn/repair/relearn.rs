//! Relearns the broken parts of a mapping, with the old facts as training examples.

use std::collections::BTreeSet;
use std::slice::from_ref;

use itertools::Itertools;
use serde_json::{Map, Value as Json};

use super::edit::{Edit, Source, Target};
use super::list::{self, List};
use super::similarity::{Column, LostField};
use super::validation::HeldPage;
use crate::base::iri;
use crate::extract::mapping::{FieldId, Follow, Mapping, Typing, Value};
use crate::extract::verify::{Group, StoredField, TextClass, stated_fields};
use crate::extract::wrapper::indexed::{IndexedPage, key};
use crate::tools::learn::examples::READING;
use crate::tools::learn::ranking::{Labelling, RuleSet, Scorer};
use crate::tools::learn::spec::{FieldSpec, Keys, Sample};
use crate::tools::learn::{field, selectors};

/// The lowest F1 on the old values at which a rule counts as the same field.
const AGREEMENT: f64 = 0.6;
/// Fewer bytes of old values than this may be found again by chance.
const EVIDENCE_BYTES: usize = 4;
/// The fewest records in which a field can be identified by similarity alone.
const LIST: usize = 5;
/// How many of a record's missed values are looked for.
const SOUGHT: usize = 50;
const STEPS: [&str; 3] = ["regex", "split", "then"];

pub struct Relearner<'m, 'a> {
    pub mapping: &'m Mapping,
    pub source: &'m Source<'m>,
    pub pages: &'m [(&'m HeldPage, IndexedPage<'a>)],
}

impl<'m, 'a> Relearner<'m, 'a> {
    fn lists(&self, group: &Group) -> Vec<List<'m, 'a>> {
        let entity = &self.mapping.entities[group.entity];
        let pages = self.pages.iter().filter(|(held, _)| entity.applies_to(&held.page.address));
        let lists =
            pages.map(|(held, indexed)| List::new(self.mapping, group, indexed, group.rows(&held.facts)));
        lists.filter(|list| !list.old.is_empty()).collect()
    }

    /// A new `each` for every list of the page that has lost its records.
    pub fn list_edits(&self) -> Vec<Edit> {
        let is_list_of_page = |group: &&Group| {
            let entity = &self.mapping.entities[group.entity];
            entity.each.as_ref().is_some_and(Value::yields_items)
                && entity.parent.is_none_or(|parent| self.mapping.entities[parent].is_page_wide())
        };
        let groups = Group::all(self.mapping);
        let edits = groups.iter().filter(is_list_of_page).filter_map(|group| {
            let lists = Some(self.lists(group)).filter(|lists| lists.iter().any(List::is_broken))?;
            let (each, evidence) = list::learn_each(group, lists)?;
            Some(Edit { target: Target::Each(group.entity), value: each.into(), evidence })
        });
        edits.collect()
    }

    /// A new rule for every field that has drifted or is lost, and the names of the fields that got none.
    pub fn field_edits(&self, drifted: &BTreeSet<FieldId>) -> (Vec<Edit>, Vec<String>) {
        let (mut edits, mut gone) = (Vec::new(), Vec::new());
        for group in &Group::all(self.mapping) {
            let lists = self.lists(group);
            let (broken, working): (Vec<_>, Vec<_>) = group.fields.iter().partition(|one| {
                (drifted.contains(&one.field) && !self.is_unaffected(one.field, &lists))
                    || self.is_ambiguous(group, one.field, &lists)
                    || self.is_lost(one.field, &lists)
            });
            let taken = working.iter().flat_map(|one| self.read(one.field, &lists).0).flatten();
            let taken = taken.map(|value| key(&value)).collect();
            for old_field in broken {
                let written = self.source.value(self.mapping, Target::Field(old_field.field));
                let edit = self.field_edit(group, old_field, &lists, &taken);
                match edit.filter(|edit| Some(&edit.value) != written.as_ref()) {
                    Some(edit) => edits.push(edit),
                    None => gone.push(self.mapping.fields[old_field.field].name.clone()),
                }
            }
        }
        (edits, gone)
    }

    /// What the field reads now.
    fn read(&self, field: FieldId, lists: &[List]) -> Column {
        let value = &self.mapping.fields[field].value;
        let texts = lists
            .iter()
            .flat_map(|list| list.nodes.iter().map(|&node| list.indexed.evaluator.texts(value, node)));
        Column(texts.map(|texts| texts.into_iter().map(|text| text.text).collect()).collect())
    }

    /// Whether the field is unchanged and shares its property with another field.
    /// Drift is reported for all fields of a property, so it belongs to the other one.
    fn is_unaffected(&self, field: FieldId, lists: &[List]) -> bool {
        let mut own = stated_fields(self.mapping).filter(|own| own.field == field);
        let is_shared = own.any(|own| {
            stated_fields(self.mapping).any(|other| other.predicate == own.predicate && other.field != field)
        });
        let values = |column: Column| column.0.into_iter().flatten().collect::<BTreeSet<_>>();
        let is_same = |list: &List| values(list.column(field)) == values(self.read(field, from_ref(list)));
        is_shared && lists.iter().all(is_same)
    }

    /// Whether a part of the id has several values in some record, which is then skipped.
    fn is_ambiguous(&self, group: &Group, field: FieldId, lists: &[List]) -> bool {
        let id = self.mapping.entities[group.entity].id;
        id.is_some_and(|id| self.mapping.fields[id].value.uses().contains(&field))
            && self.read(field, lists).0.iter().any(|values| !values.iter().all_equal())
    }

    /// Whether on some page the share of records that have the field has dropped by half or more.
    fn is_lost(&self, field: FieldId, lists: &[List]) -> bool {
        let share = |column: Column| column.statistics()[0];
        self.mapping.fields[field].value.uses().is_empty()
            && lists.iter().any(|list| {
                let before = share(list.column(field));
                before > 0.0 && share(self.read(field, from_ref(list))) * 2.0 <= before
            })
    }

    fn field_edit(
        &self,
        group: &Group,
        old_field: &StoredField,
        lists: &[List],
        taken: &Keys,
    ) -> Option<Edit> {
        let target = Target::Field(old_field.field);
        let written = self.source.value(self.mapping, target)?;
        let mut samples = Vec::new();
        for list in lists {
            let pairs = list.pairs();
            samples.extend(list.nodes.iter().map(|&record| {
                let old = pairs.iter().find(|(node, _)| *node == record);
                let wanted = old.and_then(|(_, old)| old.get(&old_field.field).cloned());
                Sample { indexed: list.indexed, record, wanted, rejected: Keys::new() }
            }));
        }
        // A field for a former price was always crossed out.
        let was_struck = self
            .pages
            .iter()
            .any(|(held, _)| held.entry.profile.is_crossed_out(self.mapping, old_field.field));
        let mut specs = group.specs(old_field);
        specs.iter_mut().for_each(|(spec, _)| spec.skips_struck = !was_struck);
        let edit = |rule_set: RuleSet, has_steps: bool, evidence| {
            Some(Edit { target, value: rule_set.written(&kept_keys(&written, has_steps)), evidence })
        };
        let learned = specs.iter().filter_map(|(spec, steps)| Some((relearn(spec, &samples)?, *steps)));
        let best = learned.min_by(|one, other| one.0.1.total_cmp(&other.0.1));
        if let Some(((rule_set, _, evidence), has_steps)) = best {
            return edit(rule_set, has_steps, evidence);
        }
        let old = || Column(lists.iter().flat_map(|list| list.column(old_field.field).0).collect());
        let is_number = old().0.iter().flatten().all(|value| TextClass::of(value) == TextClass::Number);
        let is_new_list =
            samples.len() >= LIST && samples.iter().filter(|sample| sample.wanted.is_some()).count() < 2;
        // Numbers often change. Text changes only if the records are new; otherwise its data is gone.
        specs.iter().filter(|_| is_number || is_new_list).find_map(|(spec, has_steps)| {
            let words = selectors::words(&format!("{} {}", spec.name, names_in(&written)));
            let words = words.into_iter().filter(|word| word.len() > 3).collect();
            let needs_word = is_number && !(is_new_list && *has_steps);
            let rule_set = LostField { spec, old: old(), words, needs_word, taken }.find(&samples)?;
            edit(rule_set, *has_steps, "its old values are gone, but these look like them".to_owned())
        })
    }

    /// A new selector for a `follow` that finds nothing, from the old links that are still on the pages.
    pub fn follow_edit(&self) -> Option<Edit> {
        let follows = &self.mapping.source.follows;
        let links = |follow: &Follow, indexed: &IndexedPage| {
            indexed.evaluator.texts(&follow.value, indexed.evaluator.root)
        };
        let broken = follows.iter().enumerate().filter(|(index, follow)| {
            self.pages.iter().any(|(held, _)| held.entry.profile.follows.contains_key(index))
                && self.pages.iter().all(|(_, indexed)| links(follow, indexed).is_empty())
        });
        let (index, follow) = broken.exactly_one().ok()?;
        if follow.address.is_some() || follow.body.is_some() {
            return None;
        }
        let spec = FieldSpec::new("link", &Value { typing: Typing::Link, ..Value::default() }, Vec::new());
        let applies = |address: &str| follow.pages.as_ref().is_none_or(|pages| pages.is_match(address));
        let pages = self.pages.iter().filter(|(held, _)| applies(&held.page.address));
        let samples = pages.map(|(held, indexed)| {
            let found = follows.iter().flat_map(|other| links(other, indexed));
            let found = found.filter_map(|link| iri::resolve(indexed.evaluator.base, &link.text));
            let found: BTreeSet<_> = found.collect();
            let old = held.entry.links.iter().map(|link| link.address.clone());
            let wanted = Some(old.filter(|link| !found.contains(link)).collect());
            Sample { indexed, record: indexed.evaluator.root, wanted, rejected: Keys::new() }
        });
        let (rule_set, _, evidence) = relearn(&spec, &samples.collect_vec())?;
        let target = Target::Follow(index);
        let pages = self.source.value(self.mapping, target)?.get("pages").cloned();
        let kept = pages.map(|pages| ("pages".to_owned(), pages)).into_iter().collect();
        (rule_set.rules.len() == 1).then(|| Edit { target, value: rule_set.written(&kept), evidence })
    }
}

/// The best rules for the old values, with their loss and evidence. `None` if the evidence is too weak.
fn relearn(spec: &FieldSpec, samples: &[Sample]) -> Option<(RuleSet, f64, String)> {
    let rule_set = field::learn(spec, samples, Labelling::Stale)?;
    let known = samples.iter().filter(|sample| sample.wanted.is_some()).collect_vec();
    let scorer = Scorer::new(&known, Labelling::Stale);
    let counts = scorer.counts(&rule_set.output);
    let (mut found, mut overlooked) = (BTreeSet::new(), 0);
    for (sample, output) in known.iter().zip(&rule_set.output) {
        let (read, missed): (Vec<_>, Vec<_>) =
            sample.values().iter().partition(|value| output.keys.contains(&key(value)));
        // A missed value that is still in the record did not change, so the rule is wrong about it.
        let is_there = |value: &&&String| !spec.hits(sample.indexed, sample.record, value).is_empty();
        overlooked += missed
            .iter()
            .filter(|value| TextClass::of(value) == TextClass::Text)
            .take(SOUGHT)
            .filter(is_there)
            .count();
        found.extend(read);
    }
    let name = spec.name.to_lowercase();
    let is_named = rule_set.rules.iter().all(|rule| rule.path.names().to_lowercase().contains(&name));
    let is_significant = is_named || found.iter().map(|value| value.len()).sum::<usize>() >= EVIDENCE_BYTES;
    let is_accepted = counts.f1() >= AGREEMENT && is_significant && overlooked * 20 <= counts.right;
    let evidence =
        format!("{} of {} old values were found again", counts.right, counts.right + counts.missed);
    let loss = scorer.loss(&rule_set.output, rule_set.cost);
    is_accepted.then_some((rule_set, loss, evidence))
}

/// The keys of the old value that say how its text is read, and not where it is found.
fn kept_keys(written: &Json, has_steps: bool) -> Map<String, Json> {
    let alternative = written.get("any").unwrap_or(written).get(0);
    let keys = alternative.into_iter().chain([written]).filter_map(Json::as_object).flatten();
    let is_kept = |key: &str| READING.contains(&key) || (has_steps && STEPS.contains(&key));
    keys.filter(|(key, _)| is_kept(key)).map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// The selectors and labels in a value.
fn names_in(written: &Json) -> String {
    match written {
        Json::Object(keys) => {
            ["css", "label", "column", "json"].iter().filter_map(|&key| keys.get(key)).join(" ")
        }
        other => other.to_string(),
    }
}
