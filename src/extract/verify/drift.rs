//! The statistical level: whether a mapping that still finds values finds the right ones.

use itertools::Itertools;
use oxigraph::model::{NamedNode, NamedNodeRef, Triple};
use oxigraph::store::Store;

use super::change::Change;
use super::page_evidence::{PageEvidence, Suspicion};
use super::pairs::Pairs;
use super::{Profile, Verifier};
use crate::base::error::Result;
use crate::extract::mapping::{Argument, FieldId, Mapping, Origin, Presence, Statement, Typing};
use crate::extract::source::Page;
use crate::extract::wrapper::ParsedPage;
use crate::extract::wrapper::indexed::IndexedPage;

/// So long must a list have been before the loss of half of it is suspect.
const LONG_LIST: usize = 10;

/// A sign that fields no longer read what they did.
pub struct Drift {
    pub fields: Vec<FieldId>,
    pub reason: String,
}

/// A field that is read from the page, and a property that states its values.
pub struct StatedField<'m> {
    pub field: FieldId,
    /// The field that the property takes: the same one, or one that takes its values.
    pub stated: FieldId,
    pub predicate: &'m NamedNode,
}

pub fn stated_fields(mapping: &Mapping) -> impl Iterator<Item = StatedField<'_>> {
    let atoms = mapping.entities.iter().flat_map(|entity| &entity.atoms);
    atoms.filter(|atom| atom.statement == Statement::Property).filter_map(|atom| {
        let Argument::Field(stated) = *atom.arguments.get(1)? else { return None };
        let source = |&field: &FieldId| match mapping.fields[field].value.origin {
            Origin::Field(source) => Some(source),
            _ => None,
        };
        let field = std::iter::successors(Some(stated), source).last()?;
        let is_read = mapping.fields[field].value.presence() == Presence::Read;
        is_read.then_some(StatedField { field, stated, predicate: &atom.predicate })
    })
}

/// The facts that a store holds from a page.
pub fn facts_of(store: &Store, mapping: &Mapping, address: &str) -> Result<Vec<Triple>> {
    let graph = mapping.graph(address);
    let quads = store.quads_for_pattern(None, None, None, Some(NamedNodeRef::new_unchecked(&graph).into()));
    Ok(quads.map_ok(Triple::from).try_collect()?)
}

impl Verifier<'_> {
    /// Compares a page's profile with its last one, and with the site's.
    pub fn drift_in_profile(&self, old: &Profile, new: &Profile) -> Vec<Drift> {
        let mut drifts = Vec::new();
        for entity in &self.mapping.entities {
            let label = &entity.label;
            let (before, now) = (old.records_of(label), new.records_of(label));
            if before >= LONG_LIST && now > 0 && now * 2 <= before {
                let reason = format!("it had {before} records of `{label}`, and now has {now}");
                drifts.push(Drift { fields: Vec::new(), reason });
            }
            for &id in entity.fields.iter().filter(|&&id| self.mapping.fields[id].presence == Presence::Read)
            {
                let field = &self.mapping.fields[id];
                let [usual, figures] = [&self.usual, new].map(|profile| profile.figures(label, &field.name));
                let is_numeric = field.value.with_alternatives().iter().any(
                    |value| matches!(&value.typing, Typing::Read(reader) if reader.datatype().is_numeric()),
                );
                let was_always_there = before > 1 && usual.records as usize == self.usual.records_of(label);
                let lower_coverage = || figures.lower_coverage(now).filter(|_| was_always_there);
                let reason = figures.unit_change(usual).or_else(|| figures.outliers(usual, is_numeric));
                if let Some(reason) =
                    reason.or_else(|| figures.extra_values(usual, is_numeric)).or_else(lower_coverage)
                {
                    drifts.push(Drift { fields: vec![id], reason: format!("`{}` {reason}", field.name) });
                }
            }
        }
        drifts
    }

    /// Compares a page's facts with its last ones.
    pub fn drift_in_facts(&self, page: &Page, old: &[&Triple], new: &[&Triple]) -> Vec<Drift> {
        let mapping = self.mapping;
        let changes = stated_fields(mapping)
            .map(|stating| stating.predicate)
            .unique()
            .map(|predicate| Change::new(predicate, mapping.prefixes.show(predicate.into()), old, new));
        let changes = changes.collect_vec();
        let drift = |change: &Change, reason: String| Drift {
            fields: stated_fields(mapping)
                .filter(|one| one.predicate == change.predicate)
                .map(|one| one.field)
                .collect(),
            reason: format!("`{}` {reason}", change.name),
        };
        let (mut drifts, mut suspicions, mut shifts) = (Vec::new(), Vec::new(), Vec::new());
        let (source, _) = page.text();
        let pairs = Pairs::new(&changes);
        for (at, change) in changes.iter().enumerate() {
            match change.drift(&changes).or_else(|| pairs.drift(at)) {
                Some(reason) => drifts.push(drift(change, reason)),
                None => {
                    suspicions.extend(Suspicion::of(change, &changes, &source));
                    shifts.extend(pairs.shift(at));
                }
            }
        }
        if !(suspicions.is_empty() && shifts.is_empty())
            && let Ok(parsed) = ParsedPage::new(mapping, page)
        {
            let indexed = IndexedPage::new(parsed.evaluator());
            let evidence = PageEvidence::new(&indexed);
            drifts.extend(
                suspicions
                    .iter()
                    .filter_map(|suspicion| Some(drift(suspicion.change, evidence.drift(suspicion)?))),
            );
            for shift in &shifts {
                let Some(reason) = evidence.shifted(shift) else { continue };
                // The property that it took from reads the new column.
                let mut drift = drift(shift.change, reason);
                let from = stated_fields(mapping).filter(|one| one.predicate == shift.from.predicate);
                drift.fields.extend(from.map(|one| one.field));
                drifts.push(drift);
            }
        }
        drifts
    }
}
