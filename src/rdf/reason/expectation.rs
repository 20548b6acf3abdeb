//! Checks existential and minimum-cardinality restrictions against the known facts (closed world).

use itertools::Itertools;
use oxigraph::model::Term;
use rustc_hash::FxHashSet;

use super::compile::named_inverse;
use super::facts::Facts;
use super::terms::{ANY, Fact, SUB_CLASS_OF, THING, TYPE, TermId};
use super::{Reasoner, Result};
use crate::base::value;

/// An individual with fewer known values than its class requires.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expectation {
    /// The individual that lacks values.
    pub individual: Term,
    /// The class that requires the values; a named class if there is one.
    pub class: Term,
    /// The property whose values are lacking.
    pub property: Term,
    /// How many values are required.
    pub wanted: u64,
    /// How many are known.
    pub found: u64,
    /// The class or datatype that the values must belong to, if any.
    pub filler: Option<Term>,
}

/// A restriction that requires a minimum number of values.
struct Requirement {
    restriction: TermId,
    property: TermId,
    wanted: u64,
    filler: TermId,
}

impl Reasoner {
    /// The individuals that lack values which their classes require, in a deterministic order.
    pub fn unmet_expectations(&mut self) -> Result<Vec<Expectation>> {
        let facts = &mut self.facts;
        let mut unmet = Vec::new();
        let mut reported = FxHashSet::default();
        for requirement in requirements(facts)? {
            let classes = named_classes(facts, requirement.restriction)?;
            for [member, ..] in facts.matching([ANY, TYPE, requirement.restriction])? {
                let found = count_values(facts, member, &requirement)?;
                let key = (
                    facts.normalise([member, requirement.property, requirement.filler])?,
                    requirement.wanted,
                );
                if found >= requirement.wanted || !reported.insert(key) {
                    continue;
                }
                let class = first_class_of(facts, member, &classes)?.unwrap_or(requirement.restriction);
                let names = facts.names(member)?.into_iter();
                let individual = names.min_by_key(|&name| facts.terms.text(name)).unwrap_or(member);
                let term = |id| facts.terms.get(id).into_owned();
                unmet.push(Expectation {
                    individual: term(individual),
                    class: term(class),
                    property: term(requirement.property),
                    wanted: requirement.wanted,
                    found,
                    filler: (requirement.filler != THING).then(|| term(requirement.filler)),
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

fn requirements(facts: &mut Facts) -> Result<Vec<Requirement>> {
    let mut minimums = Vec::new();
    for [restriction, _, filler] in with_predicate(facts, ANY, "owl:someValuesFrom")? {
        minimums.push((restriction, 1, filler));
    }
    for name in
        ["owl:minCardinality", "owl:cardinality", "owl:minQualifiedCardinality", "owl:qualifiedCardinality"]
    {
        for [restriction, _, number] in with_predicate(facts, ANY, name)? {
            let wanted = facts.terms.literal(number).and_then(|it| it.literal()?.value().parse().ok());
            let mut fillers = with_predicate(facts, restriction, "owl:onClass")?;
            fillers.extend(with_predicate(facts, restriction, "owl:onDataRange")?);
            let filler = fillers.first().map_or(THING, |fact| fact[2]);
            minimums.extend(wanted.map(|wanted| (restriction, wanted, filler)));
        }
    }
    minimums.sort_by_cached_key(|&(restriction, ..)| facts.terms.text(restriction));
    let mut requirements = Vec::new();
    for (restriction, wanted, filler) in minimums {
        for [.., property] in with_predicate(facts, restriction, "owl:onProperty")? {
            requirements.push(Requirement { restriction, property, wanted, filler });
        }
    }
    Ok(requirements)
}

fn with_predicate(facts: &mut Facts, subject: TermId, built_in: &str) -> Result<Vec<Fact>> {
    let predicate = facts.terms.built_in(built_in);
    facts.matching([subject, predicate, ANY])
}

/// The named subclasses of the restriction. The most general is first, since it states the axiom.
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
fn count_values(facts: &mut Facts, member: TermId, requirement: &Requirement) -> Result<u64> {
    let (pattern, end) = match named_inverse(requirement.property, facts)? {
        Some((named, _)) => ([ANY, named, member], 0),
        None => ([member, requirement.property, ANY], 2),
    };
    let mut count = 0;
    for fact in facts.matching(pattern)? {
        let found = fact[end];
        let fits = match (facts.terms.literal(found), facts.terms.datatype(requirement.filler)) {
            (Some(literal), Some(datatype)) => literal.literal().is_some_and(|it| value::fits(it, datatype)),
            // Values of a datatype that the ontology defines cannot be validated.
            (Some(_), None) => true,
            (None, _) => requirement.filler == THING || facts.contains([found, TYPE, requirement.filler])?,
        };
        count += u64::from(fits && facts.representative(found)? == found);
    }
    Ok(count)
}
