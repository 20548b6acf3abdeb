//! Finds contradictions, and reports each once with the facts and the axiom involved.

use std::cmp::Reverse;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Facts, is_equality};
use super::join::Join;
use super::program::Program;
use super::rule::{Bindings, Rule};
use super::terms::{ANY, FIRST, Fact, REST};
use super::{Reasoner, Result};

/// The most contradictions reported for one fact and one axiom. With a thousand values of a functional
/// property, every value is reported, but not all half a million pairs.
const MAX_VIOLATIONS_PER_FACT: usize = 16;

/// Facts that cannot all be true.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contradiction {
    /// What is wrong, in plain words.
    pub cause: String,
    /// The conflicting facts, followed by the axiom that they violate.
    pub facts: Vec<Fact>,
}

/// One match of a check.
struct Violation<'a> {
    check: &'a Rule,
    premises: Vec<Fact>,
}

impl Reasoner {
    /// The contradictions that this session's changes caused and that still exist.
    pub fn contradictions(&mut self) -> Result<Vec<Contradiction>> {
        let program = Arc::clone(&self.program);
        let mut violations = self.violations(&program)?;
        violations.retain(|violation| {
            (violation.premises.iter().chain(&violation.check.axioms)).any(|&fact| self.facts.is_new(fact))
        });
        self.report(violations)
    }

    /// Every contradiction in the store. This reads all of it.
    pub fn all_contradictions(&mut self) -> Result<Vec<Contradiction>> {
        let program = Arc::clone(&self.program);
        // One read of everything is quicker than one for each check.
        self.facts.matching([ANY; 3])?;
        for check in program.rules.iter().filter(|rule| rule.is_check()) {
            self.apply_to_all_facts(check)?;
        }
        let violations = self.violations(&program)?;
        self.report(violations)
    }

    /// The current violations of the facts in `violating`. Only one variant of each fact is used.
    fn violations<'a>(&mut self, program: &'a Program) -> Result<Vec<Violation<'a>>> {
        let mut violations = Vec::new();
        let mut reported = FxHashSet::default();
        // Prefer `a p b` to its variant `a p a`, which explains less.
        let order = |fact: &&Fact| (fact[0] == fact[2], self.facts.terms.fact_text(**fact));
        for &fact in self.violating.iter().sorted_by_cached_key(order) {
            let normal = self.facts.normalise(fact)?;
            if reported.contains(&normal) || !self.facts.contains(fact)? {
                continue;
            }
            let before = violations.len();
            for (check, place) in program.using(fact).filter(|(rule, _)| rule.is_check()) {
                find_violations(&mut self.facts, check, place, fact, &mut violations)?;
            }
            reported.extend((violations.len() > before).then_some(normal));
        }
        Ok(violations)
    }

    /// Removes violations that differ only in order, names or axiom, and sorts the rest.
    fn report(&mut self, violations: Vec<Violation<'_>>) -> Result<Vec<Contradiction>> {
        let mut groups = FxHashMap::<_, Vec<Contradiction>>::default();
        for violation in violations {
            let key = (&violation.check.name, self.normalised(&violation.premises)?);
            groups.entry(key).or_default().push(self.describe(violation)?);
        }
        let text = |found: &Contradiction| {
            found.facts.iter().map(|&fact| self.facts.terms.fact_text(fact)).collect_vec()
        };
        let mut report = (groups.into_values())
            .filter_map(|group| {
                group.into_iter().min_by_key(|found| (Reverse(found.facts.len()), text(found)))
            })
            .collect_vec();
        report.sort_by_cached_key(|found| (text(found), found.cause.clone()));
        Ok(report)
    }

    /// The premises in a form that does not depend on their order or on which equal names they use.
    fn normalised(&mut self, premises: &[Fact]) -> Result<Vec<Fact>> {
        let mut normalised: Vec<_> = (premises.iter())
            .filter(|&&fact| premises.len() == 1 || !is_equality(fact))
            .map(|&fact| self.facts.normalise(fact))
            .try_collect()?;
        normalised.sort_unstable();
        Ok(normalised)
    }

    fn describe(&mut self, violation: Violation<'_>) -> Result<Contradiction> {
        let (mut facts, unstorable): (Vec<_>, Vec<_>) =
            violation.premises.into_iter().partition(|fact| fact[1].is_iri());
        facts.extend(self.supports(&unstorable)?);
        facts.sort_by_cached_key(|&fact| self.facts.terms.fact_text(fact));
        facts.extend(violation.check.axioms.iter().filter(|axiom| ![FIRST, REST].contains(&axiom[1])));
        Ok(Contradiction {
            cause: violation.check.name.to_string(),
            facts: facts.into_iter().unique().collect(),
        })
    }
}

fn find_violations<'a>(
    facts: &mut Facts,
    check: &'a Rule,
    place: usize,
    fact: Fact,
    violations: &mut Vec<Violation<'a>>,
) -> Result<()> {
    let enough = violations.len() + MAX_VIOLATIONS_PER_FACT;
    let add = |_: &mut Facts, bindings: &Bindings| {
        violations.push(Violation { check, premises: check.premises(bindings).collect() });
        Ok(if violations.len() < enough { Continue(()) } else { Break(()) })
    };
    Join::exhaustive(check).forward(facts, place, fact, add).map(drop)
}
