//! Lists the facts that cannot all be true.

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

/// With how many others one fact is reported to clash under one axiom. A thousand values of a
/// functional property are all named, but not as half a million pairs.
const MAX_CLASHES_PER_FACT: usize = 16;

/// Facts that cannot all be true.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contradiction {
    /// What is wrong, in plain words.
    pub cause: String,
    /// The facts that clash, and then the axiom that forbids it.
    pub facts: Vec<Fact>,
}

/// One match of a check.
struct Clash<'a> {
    check: &'a Rule,
    premises: Vec<Fact>,
}

impl Reasoner {
    /// The contradictions that this session's changes brought and that still stand.
    pub fn contradictions(&mut self) -> Result<Vec<Contradiction>> {
        let program = Arc::clone(&self.program);
        let mut clashes = self.clashes(&program)?;
        clashes.retain(|clash| {
            (clash.premises.iter().chain(&clash.check.axioms)).any(|&fact| self.facts.is_new(fact))
        });
        self.report(clashes)
    }

    /// Every contradiction in the store. This reads all of it.
    pub fn all_contradictions(&mut self) -> Result<Vec<Contradiction>> {
        let program = Arc::clone(&self.program);
        // One read of everything is quicker than one for each check.
        self.facts.matching([ANY; 3])?;
        for check in program.rules.iter().filter(|rule| rule.is_check()) {
            self.run_in_full(check)?;
        }
        let clashes = self.clashes(&program)?;
        self.report(clashes)
    }

    /// The clashes that the suspects are in now, each suspect taken under one of its names.
    fn clashes<'a>(&mut self, program: &'a Program) -> Result<Vec<Clash<'a>>> {
        let mut clashes = Vec::new();
        let mut reported = FxHashSet::default();
        // A fact about two names explains more than its variant about one.
        let order = |fact: &&Fact| (fact[0] == fact[2], self.facts.terms.fact_text(**fact));
        for &fact in self.suspects.iter().sorted_by_cached_key(order) {
            let normal = self.facts.normalise(fact)?;
            if reported.contains(&normal) || !self.facts.contains(fact)? {
                continue;
            }
            let before = clashes.len();
            for (check, place) in program.using(fact).filter(|(rule, _)| rule.is_check()) {
                find_clashes(&mut self.facts, check, place, fact, &mut clashes)?;
            }
            reported.extend((clashes.len() > before).then_some(normal));
        }
        Ok(clashes)
    }

    /// Keeps one of the clashes that differ only in order, names or axiom, and sorts them.
    fn report(&mut self, clashes: Vec<Clash<'_>>) -> Result<Vec<Contradiction>> {
        let mut alike = FxHashMap::<_, Vec<Contradiction>>::default();
        for clash in clashes {
            let key = (&clash.check.name, self.essence(&clash.premises)?);
            alike.entry(key).or_default().push(self.describe(clash)?);
        }
        let text = |found: &Contradiction| {
            found.facts.iter().map(|&fact| self.facts.terms.fact_text(fact)).collect_vec()
        };
        let mut report = (alike.into_values())
            .filter_map(|group| {
                group.into_iter().min_by_key(|found| (Reverse(found.facts.len()), text(found)))
            })
            .collect_vec();
        report.sort_by_cached_key(|found| (text(found), found.cause.clone()));
        Ok(report)
    }

    /// The premises, whatever their order and whichever names they use.
    fn essence(&mut self, premises: &[Fact]) -> Result<Vec<Fact>> {
        let mut essence: Vec<_> = (premises.iter())
            .filter(|&&fact| premises.len() == 1 || !is_equality(fact))
            .map(|&fact| self.facts.normalise(fact))
            .try_collect()?;
        essence.sort_unstable();
        Ok(essence)
    }

    fn describe(&mut self, clash: Clash<'_>) -> Result<Contradiction> {
        let (mut facts, unstorable): (Vec<_>, Vec<_>) =
            clash.premises.into_iter().partition(|fact| fact[1].is_iri());
        facts.extend(self.supports(&unstorable)?);
        facts.sort_by_cached_key(|&fact| self.facts.terms.fact_text(fact));
        facts.extend(clash.check.axioms.iter().filter(|axiom| ![FIRST, REST].contains(&axiom[1])));
        Ok(Contradiction { cause: clash.check.name.to_string(), facts: facts.into_iter().unique().collect() })
    }
}

fn find_clashes<'a>(
    facts: &mut Facts,
    check: &'a Rule,
    place: usize,
    fact: Fact,
    clashes: &mut Vec<Clash<'a>>,
) -> Result<()> {
    let enough = clashes.len() + MAX_CLASHES_PER_FACT;
    let add = |_: &mut Facts, bindings: &Bindings| {
        clashes.push(Clash { check, premises: check.premises(bindings).collect() });
        Ok(if clashes.len() < enough { Continue(()) } else { Break(()) })
    };
    Join::exhaustive(check).forward(facts, place, fact, add).map(drop)
}
