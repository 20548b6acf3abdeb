//! Removes facts with DRed (delete and rederive): deletes all that may depend on a removed fact or rule,
//! then restores the facts that still have a derivation. Deletion stops at a fact that follows in one step
//! from asserted facts.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::facts::{Facts, is_equality};
use super::join::Join;
use super::program::{Program, RuleSet};
use super::rule::{Bindings, Rule, is_informative, replaced};
use super::terms::{ANY, Fact, TermId};
use super::{Reasoner, Result};

/// How many derivations of a fact are examined when looking for one with only asserted premises.
const DERIVATIONS_TRIED: usize = 16;

type FactSet = IndexSet<Fact, FxBuildHasher>;

impl Reasoner {
    /// Removes facts that are no longer asserted and rules that no longer hold, with all that
    /// depends on them.
    pub(super) fn delete_and_rederive(&mut self, gone: Vec<Fact>, lost: FxHashSet<Arc<Rule>>) -> Result<()> {
        let program = Arc::clone(&self.program);
        let mut overdeletion = Overdeletion {
            facts: &mut self.facts,
            program: &program,
            unasserted: gone.iter().copied().collect(),
            candidates: gone.into_iter().collect(),
            deleted: FactSet::default(),
            kept: Vec::new(),
            expanded: FxHashSet::default(),
            separated: FxHashSet::default(),
            lost,
        };
        overdeletion.run(|fact| self.compiler.reads(fact))?;
        let Overdeletion { deleted, kept, separated, lost, .. } = overdeletion;

        for &fact in &deleted {
            self.facts.remove(fact);
            self.stale |= self.compiler.reads(fact);
        }
        for name in separated {
            self.facts.separate(name);
        }
        if !lost.is_empty() {
            let rules = program.rules.iter().filter(|&rule| !lost.contains(rule));
            self.program = Arc::new(Program::new(rules.cloned().collect()));
            self.stale = true;
        }
        for fact in kept {
            self.insert_variants(fact)?;
            // An equality may need to merge its names again, and a shortcut may have lost its path.
            if is_equality(fact) || self.facts.is_shortcut(fact) {
                self.facts.set_shortcut(fact, false);
                self.schedule(fact);
            }
        }
        self.process_agenda()?;
        self.rederive(deleted)
    }

    fn rederive(&mut self, deleted: FactSet) -> Result<()> {
        let program = Arc::clone(&self.program);
        let mut rerun = IndexSet::<&Rule, FxBuildHasher>::default();
        for fact in deleted {
            if !is_informative(fact) || self.facts.contains(fact)? {
                continue;
            }
            for (join, place) in program.concluding(fact) {
                let stop = |_: &mut Facts, _: &Bindings| Ok(Break(()));
                if computes_subject(join.rule, place) {
                    rerun.insert(join.rule);
                } else if join.backward(&mut self.facts, place, fact, stop)?.is_break() {
                    self.insert_with_variants(fact)?;
                    self.process_agenda()?;
                    break;
                }
            }
        }
        rerun.into_iter().try_for_each(|rule| self.apply_to_all_facts(rule))
    }
}

/// Whether a search from this conclusion would have no subject to start from.
fn computes_subject(rule: &Rule, place: usize) -> bool {
    rule.computes(rule.head[place][0])
}

/// The overdeletion phase of DRed. It runs before anything is removed from the closure.
struct Overdeletion<'a> {
    facts: &'a mut Facts,
    program: &'a Program,
    /// Facts that the named graphs are known not to state.
    unasserted: FxHashSet<Fact>,
    /// Facts that lost a derivation, in the order in which they are examined.
    candidates: FactSet,
    /// The candidates to delete. Some may be rederived later.
    deleted: FactSet,
    /// The candidates that certainly still hold.
    kept: Vec<Fact>,
    /// The normal forms of the facts whose variants are already candidates.
    expanded: FxHashSet<Fact>,
    /// Names whose equivalence class must be rebuilt.
    separated: FxHashSet<TermId>,
    lost: FxHashSet<Arc<Rule>>,
}

impl Overdeletion<'_> {
    fn run(&mut self, is_axiom: impl Fn(Fact) -> bool) -> Result<()> {
        let mut newly_lost = self.rules_where(|rule| self.lost.contains(rule));
        let mut next = 0;
        loop {
            for rule in newly_lost {
                self.mark_conclusions(&rule)?;
                self.lost.insert(rule);
            }
            let mut lost_axioms = false;
            while let Some(&fact) = self.candidates.get_index(next) {
                next += 1;
                if !self.facts.contains(fact)? {
                    continue;
                }
                if self.still_holds(fact)? {
                    self.kept.push(fact);
                } else {
                    self.delete(fact)?;
                    lost_axioms |= is_axiom(fact);
                }
            }
            if !lost_axioms {
                return Ok(());
            }
            newly_lost = self.rules_where(|rule| {
                rule.axioms.iter().any(|axiom| self.deleted.contains(axiom)) && !self.lost.contains(rule)
            });
        }
    }

    fn rules_where(&self, wanted: impl Fn(&Rule) -> bool) -> RuleSet {
        if self.lost.is_empty() && self.deleted.is_empty() {
            return RuleSet::default();
        }
        self.program.rules.iter().filter(|rule| wanted(rule)).cloned().collect()
    }

    fn mark_conclusions(&mut self, rule: &Rule) -> Result<()> {
        if !rule.is_check() {
            for fact in Join::exhaustive(rule).starts(self.facts)? {
                self.mark_consequences(rule, 0, fact)?;
            }
        }
        Ok(())
    }

    fn mark_consequences(&mut self, rule: &Rule, place: usize, fact: Fact) -> Result<()> {
        let mut found = Vec::new();
        Join::exhaustive(rule).conclude(self.facts, place, fact, &mut found)?;
        self.candidates.extend(found);
        Ok(())
    }

    fn delete(&mut self, fact: Fact) -> Result<()> {
        self.deleted.insert(fact);
        for (rule, place) in self.program.using(fact) {
            if !rule.is_check() {
                self.mark_consequences(rule, place, fact)?;
            }
        }
        if self.expanded.insert(self.facts.normalise(fact)?) {
            self.candidates.extend(self.facts.variants(fact)?);
        }
        if is_equality(fact) && !self.separated.contains(&fact[0]) {
            for name in self.facts.names(fact[0])? {
                self.separated.insert(name);
                for position in 0..3 {
                    self.candidates.extend(self.facts.matching(replaced([ANY; 3], position, name))?);
                }
            }
        }
        Ok(())
    }

    /// Whether the fact is asserted, or follows in one step from asserted facts. Stopping at such facts
    /// keeps a deletion from spreading through entities that many pages mention.
    fn still_holds(&mut self, fact: Fact) -> Result<bool> {
        let mut safe = all_asserted(self.facts, &mut self.unasserted, [fact])?;
        if safe || !is_informative(fact) {
            return Ok(safe);
        }
        for (join, place) in self.program.concluding(fact) {
            let rule = join.rule;
            if computes_subject(rule, place) || !self.lost.is_empty() && self.lost.contains(rule) {
                continue;
            }
            let mut tried = 0;
            let check = |facts: &mut Facts, bindings: &Bindings| {
                if !all_asserted(facts, &mut self.unasserted, rule.axioms.iter().copied())? {
                    return Ok(Break(()));
                }
                safe = all_asserted(facts, &mut self.unasserted, rule.premises(bindings))?;
                tried += 1;
                Ok(if safe || tried == DERIVATIONS_TRIED { Break(()) } else { Continue(()) })
            };
            if join.backward(self.facts, place, fact, check)?.is_break() && safe {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn all_asserted(
    facts: &mut Facts,
    unasserted: &mut FxHashSet<Fact>,
    premises: impl IntoIterator<Item = Fact>,
) -> Result<bool> {
    for premise in premises {
        if unasserted.contains(&premise) || !facts.is_asserted(premise)? {
            unasserted.insert(premise);
            return Ok(false);
        }
    }
    Ok(true)
}
