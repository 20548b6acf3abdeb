//! Forward chaining by semi-naive evaluation: each new fact is taken from an agenda and joined with the
//! closure. An `owl:sameAs` fact copies the facts of each name to the other.

use std::ops::ControlFlow::Break;
use std::sync::Arc;

use itertools::iproduct;

use super::facts::{Facts, is_equality};
use super::join::Join;
use super::program::Program;
use super::rule::{Bindings, Rule, is_informative, replaced};
use super::terms::{ANY, Fact, SAME_AS, TermId};
use super::{Error, Reasoner, Result};

/// How many times one change may remove compiled rules. Well-formed axioms need one or two rounds.
const MAX_REMOVAL_ROUNDS: usize = 64;

impl Reasoner {
    /// Reasons until neither the facts nor the rules that the axioms compile to change.
    pub(super) fn run_to_fixpoint(&mut self) -> Result<()> {
        self.process_agenda()?;
        let mut removal_rounds = 0;
        while std::mem::take(&mut self.stale) {
            let old = Arc::clone(&self.program);
            let rules = self.compiler.compile(&mut self.facts)?;
            if !old.rules.is_subset(&rules) {
                removal_rounds += 1;
                if removal_rounds > MAX_REMOVAL_ROUNDS {
                    return Err(Error::UnsettledAxioms);
                }
                self.delete_and_rederive(Vec::new(), old.rules.difference(&rules).cloned().collect())?;
            } else if rules.len() > old.rules.len() {
                let new = Arc::new(Program::new(rules));
                self.program = Arc::clone(&new);
                for rule in new.rules.difference(&old.rules) {
                    self.apply_to_all_facts(rule)?;
                }
            }
        }
        Ok(())
    }

    /// Rederives the facts whose predicate is a blank node. RDF does not allow them, so they are not
    /// stored.
    pub(super) fn rederive_generalized_triples(&mut self) -> Result<()> {
        for rule in &Arc::clone(&self.program).rules {
            if rule.head.iter().any(|atom| atom[1].is_blank()) {
                self.apply_to_all_facts(rule)?;
            }
        }
        self.violating.clear();
        Ok(())
    }

    /// Applies a rule to all facts, old and new.
    pub(super) fn apply_to_all_facts(&mut self, rule: &Rule) -> Result<()> {
        let mut buffer = Vec::new();
        for fact in Join::exhaustive(rule).starts(&mut self.facts)? {
            self.fire(rule, 0, fact, &mut buffer)?;
            self.process_agenda()?;
        }
        Ok(())
    }

    /// Applies the active rules until the agenda is empty.
    pub(super) fn process_agenda(&mut self) -> Result<()> {
        if self.agenda.is_empty() {
            return Ok(());
        }
        let program = Arc::clone(&self.program);
        let mut buffer = Vec::new();
        while let Some(fact) = self.agenda.pop_front() {
            if is_equality(fact) {
                self.merge(fact[0], fact[2])?;
            }
            for (rule, place) in program.using(fact) {
                self.fire(rule, place, fact, &mut buffer)?;
            }
        }
        Ok(())
    }

    fn fire(&mut self, rule: &Rule, place: usize, fact: Fact, buffer: &mut Vec<Fact>) -> Result<()> {
        if rule.is_check() {
            let stop = |_: &mut Facts, _: &Bindings| Ok(Break(()));
            if Join::exhaustive(rule).forward(&mut self.facts, place, fact, stop)?.is_break() {
                self.violating.insert(fact);
            }
            return Ok(());
        }
        let join = Join::sufficient(rule);
        join.conclude(&mut self.facts, place, fact, buffer)?;
        for conclusion in buffer.drain(..) {
            if !self.facts.contains(conclusion)? {
                self.insert_with_variants(conclusion)?;
                if join.single_steps {
                    self.facts.set_shortcut(conclusion, true);
                }
            }
        }
        Ok(())
    }

    pub(super) fn insert_asserted(&mut self, fact: Fact) -> Result<()> {
        if !self.facts.contains(fact)? {
            self.insert_with_variants(fact)?;
        }
        self.facts.set_asserted(fact, true);
        Ok(())
    }

    pub(super) fn insert_with_variants(&mut self, fact: Fact) -> Result<()> {
        // Insert the variants first: a term's stored names must be read before it gets a new one.
        self.insert_variants(fact)?;
        self.insert(fact)
    }

    pub(super) fn insert_variants(&mut self, fact: Fact) -> Result<()> {
        for variant in self.facts.variants(fact)? {
            if is_informative(variant) {
                self.insert(variant)?;
            }
        }
        Ok(())
    }

    fn insert(&mut self, fact: Fact) -> Result<()> {
        if self.facts.insert(fact)? {
            self.stale |= self.compiler.reads(fact);
            self.schedule(fact);
        }
        Ok(())
    }

    pub(super) fn schedule(&mut self, fact: Fact) {
        // Equalities go first, so that rules do not match separately on names that are about to merge.
        if is_equality(fact) {
            self.agenda.push_front(fact);
        } else {
            self.agenda.push_back(fact);
        }
    }

    /// Merges two equivalence classes, and copies each side's facts to the other side's names.
    fn merge(&mut self, left: TermId, right: TermId) -> Result<()> {
        if self.facts.representative(left)? == self.facts.representative(right)? {
            return Ok(());
        }
        let (left, right) = (self.facts.names(left)?, self.facts.names(right)?);
        self.facts.unite(&left, &right)?;
        let same_as = self.facts.names_at(SAME_AS, 1)?;
        for (&a, &predicate, &b) in iproduct!(&left, &same_as, &right) {
            self.insert([a, predicate, b])?;
            self.insert([b, predicate, a])?;
        }
        for position in 0..3 {
            self.copy_facts(&left, &right, position)?;
            self.copy_facts(&right, &left, position)?;
        }
        Ok(())
    }

    fn copy_facts(&mut self, from: &[TermId], to: &[TermId], position: usize) -> Result<()> {
        let can_stand = |name: &&TermId| position != 1 || name.is_iri();
        // Copy from the highest id. Built-in terms have the lowest, and their tautologies are not stored.
        let Some(&source) = from.iter().filter(can_stand).max() else {
            return Ok(());
        };
        for fact in self.facts.matching(replaced([ANY; 3], position, source))? {
            if fact[1] == SAME_AS && position != 1 {
                continue;
            }
            // Copying every fact normally produces every variant. It does not when the names occur in two
            // positions, or when some variants were omitted as tautologies.
            let other_end = fact[2 - position];
            let has_gaps = position == 1
                || !is_informative(fact)
                || [from, to].iter().any(|names| names.contains(&other_end) || names.contains(&fact[1]));
            for &name in to.iter().filter(can_stand) {
                let copy = replaced(fact, position, name);
                if !self.facts.contains(copy)? {
                    if has_gaps {
                        self.insert_variants(copy)?;
                    }
                    if is_informative(copy) {
                        self.insert(copy)?;
                    }
                }
            }
        }
        Ok(())
    }
}
