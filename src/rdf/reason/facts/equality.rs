//! The equivalence classes of `owl:sameAs`. The members of a class are the *names* of one individual, and a
//! *variant* of a fact is the same fact with other names.

use std::sync::Arc;

use itertools::iproduct;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::Facts;
use crate::base::limits;
use crate::rdf::reason::terms::{ANY, Fact, SAME_AS, TermId};
use crate::rdf::reason::{Error, Result};

/// Whether the fact is an `owl:sameAs` between two different resources.
pub fn is_equality([subject, predicate, object]: Fact) -> bool {
    predicate == SAME_AS && subject != object && object.is_resource()
}

pub struct EquivalenceClasses {
    /// The class of each term that has other names. The first member is the representative.
    sets: FxHashMap<TermId, Arc<[TermId]>>,
    /// The terms whose stored names have been read, unless the store has no equalities.
    read: Option<FxHashSet<TermId>>,
}

impl EquivalenceClasses {
    pub fn new(store_has_equalities: bool) -> Self {
        Self { sets: FxHashMap::default(), read: store_has_equalities.then(FxHashSet::default) }
    }

    fn unite(&mut self, names: Arc<[TermId]>) {
        for &name in names.iter() {
            self.sets.insert(name, Arc::clone(&names));
        }
        if let Some(read) = &mut self.read {
            read.extend(names.iter());
        }
    }
}

impl Facts {
    /// All terms that are equal to this one, with the representative first.
    pub fn names(&mut self, term: TermId) -> Result<SmallVec<[TermId; 4]>> {
        let set = self.name_set(term)?;
        Ok(set.map_or_else(|| smallvec![term], SmallVec::from_slice))
    }

    pub fn representative(&mut self, term: TermId) -> Result<TermId> {
        Ok(self.name_set(term)?.map_or(term, |names| names[0]))
    }

    /// The canonical variant of the fact, in which each term is replaced by its representative.
    pub fn normalise(&mut self, [subject, predicate, object]: Fact) -> Result<Fact> {
        Ok([self.representative(subject)?, self.names_at(predicate, 1)?[0], self.representative(object)?])
    }

    /// The names that can stand for the term at a position of a fact.
    pub fn names_at(&mut self, term: TermId, position: usize) -> Result<SmallVec<[TermId; 4]>> {
        let mut names = self.names(term)?;
        if position == 1 {
            names.retain(|name| *name == term || name.is_iri() && term.is_iri());
        }
        Ok(names)
    }

    /// The same fact under all other names.
    pub fn variants(&mut self, fact: Fact) -> Result<Vec<Fact>> {
        if self.names.sets.is_empty() && self.names.read.is_none() {
            return Ok(Vec::new());
        }
        let subjects = self.names_at(fact[0], 0)?;
        let predicates = self.names_at(fact[1], 1)?;
        let objects = self.names_at(fact[2], 2)?;
        Ok(iproduct!(&subjects, &predicates, &objects)
            .map(|(&subject, &predicate, &object)| [subject, predicate, object])
            .filter(|&variant| variant != fact)
            .collect())
    }

    /// Merges two classes. The larger one keeps its representative.
    pub fn unite(&mut self, left: &[TermId], right: &[TermId]) -> Result<()> {
        if left.len() + right.len() > limits::EQUAL_NAMES {
            return Err(Error::TooManyNames(self.terms.text(left[0])));
        }
        let larger_first = if left.len() < right.len() { [right, left] } else { [left, right] };
        self.names.unite(larger_first.concat().into());
        Ok(())
    }

    /// Removes a term from its class. The caller must remove the other members too.
    pub fn separate(&mut self, term: TermId) {
        self.names.sets.remove(&term);
    }

    fn name_set(&mut self, term: TermId) -> Result<Option<&[TermId]>> {
        if !term.is_resource() {
            return Ok(None);
        }
        if self.names.read.as_mut().is_some_and(|read| read.insert(term)) {
            let equalities = self.matching([term, SAME_AS, ANY])?;
            let others = equalities.into_iter().filter(|&fact| is_equality(fact));
            let names: Vec<_> = others.map(|fact| fact[2]).chain([term]).collect();
            if names.len() > 1 {
                self.names.unite(names.into());
            }
        }
        Ok(self.names.sets.get(&term).map(AsRef::as_ref))
    }
}
