//! Draws the consequences of new facts and new rules, one fact at a time.

use std::ops::ControlFlow::Break;
use std::sync::Arc;

use itertools::iproduct;

use super::facts::{Facts, is_equality};
use super::join::Join;
use super::program::Program;
use super::rule::{Bindings, Rule, is_informative, replaced};
use super::terms::{ANY, Fact, SAME_AS, TermId};
use super::{Error, Reasoner, Result};

/// How often one change may cost the program rules. Well-formed axioms need one or two rounds.
const MAX_LOSSES: usize = 64;

impl Reasoner {
    /// Reasons until neither the facts nor the rules that the axioms compile to change.
    pub(super) fn settle(&mut self) -> Result<()> {
        self.drain()?;
        let mut losses = 0;
        while std::mem::take(&mut self.stale) {
            let old = Arc::clone(&self.program);
            let rules = self.compiler.compile(&mut self.facts)?;
            if !old.rules.is_subset(&rules) {
                losses += 1;
                if losses > MAX_LOSSES {
                    return Err(Error::UnsettledAxioms);
                }
                self.withdraw(Vec::new(), old.rules.difference(&rules).cloned().collect())?;
            } else if rules.len() > old.rules.len() {
                let new = Arc::new(Program::new(rules));
                self.program = Arc::clone(&new);
                for rule in new.rules.difference(&old.rules) {
                    self.run_in_full(rule)?;
                }
            }
        }
        Ok(())
    }

    /// Derives again the facts of unnamed properties, which RDF and so the store cannot hold.
    pub(super) fn restore_unstorable(&mut self) -> Result<()> {
        for rule in &Arc::clone(&self.program).rules {
            if rule.head.iter().any(|atom| atom[1].is_blank()) {
                self.run_in_full(rule)?;
            }
        }
        self.suspects.clear();
        Ok(())
    }

    /// Applies a rule to all facts, old and new.
    pub(super) fn run_in_full(&mut self, rule: &Rule) -> Result<()> {
        let mut buffer = Vec::new();
        for fact in Join::exhaustive(rule).starts(&mut self.facts)? {
            self.fire(rule, 0, fact, &mut buffer)?;
            self.drain()?;
        }
        Ok(())
    }

    /// Works through the agenda with the rules in force.
    pub(super) fn drain(&mut self) -> Result<()> {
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
                self.suspects.insert(fact);
            }
            return Ok(());
        }
        let join = Join::sufficient(rule);
        join.conclude(&mut self.facts, place, fact, buffer)?;
        for conclusion in buffer.drain(..) {
            if !self.facts.contains(conclusion)? {
                self.insert_under_every_name(conclusion)?;
                if join.single_steps {
                    self.facts.set_shortcut(conclusion, true);
                }
            }
        }
        Ok(())
    }

    pub(super) fn insert_asserted(&mut self, fact: Fact) -> Result<()> {
        if !self.facts.contains(fact)? {
            self.insert_under_every_name(fact)?;
        }
        self.facts.set_asserted(fact, true);
        Ok(())
    }

    pub(super) fn insert_under_every_name(&mut self, fact: Fact) -> Result<()> {
        // The variants come first: a term's stored names must be read before it gains one.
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
        // Merging early spares the rules from matching names that are about to become one.
        if is_equality(fact) {
            self.agenda.push_front(fact);
        } else {
            self.agenda.push_back(fact);
        }
    }

    /// Makes one thing of two, and gives each side's names the facts of the other.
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
        // The vocabulary has the lowest numbers, and its names lack the facts that are trivia.
        let Some(&source) = from.iter().filter(can_stand).max() else {
            return Ok(());
        };
        for fact in self.facts.matching(replaced([ANY; 3], position, source))? {
            if fact[1] == SAME_AS && position != 1 {
                continue;
            }
            // As a rule, the copies of all facts are all the variants. Not so when the names stand
            // in two places, or when some variants were left out as trivia.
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
