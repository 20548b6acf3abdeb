//! The statistical level: whether a mapping that still finds values finds the right ones.

use itertools::Itertools;
use oxigraph::model::{NamedNode, NamedNodeRef, Triple};
use oxigraph::store::Store;

use super::change::Change;
use super::pairs::Pairs;
use super::witness::{Doubt, Witness};
use super::{Profile, Verifier};
use crate::base::error::Result;
use crate::extract::mapping::{Argument, FieldId, Mapping, Origin, Presence, Statement, Typing};
use crate::extract::source::Page;
use crate::extract::wrapper::Parsed;
use crate::extract::wrapper::sheet::Sheet;

/// So long must a list have been before the loss of half of it is suspect.
const LONG_LIST: usize = 10;

/// A sign that fields no longer read what they did.
pub struct Slip {
    pub fields: Vec<FieldId>,
    pub reason: String,
}

/// A field that is read from the page, and a property that states its values.
pub struct Stating<'m> {
    pub field: FieldId,
    /// The field that the property takes: the same one, or one that takes its values.
    pub stated: FieldId,
    pub predicate: &'m NamedNode,
}

pub fn statings(mapping: &Mapping) -> impl Iterator<Item = Stating<'_>> {
    let atoms = mapping.entities.iter().flat_map(|entity| &entity.atoms);
    atoms.filter(|atom| atom.statement == Statement::Property).filter_map(|atom| {
        let Argument::Field(stated) = *atom.arguments.get(1)? else { return None };
        let source = |&field: &FieldId| match mapping.fields[field].value.origin {
            Origin::Field(source) => Some(source),
            _ => None,
        };
        let field = std::iter::successors(Some(stated), source).last()?;
        let is_read = mapping.fields[field].value.presence() == Presence::Read;
        is_read.then_some(Stating { field, stated, predicate: &atom.predicate })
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
    pub fn odd_figures(&self, old: &Profile, new: &Profile) -> Vec<Slip> {
        let mut slips = Vec::new();
        for entity in &self.mapping.entities {
            let label = &entity.label;
            let (before, now) = (old.records_of(label), new.records_of(label));
            if before >= LONG_LIST && now > 0 && now * 2 <= before {
                let reason = format!("it had {before} records of `{label}`, and now has {now}");
                slips.push(Slip { fields: Vec::new(), reason });
            }
            for &id in entity.fields.iter().filter(|&&id| self.mapping.fields[id].presence == Presence::Read)
            {
                let field = &self.mapping.fields[id];
                let [usual, figures] = [&self.usual, new].map(|profile| profile.figures(label, &field.name));
                let is_numeric = field.value.with_alternatives().iter().any(
                    |value| matches!(&value.typing, Typing::Read(reader) if reader.datatype().is_numeric()),
                );
                let was_always_there = before > 1 && usual.records as usize == self.usual.records_of(label);
                let thinned = || figures.thinned(now).filter(|_| was_always_there);
                let reason = figures.rewritten(usual).or_else(|| figures.unlike(usual, is_numeric));
                if let Some(reason) = reason.or_else(|| figures.crowded(usual, is_numeric)).or_else(thinned) {
                    slips.push(Slip { fields: vec![id], reason: format!("`{}` {reason}", field.name) });
                }
            }
        }
        slips
    }

    /// Compares a page's facts with its last ones.
    pub fn odd_facts(&self, page: &Page, old: &[&Triple], new: &[&Triple]) -> Vec<Slip> {
        let mapping = self.mapping;
        let changes = statings(mapping)
            .map(|stating| stating.predicate)
            .unique()
            .map(|predicate| Change::new(predicate, mapping.prefixes.show(predicate.into()), old, new));
        let changes = changes.collect_vec();
        let slip = |change: &Change, reason: String| Slip {
            fields: statings(mapping)
                .filter(|one| one.predicate == change.predicate)
                .map(|one| one.field)
                .collect(),
            reason: format!("`{}` {reason}", change.name),
        };
        let (mut slips, mut doubts, mut shifts) = (Vec::new(), Vec::new(), Vec::new());
        let (source, _) = page.text();
        let pairs = Pairs::new(&changes);
        for (at, change) in changes.iter().enumerate() {
            match change.slip(&changes).or_else(|| pairs.slip(at)) {
                Some(reason) => slips.push(slip(change, reason)),
                None => {
                    doubts.extend(Doubt::of(change, &changes, &source));
                    shifts.extend(pairs.shift(at));
                }
            }
        }
        if !(doubts.is_empty() && shifts.is_empty())
            && let Ok(parsed) = Parsed::new(mapping, page)
        {
            let sheet = Sheet::new(parsed.trial());
            let witness = Witness::new(&sheet);
            slips.extend(doubts.iter().filter_map(|doubt| Some(slip(doubt.change, witness.slip(doubt)?))));
            for shift in &shifts {
                let Some(reason) = witness.shifted(shift) else { continue };
                // The property that it took from reads the new column.
                let mut slip = slip(shift.change, reason);
                let from = statings(mapping).filter(|one| one.predicate == shift.from.predicate);
                slip.fields.extend(from.map(|one| one.field));
                slips.push(slip);
            }
        }
        slips
    }
}
