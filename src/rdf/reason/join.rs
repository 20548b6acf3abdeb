//! Matches a rule's body by an index nested-loop join, starting from one premise or one conclusion.

use std::ops::ControlFlow::{self, Break, Continue};

use oxigraph::model::Term;
use smallvec::SmallVec;

use super::condition::Step;
use super::facts::{Cursor, Facts};
use super::rule::{Atom, Bindings, Rule};
use super::terms::{ANY, Fact};
use super::{Error, Result};
use crate::base::limits;

/// Up to this many matches, an estimate is exact.
const FEW: usize = 16;

/// Whether to look for more matches.
pub type Flow = Result<ControlFlow<()>>;

/// A callback for each match.
pub trait Visit: FnMut(&mut Facts, &Bindings) -> Flow {}

impl<F: FnMut(&mut Facts, &Bindings) -> Flow> Visit for F {}

/// A search for the matches of one rule.
#[derive(Clone, Copy)]
pub struct Join<'a> {
    pub rule: &'a Rule,
    /// Binds variables to representatives only.
    representatives: bool,
    /// Skips shortcuts as the first premise; see [`Facts::is_shortcut`].
    pub single_steps: bool,
}

impl<'a> Join<'a> {
    /// Finds every match.
    pub fn exhaustive(rule: &'a Rule) -> Self {
        Self { rule, representatives: false, single_steps: false }
    }

    /// Skips matches whose conclusions are certain to be derived in another way.
    pub fn sufficient(rule: &'a Rule) -> Self {
        Self { rule, representatives: rule.can_match_representatives(), single_steps: rule.is_transitivity() }
    }

    /// Visits the matches in which the fact is the premise at `place`.
    pub fn forward(self, facts: &mut Facts, place: usize, fact: Fact, mut visit: impl Visit) -> Flow {
        let mut bindings = Bindings::new();
        if self.single_steps && place == 0 && facts.is_shortcut(fact)
            || !self.unify(facts, self.rule.body[place], fact, &mut bindings)?
        {
            return Ok(Continue(()));
        }
        let mut pending: SmallVec<[usize; 8]> =
            (0..self.rule.body.len()).filter(|&other| other != place).collect();
        self.extend(facts, bindings, &mut pending, &self.rule.steps, &mut visit)
    }

    /// Visits the matches in which the fact is the conclusion at `place`.
    pub fn backward(self, facts: &mut Facts, place: usize, fact: Fact, mut visit: impl Visit) -> Flow {
        let head = self.rule.head[place];
        let mut bindings = Bindings::new();
        // The output of a `BIND` cannot be bound in advance, so it is compared afterwards.
        let mut given = head.into_iter().zip(fact);
        if !given.all(|(term, value)| self.rule.computes(term) || bindings.unify(term, value))
            || !fact[1].is_iri() && head[1].is_variable()
        {
            return Ok(Continue(()));
        }
        let mut pending: SmallVec<[usize; 8]> = (0..self.rule.body.len()).collect();
        let mut compare = |facts: &mut Facts, bindings: &Bindings| {
            if bindings.apply(head) == fact { visit(facts, bindings) } else { Ok(Continue(())) }
        };
        self.extend(facts, bindings, &mut pending, &self.rule.steps, &mut compare)
    }

    /// Adds to `found` the conclusions of the matches in which the fact is the premise at `place`.
    pub fn conclude(self, facts: &mut Facts, place: usize, fact: Fact, found: &mut Vec<Fact>) -> Result<()> {
        let collect = |_: &mut Facts, bindings: &Bindings| {
            found.extend(self.rule.conclusions(bindings));
            Ok(Continue(()))
        };
        self.forward(facts, place, fact, collect).map(drop)
    }

    /// The facts that can be the first premise. Calling `forward` on each finds every match.
    pub fn starts(self, facts: &mut Facts) -> Result<Vec<Fact>> {
        let mut starts = Vec::new();
        for pattern in self.rule.patterns(self.rule.body[0]) {
            starts.append(&mut facts.matching(pattern)?);
        }
        Ok(starts)
    }

    fn extend(
        self,
        facts: &mut Facts,
        mut bindings: Bindings,
        pending: &mut [usize],
        mut steps: &[Step],
        visit: &mut impl Visit,
    ) -> Flow {
        if !(self.rule.guards.iter()).all(|guard| guard.allows(&bindings, &facts.terms)) {
            return Ok(Continue(()));
        }
        for pair in &self.rule.same_values {
            let values = pair.map(|term| bindings.get(term));
            let Some(known) = values.iter().position(|&value| value != ANY) else { continue };
            let mut equals = (values[0] != values[1]).then(|| facts.terms.with_equal_values(values[known]));
            if values[1 - known] == ANY {
                for value in equals.into_iter().flatten() {
                    let mut bindings = bindings.clone();
                    bindings.unify(pair[1 - known], value);
                    if self.extend(facts, bindings, pending, steps, visit)?.is_break() {
                        return Ok(Break(()));
                    }
                }
                return Ok(Continue(()));
            } else if equals.as_mut().is_some_and(|equals| !equals.any(|value| value == values[1])) {
                return Ok(Continue(()));
            }
        }
        while let [step, later @ ..] = steps
            && (pending.is_empty() || step.inputs.iter().all(|input| bindings.get(input.1) != ANY))
        {
            if !self.take_step(facts, step, &mut bindings)? {
                return Ok(Continue(()));
            }
            steps = later;
        }
        if pending.is_empty() {
            return visit(facts, &bindings);
        }
        pending.swap(0, self.cheapest(facts, &bindings, pending)?);
        let (place, pending) = (pending[0], &mut pending[1..]);
        let atom = self.rule.body[place];
        let pattern = bindings.apply(atom);
        if !pattern.contains(&ANY) {
            if !facts.contains(pattern)? {
                return Ok(Continue(()));
            }
            return self.extend(facts, bindings, pending, steps, visit);
        }
        let mut cursor = Cursor::new(pattern);
        cursor.skip_shortcuts = self.single_steps && place == 0;
        while let Some(fact) = facts.next(&mut cursor)? {
            let mut bindings = bindings.clone();
            if self.unify(facts, atom, fact, &mut bindings)?
                && self.extend(facts, bindings, pending, steps, visit)?.is_break()
            {
                return Ok(Break(()));
            }
        }
        Ok(Continue(()))
    }

    fn unify(self, facts: &mut Facts, atom: Atom, fact: Fact, bindings: &mut Bindings) -> Result<bool> {
        for (term, value) in atom.into_iter().zip(fact) {
            if !bindings.unify(term, value)
                || self.representatives && term.is_variable() && facts.representative(value)? != value
            {
                return Ok(false);
            }
        }
        Ok(fact[1].is_iri() || !atom[1].is_variable())
    }

    fn take_step(self, facts: &mut Facts, step: &Step, bindings: &mut Bindings) -> Result<bool> {
        let Some(output) = step.output else {
            return Ok(step.is_true(bindings, &facts.terms));
        };
        let Some(value) = step.value(bindings, &facts.terms) else {
            // As in SPARQL, the match stands and the variable stays unbound.
            return Ok(true);
        };
        let length = match &value {
            Term::NamedNode(iri) => iri.as_str().len(),
            Term::Literal(literal) => literal.value().len(),
            Term::BlankNode(_) => 0,
        };
        if length > limits::COMPUTED_BYTES {
            return Err(Error::HugeValue(self.rule.name.to_string()));
        }
        Ok(bindings.unify(output, facts.terms.intern(value)))
    }

    /// The position in `pending` of the atom that is likely to have the fewest matches.
    fn cheapest(self, facts: &mut Facts, bindings: &Bindings, pending: &[usize]) -> Result<usize> {
        let atom = |position: usize| self.rule.body[pending[position]];
        if pending.len() == 1 {
            return Ok(0);
        }
        let mut nearest = (Access::Unconnected, 0);
        for position in 0..pending.len() {
            nearest = nearest.min((Access::of(atom(position), bindings), position));
            if nearest.0 == Access::Known {
                break;
            }
        }
        if nearest.0 <= Access::FromSubject {
            return Ok(nearest.1);
        }
        let mut fewest = (true, usize::MAX, nearest.1);
        for position in 0..pending.len() {
            let access = Access::of(atom(position), bindings);
            if access != Access::Unconnected {
                let matches = facts.estimate(bindings.apply(atom(position)))?;
                fewest = fewest.min((access == Access::FromConstant && matches > FEW, matches, position));
            }
        }
        Ok(fewest.2)
    }
}

/// How an atom can be looked up, cheapest first. A subject has few values for a property, but any number of
/// subjects may share one object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    Known,
    FromSubject,
    FromObject,
    FromConstant,
    Unconnected,
}

impl Access {
    fn of(atom: Atom, bindings: &Bindings) -> Self {
        match bindings.apply(atom).map(|term| term != ANY) {
            [true, true, true] => Self::Known,
            [true, ..] => Self::FromSubject,
            [.., true] if atom[2].is_variable() => Self::FromObject,
            [.., true] => Self::FromConstant,
            _ => Self::Unconnected,
        }
    }
}
