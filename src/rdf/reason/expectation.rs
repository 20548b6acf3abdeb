//! Reads existential and minimum-cardinality axioms as expectations of the data.

use itertools::Itertools;
use oxigraph::model::Term;
use rustc_hash::FxHashSet;

use super::compile::named_inverse;
use super::facts::Facts;
use super::terms::{ANY, SUB_CLASS_OF, THING, TYPE, TermId};
use super::{Reasoner, Result};
use crate::base::value;

/// An individual with fewer known values than its class promises.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expectation {
    /// What lacks values.
    pub individual: Term,
    /// The class that promises them: a named one where there is one.
    pub class: Term,
    /// The property whose values are lacking.
    pub property: Term,
    /// How many values are promised.
    pub wanted: u64,
    /// How many are known.
    pub found: u64,
    /// The class or datatype that the values must belong to, if any.
    pub filler: Option<Term>,
}

/// A restriction that asks for values.
struct Demand {
    restriction: TermId,
    property: TermId,
    wanted: u64,
    filler: TermId,
}

impl Reasoner {
    /// The individuals that lack values which their classes promise, in a fixed order.
    pub fn unmet_expectations(&mut self) -> Result<Vec<Expectation>> {
        let facts = &mut self.facts;
        let mut unmet = Vec::new();
        let mut judged = FxHashSet::default();
        for demand in demands(facts)? {
            let classes = named_classes(facts, demand.restriction)?;
            for [member, ..] in facts.matching([ANY, TYPE, demand.restriction])? {
                let found = count_values(facts, member, &demand)?;
                let key = (facts.normalise([member, demand.property, demand.filler])?, demand.wanted);
                if found >= demand.wanted || !judged.insert(key) {
                    continue;
                }
                let class = first_class_of(facts, member, &classes)?.unwrap_or(demand.restriction);
                let names = facts.names(member)?.into_iter();
                let individual = names.min_by_key(|&name| facts.terms.text(name)).unwrap_or(member);
                let term = |id| facts.terms.get(id).into_owned();
                unmet.push(Expectation {
                    individual: term(individual),
                    class: term(class),
                    property: term(demand.property),
                    wanted: demand.wanted,
                    found,
                    filler: (demand.filler != THING).then(|| term(demand.filler)),
                });
            }
        }
        unmet.sort_by_cached_key(|it| {
            let filler = it.filler.as_ref().map(Term::to_string);
            (it.individual.to_string(), it.property.to_string(), filler, it.wanted)
        });
        Ok(unmet)
    }
}

fn demands(facts: &mut Facts) -> Result<Vec<Demand>> {
    let mut asked = Vec::new();
    let some_values_from = facts.terms.built_in("owl:someValuesFrom");
    for [restriction, _, filler] in facts.matching([ANY, some_values_from, ANY])? {
        asked.push((restriction, 1, filler));
    }
    for name in
        ["owl:minCardinality", "owl:cardinality", "owl:minQualifiedCardinality", "owl:qualifiedCardinality"]
    {
        let predicate = facts.terms.built_in(name);
        for [restriction, _, number] in facts.matching([ANY, predicate, ANY])? {
            let wanted = facts.terms.literal(number).and_then(|it| it.value().parse().ok());
            let mut fillers = values(facts, restriction, "owl:onClass")?;
            fillers.extend(values(facts, restriction, "owl:onDataRange")?);
            let filler = fillers.first().copied().unwrap_or(THING);
            asked.extend(wanted.map(|wanted| (restriction, wanted, filler)));
        }
    }
    asked.sort_by_cached_key(|&(restriction, ..)| facts.terms.text(restriction));
    let mut demands = Vec::new();
    for (restriction, wanted, filler) in asked {
        for property in values(facts, restriction, "owl:onProperty")? {
            demands.push(Demand { restriction, property, wanted, filler });
        }
    }
    Ok(demands)
}

fn values(facts: &mut Facts, subject: TermId, built_in: &str) -> Result<Vec<TermId>> {
    let predicate = facts.terms.built_in(built_in);
    let found = facts.matching([subject, predicate, ANY])?;
    Ok(found.into_iter().map(|fact| fact[2]).collect())
}

/// The named classes under the restriction, the most general first: that one states the axiom.
fn named_classes(facts: &mut Facts, restriction: TermId) -> Result<Vec<TermId>> {
    if restriction.is_iri() {
        return Ok(vec![restriction]);
    }
    let mut ranked = Vec::new();
    for [class, ..] in facts.matching([ANY, SUB_CLASS_OF, restriction])? {
        if class.is_iri() {
            let above = facts.matching([class, SUB_CLASS_OF, ANY])?.len();
            ranked.push((above, facts.terms.text(class), class));
        }
    }
    Ok(ranked.into_iter().sorted().map(|(.., class)| class).collect())
}

fn first_class_of(facts: &mut Facts, member: TermId, classes: &[TermId]) -> Result<Option<TermId>> {
    for &class in classes {
        if facts.contains([member, TYPE, class])? {
            return Ok(Some(class));
        }
    }
    Ok(None)
}

/// How many values of the wanted kind the member has. Equal names count once.
fn count_values(facts: &mut Facts, member: TermId, demand: &Demand) -> Result<u64> {
    let (pattern, end) = match named_inverse(demand.property, facts)? {
        Some((named, _)) => ([ANY, named, member], 0),
        None => ([member, demand.property, ANY], 2),
    };
    let mut count = 0;
    for fact in facts.matching(pattern)? {
        let found = fact[end];
        let fits = match (facts.terms.literal(found), facts.terms.datatype(demand.filler)) {
            (Some(literal), Some(datatype)) => value::fits(literal, datatype),
            // We cannot tell the values of a datatype that the ontology defines.
            (Some(_), None) => true,
            (None, _) => demand.filler == THING || facts.contains([found, TYPE, demand.filler])?,
        };
        count += u64::from(fits && facts.representative(found)? == found);
    }
    Ok(count)
}
