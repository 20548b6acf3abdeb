//! The active rules, indexed by the atoms of their bodies and heads.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::join::Join;
use super::rule::{Atom, Rule};
use super::terms::{ANY, Fact, TermId};

/// Rules, in an order that depends only on the input.
pub type RuleSet = indexmap::IndexSet<Arc<Rule>, rustc_hash::FxBuildHasher>;

pub struct Program {
    pub rules: RuleSet,
    by_premise: AtomIndex,
    by_conclusion: AtomIndex,
}

impl Program {
    pub fn new(rules: RuleSet) -> Self {
        Self {
            by_premise: AtomIndex::new(&rules, |rule| &rule.body),
            by_conclusion: AtomIndex::new(&rules, |rule| &rule.head),
            rules,
        }
    }

    /// The rules that may use the fact, each with the place in its body.
    pub fn using(&self, fact: Fact) -> impl Iterator<Item = (&Rule, usize)> {
        (self.by_premise.of(fact)).map(|&(rule, place)| (&*self.rules[rule], place))
    }

    /// Exhaustive searches for the rules that may conclude the fact, each with the place in its head.
    pub fn concluding(&self, fact: Fact) -> impl Iterator<Item = (Join<'_>, usize)> {
        (self.by_conclusion.of(fact)).map(|&(rule, place)| (Join::exhaustive(&self.rules[rule]), place))
    }
}

/// Maps an atom's predicate and object to the index of its rule and its index within that rule.
struct AtomIndex(FxHashMap<(TermId, TermId), Vec<(usize, usize)>>);

impl AtomIndex {
    fn new(rules: &RuleSet, atoms: impl Fn(&Rule) -> &[Atom]) -> Self {
        let mut places = FxHashMap::<_, Vec<_>>::default();
        for (number, rule) in rules.iter().enumerate() {
            for (place, &atom) in atoms(rule).iter().enumerate() {
                for [_, predicate, object] in rule.patterns(atom) {
                    places.entry((predicate, object)).or_default().push((number, place));
                }
            }
        }
        Self(places)
    }

    fn of(&self, [_, predicate, object]: Fact) -> impl Iterator<Item = &(usize, usize)> {
        [(predicate, object), (predicate, ANY), (ANY, object), (ANY, ANY)]
            .into_iter()
            .filter_map(|key| self.0.get(&key))
            .flatten()
    }
}
