//! Learns again the parts of a mapping that are broken, with the old facts as examples.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::{Map, Value as Json};

use super::edit::{Edit, Source, Target};
use super::hearing::HeldPage;
use super::list::{self, List};
use super::past::{Recalled, Unit};
use super::resemble::{Column, Lost};
use crate::extract::mapping::{FieldId, Mapping, Typing, Value};
use crate::extract::verify::{Kind, statings};
use crate::extract::wrapper::sheet::{Sheet, key};
use crate::tools::learn::examples::READING;
use crate::tools::learn::fit::{Answer, Judge, Trust};
use crate::tools::learn::goal::{Goal, Sample};
use crate::tools::learn::{field, selectors};

/// The least agreement with the old values, as F1, that is taken for the same field.
const AGREEMENT: f64 = 0.6;
/// Fewer bytes of old values than this may be found again by chance.
const EVIDENCE_BYTES: usize = 4;
/// So many records are needed to tell a field by its looks alone.
const LIST: usize = 5;
/// How many of a record's missed values are looked for.
const SOUGHT: usize = 50;
const STEPS: [&str; 3] = ["regex", "split", "then"];

pub struct Mender<'m, 'a> {
    pub mapping: &'m Mapping,
    pub source: &'m Source<'m>,
    pub pages: &'m [(&'m HeldPage, Sheet<'a>)],
}

impl<'m, 'a> Mender<'m, 'a> {
    fn lists(&self, unit: &Unit) -> Vec<List<'m, 'a>> {
        let entity = &self.mapping.entities[unit.entity];
        let pages = self.pages.iter().filter(|(held, _)| entity.applies_to(&held.page.address));
        let lists =
            pages.map(|(held, sheet)| List::new(self.mapping, unit, sheet, unit.old_records(&held.facts)));
        lists.filter(|list| !list.old.is_empty()).collect()
    }

    /// A new `each` for every list of the page that has lost its records.
    pub fn lists_edits(&self) -> Vec<Edit> {
        let is_list_of_page = |unit: &&Unit| {
            let entity = &self.mapping.entities[unit.entity];
            entity.each.as_ref().is_some_and(Value::yields_items)
                && entity.parent.is_none_or(|parent| self.mapping.entities[parent].is_page_wide())
        };
        let units = Unit::all(self.mapping);
        let edits = units.iter().filter(is_list_of_page).filter_map(|unit| {
            let lists = Some(self.lists(unit)).filter(|lists| lists.iter().any(List::is_broken))?;
            let (each, evidence) = list::learn_each(unit, lists)?;
            Some(Edit { target: Target::Each(unit.entity), value: each.into(), evidence })
        });
        edits.collect()
    }

    /// A new rule for every field that has slipped or is lost, and the names of those for which there is none.
    pub fn field_edits(&self, slipped: &BTreeSet<FieldId>) -> (Vec<Edit>, Vec<String>) {
        let (mut edits, mut gone) = (Vec::new(), Vec::new());
        for unit in &Unit::all(self.mapping) {
            let lists = self.lists(unit);
            let (broken, sound): (Vec<_>, Vec<_>) = unit.fields.iter().partition(|one| {
                (slipped.contains(&one.field) && !self.is_bystander(one.field, &lists))
                    || self.is_ambiguous(unit, one.field, &lists)
                    || self.is_lost(one.field, &lists)
            });
            let taken = sound.iter().flat_map(|one| self.read(one.field, &lists).0).flatten();
            let taken = taken.map(|value| key(&value)).collect();
            for recalled in broken {
                let written = self.source.value(self.mapping, Target::Field(recalled.field));
                match self
                    .mend(unit, recalled, &lists, &taken)
                    .filter(|edit| Some(&edit.value) != written.as_ref())
                {
                    Some(edit) => edits.push(edit),
                    None => gone.push(self.mapping.fields[recalled.field].name.clone()),
                }
            }
        }
        (edits, gone)
    }

    /// What the field gives now.
    fn read(&self, field: FieldId, lists: &[List]) -> Column {
        let value = &self.mapping.fields[field].value;
        let texts =
            lists.iter().flat_map(|list| list.nodes.iter().map(|&node| list.sheet.trial.texts(value, node)));
        Column(texts.map(|texts| texts.into_iter().map(|text| text.text).collect()).collect())
    }

    /// Whether the field gives just what it gave, and so another one has slipped: a slip names all of a property's.
    fn is_bystander(&self, field: FieldId, lists: &[List]) -> bool {
        let mut own = statings(self.mapping).filter(|own| own.field == field);
        let is_shared = own.any(|own| {
            statings(self.mapping).any(|other| other.predicate == own.predicate && other.field != field)
        });
        let values = |column: Column| column.0.into_iter().flatten().collect::<BTreeSet<_>>();
        is_shared
            && lists.iter().all(|list| {
                values(list.column(field)) == values(self.read(field, std::slice::from_ref(list)))
            })
    }

    /// Whether a part of the id has several values in some record, which is then skipped.
    fn is_ambiguous(&self, unit: &Unit, field: FieldId, lists: &[List]) -> bool {
        let id = self.mapping.entities[unit.entity].id;
        id.is_some_and(|id| self.mapping.fields[id].value.uses().contains(&field))
            && self.read(field, lists).0.iter().any(|values| !values.iter().all_equal())
    }

    /// Whether on some page the field is now in at most half the share of the records that it was in.
    fn is_lost(&self, field: FieldId, lists: &[List]) -> bool {
        let share = |Column(records): Column| {
            records.iter().filter(|values| !values.is_empty()).count() as f64 / records.len().max(1) as f64
        };
        self.mapping.fields[field].value.uses().is_empty()
            && lists.iter().any(|list| {
                let before = share(list.column(field));
                before > 0.0 && share(self.read(field, std::slice::from_ref(list))) * 2.0 <= before
            })
    }

    fn mend(
        &self,
        unit: &Unit,
        recalled: &Recalled,
        lists: &[List],
        taken: &BTreeSet<String>,
    ) -> Option<Edit> {
        let target = Target::Field(recalled.field);
        let written = self.source.value(self.mapping, target)?;
        let mut samples = Vec::new();
        for list in lists {
            let pairs = list.pairs();
            samples.extend(list.nodes.iter().map(|&record| {
                let old = pairs.iter().find(|(node, _)| *node == record);
                let wanted = old.and_then(|(_, old)| old.get(&recalled.field).cloned());
                Sample { sheet: list.sheet, record, wanted, rejected: Vec::new() }
            }));
        }
        // A field for the old price was always crossed out.
        let was_struck =
            self.pages.iter().any(|(held, _)| held.entry.profile.is_struck(self.mapping, recalled.field));
        let mut goals = unit.goals(recalled);
        goals.iter_mut().for_each(|(goal, _)| goal.shuns_struck = !was_struck);
        let edit = |answer: Answer, has_steps: bool, evidence| Edit {
            target,
            value: answer.written(&kept_keys(&written, has_steps)),
            evidence,
        };
        let learned =
            goals.iter().filter_map(|(goal, has_steps)| Some((relearn(goal, &samples)?, *has_steps)));
        if let Some(((answer, _, evidence), has_steps)) =
            learned.min_by(|one, other| one.0.1.total_cmp(&other.0.1))
        {
            return Some(edit(answer, has_steps, evidence));
        }
        let old = || Column(lists.iter().flat_map(|list| list.column(recalled.field).0).collect());
        let is_number = old().0.iter().flatten().all(|value| Kind::of(value) == Kind::Number);
        let is_new_list =
            samples.len() >= LIST && samples.iter().filter(|sample| sample.wanted.is_some()).count() < 2;
        // Numbers change by themselves. Words change only with their records, or else they are gone.
        goals.iter().filter(|_| is_number || is_new_list).find_map(|(goal, has_steps)| {
            let words = selectors::words(&format!("{} {}", goal.name, names_in(&written)));
            let words = words.into_iter().filter(|word| word.len() > 3).collect();
            let needs_word = is_number && !(is_new_list && *has_steps);
            let answer = Lost { goal, old: old(), words, needs_word, taken }.find(&samples)?;
            Some(edit(answer, *has_steps, "its old values are gone, but these look like them".to_owned()))
        })
    }

    /// A new selector for a `follow` that finds nothing, from the old links that are still on the pages.
    pub fn follow_edit(&self) -> Option<Edit> {
        let follows = self.mapping.source.follows.iter().enumerate();
        let (index, follow) = follows
            .filter(|(index, _)| {
                self.pages.iter().any(|(held, _)| held.entry.profile.follows.contains(index))
            })
            .filter(|(_, follow)| {
                self.pages
                    .iter()
                    .all(|(_, sheet)| sheet.trial.texts(&follow.value, sheet.trial.root).is_empty())
            })
            .exactly_one()
            .ok()
            .filter(|(_, follow)| follow.address.is_none() && follow.body.is_none())?;
        let goal = Goal::new("link", &Value { typing: Typing::Link, ..Value::default() }, Vec::new());
        let pages = self
            .pages
            .iter()
            .filter(|(held, _)| follow.pages.as_ref().is_none_or(|pages| pages.is_match(&held.page.address)));
        let samples = pages.map(|(held, sheet)| {
            let root = sheet.trial.root;
            let others =
                self.mapping.source.follows.iter().flat_map(|other| sheet.trial.texts(&other.value, root));
            let found = others
                .filter_map(|link| crate::base::iri::resolve(sheet.trial.base, &link.text))
                .collect::<BTreeSet<_>>();
            let lost =
                held.entry.links.iter().map(|link| link.address.clone()).filter(|link| !found.contains(link));
            Sample { sheet, record: root, wanted: Some(lost.collect()), rejected: Vec::new() }
        });
        let (answer, _, evidence) = relearn(&goal, &samples.collect_vec())?;
        let target = Target::Follow(index);
        let pages = self.source.value(self.mapping, target)?.get("pages").cloned();
        let kept = pages.map(|pages| ("pages".to_owned(), pages)).into_iter().collect();
        (answer.rules.len() == 1).then(|| Edit { target, value: answer.written(&kept), evidence })
    }
}

/// The best rules for the old values with their score and what speaks for them, if enough does.
fn relearn(goal: &Goal, samples: &[Sample]) -> Option<(Answer, f64, String)> {
    let answer = field::learn(goal, samples, Trust::Dated)?;
    let known = samples.iter().filter(|sample| sample.wanted.is_some()).collect_vec();
    let judge = Judge::new(&known, Trust::Dated);
    let tally = judge.tally(&answer.given);
    let (mut found, mut overlooked) = (BTreeSet::new(), 0);
    for (sample, given) in known.iter().zip(&answer.given) {
        let (read, missed): (Vec<_>, Vec<_>) =
            sample.wanted.iter().flatten().partition(|value| given.keys.contains(&key(value)));
        // A value that is missed has not changed if it is still there.
        let is_there = |value: &&&String| {
            !goal.sightings(sample.sheet, sample.sheet.spots(sample.record), value).is_empty()
        };
        overlooked +=
            missed.iter().filter(|value| Kind::of(value) == Kind::Text).take(SOUGHT).filter(is_there).count();
        found.extend(read);
    }
    let is_named =
        answer.rules.iter().all(|rule| rule.path.names().to_lowercase().contains(&goal.name.to_lowercase()));
    let is_telling = is_named || found.iter().map(|value| value.len()).sum::<usize>() >= EVIDENCE_BYTES;
    let is_sound = tally.f1() >= AGREEMENT && is_telling && overlooked * 20 <= tally.right;
    let evidence = format!("{} of {} old values were found again", tally.right, tally.right + tally.missed);
    let score = judge.score(&answer.given, answer.cost);
    is_sound.then_some((answer, score, evidence))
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
