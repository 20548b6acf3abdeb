//! Removes what no longer follows: first all that may have depended on what went, and then
//! puts back what still has a derivation.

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

/// How many derivations of a fact are tried in the hope of one from asserted facts alone.
const DERIVATIONS_TRIED: usize = 16;

type FactSet = IndexSet<Fact, FxBuildHasher>;

impl Reasoner {
    /// Removes facts that are no longer asserted and rules that no longer hold, with all that
    /// depends on them.
    pub(super) fn withdraw(&mut self, gone: Vec<Fact>, lost: FxHashSet<Arc<Rule>>) -> Result<()> {
        let program = Arc::clone(&self.program);
        let mut damage = Damage {
            facts: &mut self.facts,
            program: &program,
            unasserted: gone.iter().copied().collect(),
            doubted: gone.into_iter().collect(),
            doomed: FactSet::default(),
            kept: Vec::new(),
            renamed: FxHashSet::default(),
            separated: FxHashSet::default(),
            lost,
        };
        damage.assess(|fact| self.compiler.reads(fact))?;
        let Damage { doomed, kept, separated, lost, .. } = damage;

        for &fact in &doomed {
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
            // An equality may have to unite its names again, and a shortcut may have lost its path.
            if is_equality(fact) || self.facts.is_shortcut(fact) {
                self.facts.set_shortcut(fact, false);
                self.schedule(fact);
            }
        }
        self.drain()?;
        self.rederive(doomed)
    }

    fn rederive(&mut self, doomed: FactSet) -> Result<()> {
        let program = Arc::clone(&self.program);
        let mut rerun = IndexSet::<&Rule, FxBuildHasher>::default();
        for fact in doomed {
            if !is_informative(fact) || self.facts.contains(fact)? {
                continue;
            }
            for (join, place) in program.concluding(fact) {
                let stop = |_: &mut Facts, _: &Bindings| Ok(Break(()));
                if computes_subject(join.rule, place) {
                    rerun.insert(join.rule);
                } else if join.backward(&mut self.facts, place, fact, stop)?.is_break() {
                    self.insert_under_every_name(fact)?;
                    self.drain()?;
                    break;
                }
            }
        }
        rerun.into_iter().try_for_each(|rule| self.run_in_full(rule))
    }
}

/// Whether a search from this conclusion would have no subject to start from.
fn computes_subject(rule: &Rule, place: usize) -> bool {
    rule.computes(rule.head[place][0])
}

/// The reach of a removal, worked out while the closure is still whole.
struct Damage<'a> {
    facts: &'a mut Facts,
    program: &'a Program,
    /// Facts that the named graphs are known not to state.
    unasserted: FxHashSet<Fact>,
    /// Facts that lost a derivation, in the order in which they are looked at.
    doubted: FactSet,
    /// Those of them that go, unless they can be derived again.
    doomed: FactSet,
    /// Those of them that are sure to stay.
    kept: Vec<Fact>,
    /// The normal forms of the facts whose variants have been doubted.
    renamed: FxHashSet<Fact>,
    /// Names whose equality is in doubt.
    separated: FxHashSet<TermId>,
    lost: FxHashSet<Arc<Rule>>,
}

impl Damage<'_> {
    fn assess(&mut self, is_axiom: impl Fn(Fact) -> bool) -> Result<()> {
        let mut newly_lost = self.rules_where(|rule| self.lost.contains(rule));
        let mut looked_at = 0;
        loop {
            for rule in newly_lost {
                self.doubt_conclusions(&rule)?;
                self.lost.insert(rule);
            }
            let mut axioms_went = false;
            while let Some(&fact) = self.doubted.get_index(looked_at) {
                looked_at += 1;
                if !self.facts.contains(fact)? {
                    continue;
                }
                if self.is_safe(fact)? {
                    self.kept.push(fact);
                } else {
                    self.doom(fact)?;
                    axioms_went |= is_axiom(fact);
                }
            }
            if !axioms_went {
                return Ok(());
            }
            newly_lost = self.rules_where(|rule| {
                rule.axioms.iter().any(|axiom| self.doomed.contains(axiom)) && !self.lost.contains(rule)
            });
        }
    }

    fn rules_where(&self, wanted: impl Fn(&Rule) -> bool) -> RuleSet {
        if self.lost.is_empty() && self.doomed.is_empty() {
            return RuleSet::default();
        }
        self.program.rules.iter().filter(|rule| wanted(rule)).cloned().collect()
    }

    fn doubt_conclusions(&mut self, rule: &Rule) -> Result<()> {
        if !rule.is_check() {
            for fact in Join::exhaustive(rule).starts(self.facts)? {
                self.doubt_consequences(rule, 0, fact)?;
            }
        }
        Ok(())
    }

    fn doubt_consequences(&mut self, rule: &Rule, place: usize, fact: Fact) -> Result<()> {
        let mut found = Vec::new();
        Join::exhaustive(rule).conclude(self.facts, place, fact, &mut found)?;
        self.doubted.extend(found);
        Ok(())
    }

    fn doom(&mut self, fact: Fact) -> Result<()> {
        self.doomed.insert(fact);
        for (rule, place) in self.program.using(fact) {
            if !rule.is_check() {
                self.doubt_consequences(rule, place, fact)?;
            }
        }
        if self.renamed.insert(self.facts.normalise(fact)?) {
            self.doubted.extend(self.facts.variants(fact)?);
        }
        if is_equality(fact) && !self.separated.contains(&fact[0]) {
            for name in self.facts.names(fact[0])? {
                self.separated.insert(name);
                for position in 0..3 {
                    self.doubted.extend(self.facts.matching(replaced([ANY; 3], position, name))?);
                }
            }
        }
        Ok(())
    }

    /// Whether the fact is asserted, or follows in one step from asserted facts. Stopping there
    /// keeps a removal from spreading through things that many pages mention.
    fn is_safe(&mut self, fact: Fact) -> Result<bool> {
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
            let judge = |facts: &mut Facts, bindings: &Bindings| {
                if !all_asserted(facts, &mut self.unasserted, rule.axioms.iter().copied())? {
                    return Ok(Break(()));
                }
                safe = all_asserted(facts, &mut self.unasserted, rule.premises(bindings))?;
                tried += 1;
                Ok(if safe || tried == DERIVATIONS_TRIED { Break(()) } else { Continue(()) })
            };
            if join.backward(self.facts, place, fact, judge)?.is_break() && safe {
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
