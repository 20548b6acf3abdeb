//! Refuses rules that could go on computing new terms for ever.
//!
//! It follows where the value of each `BIND` can end up, through all rules. If it can reach an
//! input of the same `BIND`, nothing but the data would stop the rule.

use rustc_hash::FxHashSet;

use super::condition::Step;
use super::program::RuleSet;
use super::rule::{Atom, Bindings, Rule};
use super::terms::{ANY, Pattern, SAME_AS, TermId};
use super::{Error, Result};

/// A position in the facts of some pattern, where a computed value may stand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Spot {
    pattern: Pattern,
    position: usize,
    /// Whether the value may be an IRI. A literal can only be an object.
    iri: bool,
}

impl Spot {
    /// The variable of the atom that can take a value from here.
    fn variable_in(self, atom: Atom) -> Option<TermId> {
        let agrees = |(term, known): (TermId, TermId)| term.is_variable() || known == ANY || term == known;
        let term = atom[self.position];
        (term.is_variable() && atom.into_iter().zip(self.pattern).all(agrees)).then_some(term)
    }
}

pub fn check(rules: &RuleSet) -> Result<()> {
    for rule in rules {
        if rule.steps.iter().any(|step| feeds_itself(rule, step, rules)) {
            return Err(Error::EndlessRule(rule.name.to_string()));
        }
    }
    Ok(())
}

fn feeds_itself(origin: &Rule, step: &Step, rules: &RuleSet) -> bool {
    let Some(output) = step.output else {
        return false;
    };
    let mut open = spots(origin, &carriers(origin, output, step.makes_iris));
    let mut seen = FxHashSet::default();
    while let Some(spot) = open.pop() {
        if !seen.insert(spot) {
            continue;
        }
        for rule in rules {
            for variable in rule.body.iter().filter_map(|&atom| spot.variable_in(atom)) {
                let carriers = carriers(rule, variable, spot.iri);
                if std::ptr::eq(&**rule, origin) && takes_any(step, &carriers) {
                    return true;
                }
                open.extend(spots(rule, &carriers));
            }
        }
    }
    false
}

/// A variable whose value stems from the computed one, and whether that may be an IRI.
type Carrier = (TermId, bool);

fn takes_any(step: &Step, carriers: &[Carrier]) -> bool {
    (step.inputs.iter()).any(|input| carriers.iter().any(|carrier| carrier.0 == input.1))
}

/// The variable, and those that the rule computes from it.
fn carriers(rule: &Rule, variable: TermId, iri: bool) -> Vec<Carrier> {
    let mut carriers = vec![(variable, iri)];
    for step in &rule.steps {
        if takes_any(step, &carriers) {
            carriers.extend(step.output.map(|output| (output, iri || step.makes_iris)));
        }
    }
    carriers
}

/// Where the rule puts the values of these variables.
fn spots(rule: &Rule, carriers: &[Carrier]) -> Vec<Spot> {
    let mut spots = Vec::new();
    let mut add = |atoms: &[Atom], (variable, iri): Carrier| {
        for &atom in atoms {
            for position in 0..3 {
                if atom[position] == variable && (iri || position == 2 && atom[1] != SAME_AS) {
                    let pattern = Bindings::new().apply(atom);
                    spots.push(Spot { pattern, position, iri });
                }
            }
        }
    };
    for &(variable, iri) in carriers {
        add(&rule.head, (variable, iri));
        // A new name for a thing takes its place in the facts that the rule matched.
        for &[left, predicate, right] in &rule.head {
            if iri && predicate == SAME_AS && [left, right].contains(&variable) {
                add(&rule.body, (if left == variable { right } else { left }, iri));
            }
        }
    }
    spots
}
