//! Rejects rules that could compute new terms without end, by a test similar to weak acyclicity. It follows
//! the value of each `BIND` through all rules, and fails if it can reach an input of that `BIND`.

use rustc_hash::FxHashSet;

use super::condition::Step;
use super::program::RuleSet;
use super::rule::{Atom, Bindings, Rule};
use super::terms::{ANY, Pattern, SAME_AS, TermId};
use super::{Error, Result};

/// A position (subject, predicate or object) of a pattern that a computed value can reach.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Position {
    pattern: Pattern,
    position: usize,
    /// Whether the value may be an IRI. A literal can only be an object.
    iri: bool,
}

impl Position {
    /// The variable of the atom that can take a value from here.
    fn variable_in(self, atom: Atom) -> Option<TermId> {
        let agrees = |(term, known): (TermId, TermId)| term.is_variable() || known == ANY || term == known;
        let term = atom[self.position];
        (term.is_variable() && atom.into_iter().zip(self.pattern).all(agrees)).then_some(term)
    }
}

pub fn check(rules: &RuleSet) -> Result<()> {
    for rule in rules {
        if rule.steps.iter().any(|step| is_cyclic(rule, step, rules)) {
            return Err(Error::EndlessRule(rule.name.to_string()));
        }
    }
    Ok(())
}

fn is_cyclic(origin: &Rule, step: &Step, rules: &RuleSet) -> bool {
    let Some(output) = step.output else {
        return false;
    };
    let mut open = positions_reached(origin, &dependents(origin, output, step.makes_iris));
    let mut seen = FxHashSet::default();
    while let Some(position) = open.pop() {
        if !seen.insert(position) {
            continue;
        }
        for rule in rules {
            for variable in rule.body.iter().filter_map(|&atom| position.variable_in(atom)) {
                let dependents = dependents(rule, variable, position.iri);
                if std::ptr::eq(&**rule, origin) && takes_any(step, &dependents) {
                    return true;
                }
                open.extend(positions_reached(rule, &dependents));
            }
        }
    }
    false
}

/// A variable whose value depends on the computed one, and whether it may be an IRI.
type Dependent = (TermId, bool);

fn takes_any(step: &Step, dependents: &[Dependent]) -> bool {
    (step.inputs.iter()).any(|input| dependents.iter().any(|dependent| dependent.0 == input.1))
}

/// The variable, and those that the rule computes from it.
fn dependents(rule: &Rule, variable: TermId, iri: bool) -> Vec<Dependent> {
    let mut dependents = vec![(variable, iri)];
    for step in &rule.steps {
        if takes_any(step, &dependents) {
            dependents.extend(step.output.map(|output| (output, iri || step.makes_iris)));
        }
    }
    dependents
}

/// Where the rule puts the values of these variables.
fn positions_reached(rule: &Rule, dependents: &[Dependent]) -> Vec<Position> {
    let mut reached = Vec::new();
    let mut add = |atoms: &[Atom], (variable, iri): Dependent| {
        for &atom in atoms {
            for position in 0..3 {
                if atom[position] == variable && (iri || position == 2 && atom[1] != SAME_AS) {
                    let pattern = Bindings::new().apply(atom);
                    reached.push(Position { pattern, position, iri });
                }
            }
        }
    };
    for &(variable, iri) in dependents {
        add(&rule.head, (variable, iri));
        // A computed IRI that is `owl:sameAs` a term replaces that term in the facts that the rule matched.
        for &[left, predicate, right] in &rule.head {
            if iri && predicate == SAME_AS && [left, right].contains(&variable) {
                add(&rule.body, (if left == variable { right } else { left }, iri));
            }
        }
    }
    reached
}
