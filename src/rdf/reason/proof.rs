//! Explains why a fact holds, by breadth-first backward chaining over the closure.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::facts::{Facts, is_equality};
use super::rule::{Bindings, is_informative, replaced};
use super::terms::{Fact, SAME_AS};
use super::{Reasoner, Result};

/// The depth at which a proof is truncated.
const MAX_PROOF_DEPTH: usize = 100;

/// The number of steps after which a proof is truncated.
const MAX_PROOF_STEPS: usize = 2_000;

/// Limits on the derivations examined for each rule. If one finds no proof, the next is tried.
const BREADTHS: [usize; 3] = [8, 512, usize::MAX];

/// Why a fact holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    /// What is proved.
    pub fact: Fact,
    /// The rule that concludes it, or none if it is asserted.
    pub rule: Option<String>,
    /// The proofs of the rule's premises, axioms last. Empty where a huge proof is cut off.
    pub premises: Vec<Proof>,
}

/// One application of a rule.
struct Derivation {
    rule: Arc<str>,
    premises: Vec<Fact>,
}

impl Reasoner {
    /// Every asserted fact that takes part in any derivation of these, in a fixed order.
    pub fn supports(&mut self, facts: &[Fact]) -> Result<Vec<Fact>> {
        let mut involved: IndexSet<Fact, FxBuildHasher> = facts.iter().copied().collect();
        let mut asserted = Vec::new();
        let mut expanded = FxHashSet::default();
        let mut next = 0;
        while let Some(&fact) = involved.get_index(next) {
            next += 1;
            if !self.facts.contains(fact)? {
                continue;
            }
            if self.facts.is_asserted(fact)? {
                asserted.push(fact);
            }
            for derivation in self.derivations(fact, usize::MAX)? {
                involved.extend(derivation.premises);
            }
            if is_informative(fact) && expanded.insert(self.facts.normalise(fact)?) {
                involved.extend(self.facts.variants(fact)?);
                for term in fact {
                    // The other equalities of these names are variants of this one.
                    if let [first, second, ..] = self.facts.names(term)?[..] {
                        involved.insert([first, SAME_AS, second]);
                    }
                }
            }
        }
        asserted.sort_by_cached_key(|&fact| self.facts.terms.fact_text(fact));
        Ok(asserted)
    }

    /// A short proof of the fact from asserted facts, or none if it does not hold.
    pub fn prove(&mut self, fact: Fact) -> Result<Option<Proof>> {
        if self.facts.contains(fact)? {
            for breadth in BREADTHS {
                if let Some(search) = self.search(fact, breadth)? {
                    return Ok(search.trees(&[fact], 0, &mut 0).pop());
                }
            }
        }
        Ok(None)
    }

    /// Explores the possible premises of the goal breadth-first, until they prove it.
    fn search(&mut self, goal: Fact, breadth: usize) -> Result<Option<Search>> {
        let mut search = Search::default();
        let mut open = VecDeque::from([goal]);
        if self.facts.is_asserted(goal)? {
            search.reasons.insert(goal, None);
        }
        search.waiting.insert(goal, Vec::new());
        while !search.reasons.contains_key(&goal) {
            let Some(fact) = open.pop_front() else {
                return Ok(None);
            };
            let mut derivations = self.derivations(fact, breadth)?;
            self.add_equality_derivations(fact, &mut derivations)?;
            derivations.sort_by_key(|derivation| derivation.premises.len());
            for derivation in derivations {
                for &premise in &derivation.premises {
                    if let Entry::Vacant(entry) = search.waiting.entry(premise) {
                        entry.insert(Vec::new());
                        if self.facts.is_asserted(premise)? {
                            search.reasons.insert(premise, None);
                        } else {
                            open.push_back(premise);
                        }
                    }
                }
                search.add(fact, derivation);
            }
        }
        Ok(Some(search))
    }

    /// The one-step derivations of the fact from the closure, up to `limit` for each rule.
    fn derivations(&mut self, fact: Fact, limit: usize) -> Result<Vec<Derivation>> {
        let mut found = Vec::new();
        if !is_informative(fact) {
            return Ok(found);
        }
        for (join, place) in self.program.concluding(fact) {
            let enough = found.len().saturating_add(limit);
            let add = |_: &mut Facts, bindings: &Bindings| {
                let axioms = join.rule.axioms.iter().copied();
                found.push(Derivation {
                    rule: Arc::clone(&join.rule.name),
                    premises: join.rule.premises(bindings).chain(axioms).unique().collect(),
                });
                Ok(if found.len() < enough { Continue(()) } else { Break(()) })
            };
            join.backward(&mut self.facts, place, fact, add).map(drop)?;
        }
        Ok(found)
    }

    /// Adds the derivations of the fact from its variants, by `owl:sameAs`.
    fn add_equality_derivations(&mut self, fact: Fact, found: &mut Vec<Derivation>) -> Result<()> {
        let [subject, predicate, object] = fact;
        let mut replacements = Vec::new();
        if subject != object && self.facts.names(subject)?.contains(&object) {
            replacements.push(([object, predicate, subject], [object, SAME_AS, subject]));
        }
        for (position, term) in fact.into_iter().enumerate() {
            for name in self.facts.names_at(term, position)? {
                replacements.push((replaced(fact, position, name), [name, SAME_AS, term]));
            }
        }
        for (variant, equality) in replacements {
            if is_informative(fact) && is_equality(equality) && self.facts.contains(variant)? {
                found.push(Derivation {
                    rule: "another name for the same thing (eq-rep)".into(),
                    premises: [variant, equality].into_iter().dedup().collect(),
                });
            }
        }
        Ok(())
    }
}

/// A search for a proof. A fact counts as proved only after its premises are, so no proof is circular.
#[derive(Default)]
struct Search {
    /// Each derivation seen, with its conclusion and the number of its premises still unproved.
    derivations: Vec<(Derivation, Fact, usize)>,
    /// For each fact seen, the derivations that wait for it.
    waiting: FxHashMap<Fact, Vec<usize>>,
    /// For each fact proved, its derivation, or none if it is asserted.
    reasons: FxHashMap<Fact, Option<usize>>,
}

impl Search {
    fn add(&mut self, conclusion: Fact, derivation: Derivation) {
        let number = self.derivations.len();
        let mut unproved = 0;
        for premise in &derivation.premises {
            if !self.reasons.contains_key(premise) {
                self.waiting.entry(*premise).or_default().push(number);
                unproved += 1;
            }
        }
        self.derivations.push((derivation, conclusion, unproved));
        let mut complete = VecDeque::from_iter((unproved == 0).then_some(number));
        while let Some(number) = complete.pop_front() {
            let conclusion = self.derivations[number].1;
            if let Entry::Vacant(reason) = self.reasons.entry(conclusion) {
                reason.insert(Some(number));
                for &waiter in &self.waiting[&conclusion] {
                    self.derivations[waiter].2 -= 1;
                    complete.extend((self.derivations[waiter].2 == 0).then_some(waiter));
                }
            }
        }
    }

    /// The proofs of proved facts. One that RDF cannot state is replaced by its premises.
    fn trees(&self, facts: &[Fact], depth: usize, steps: &mut usize) -> Vec<Proof> {
        *steps += facts.len();
        let mut trees = Vec::new();
        for &fact in facts {
            let derivation = self.reasons[&fact].map(|number| &self.derivations[number].0);
            let premises = derivation
                .filter(|_| depth < MAX_PROOF_DEPTH && *steps < MAX_PROOF_STEPS)
                .map_or_else(Vec::new, |it| self.trees(&it.premises, depth + 1, steps));
            if fact[1].is_iri() {
                let rule = derivation.map(|derivation| derivation.rule.to_string());
                trees.push(Proof { fact, rule, premises });
            } else {
                trees.extend(premises);
            }
        }
        trees
    }
}
