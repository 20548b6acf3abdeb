//! The Datalog rule that axioms and users' rules are compiled into, and its variable bindings.

use std::sync::Arc;

use smallvec::SmallVec;

use super::condition::{Guard, Step};
use super::terms::{
    ANY, DOMAIN, EQUIVALENT_CLASS, EQUIVALENT_PROPERTY, Fact, Pattern, RANGE, SAME_AS, SUB_CLASS_OF,
    SUB_PROPERTY_OF, THING, TYPE, TermId,
};

/// A fact in which variables may stand for terms.
pub type Atom = [TermId; 3];

/// Predicates that relate everything to itself.
const REFLEXIVE: [TermId; 5] =
    [SAME_AS, SUB_CLASS_OF, SUB_PROPERTY_OF, EQUIVALENT_CLASS, EQUIVALENT_PROPERTY];

/// Predicates that say nothing when their object is `owl:Thing`.
const CLASSIFYING: [TermId; 4] = [TYPE, SUB_CLASS_OF, DOMAIN, RANGE];

/// Whether a conclusion is worth storing: it is well formed and not a tautology.
pub fn is_informative([subject, predicate, object]: Fact) -> bool {
    let well_formed = subject.is_resource() && predicate.is_resource() && object != ANY;
    let trivial = subject == object && REFLEXIVE.contains(&predicate)
        || object == THING && CLASSIFYING.contains(&predicate)
        || predicate == SAME_AS && object.is_literal();
    well_formed && !trivial
}

/// Whether the atom could match a tautology, which the closure omits.
fn may_be_tautology(&[_, predicate, object]: &Atom) -> bool {
    predicate.is_variable()
        || REFLEXIVE.contains(&predicate)
        || CLASSIFYING.contains(&predicate) && (object == THING || object.is_variable())
}

/// When the body matches and the guards and steps pass, the head follows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rule {
    /// What a proof calls the rule; for a check, the cause of the contradiction.
    pub name: Arc<str>,
    /// The facts that the rule was compiled from.
    pub axioms: Vec<Fact>,
    pub body: Vec<Atom>,
    pub guards: Vec<Guard>,
    pub steps: Vec<Step>,
    /// Pairs of terms that must have one value, as `7` and `7.0` do. Either binds the other.
    pub same_values: Vec<[TermId; 2]>,
    /// Empty for a check, whose every match is a contradiction.
    pub head: Vec<Atom>,
}

impl Rule {
    pub fn is_check(&self) -> bool {
        self.head.is_empty()
    }

    pub fn is_transitivity(&self) -> bool {
        let (&[[x, p, y], second], &[[.., z]]) = (&self.body[..], &self.head[..]) else {
            return false;
        };
        let ends_differ = x != y && y != z && x != z;
        [x, y, z].map(TermId::is_variable) == [true; 3]
            && (ends_differ && !p.is_variable())
            && (second == [y, p, z] && self.head[0] == [x, p, z])
            && (self.guards.is_empty() && self.steps.is_empty() && self.same_values.is_empty())
    }

    /// Whether it is enough to match only the representative of each equivalence class.
    pub fn can_match_representatives(&self) -> bool {
        let mut conclusions = self.head.iter().filter(|atom| atom[1] != SAME_AS);
        let has_tautologies = self.body.iter().any(may_be_tautology) || conclusions.any(may_be_tautology);
        self.steps.is_empty() && !(self.is_check() || self.is_transitivity() || has_tautologies)
    }

    /// Whether a `BIND` gives this variable its value.
    pub fn computes(&self, variable: TermId) -> bool {
        self.steps.iter().any(|step| step.output == Some(variable))
    }

    /// Patterns that together cover all facts that the atom can match.
    pub fn patterns(&self, atom: Atom) -> Vec<Pattern> {
        let pattern = atom.map(|term| if term.is_variable() { ANY } else { term });
        for guard in &self.guards {
            if let Guard::OneOf(variable, members) = guard
                && let Some(position) = (1..3).find(|&position| atom[position] == *variable)
            {
                return (members.iter()).map(|&member| replaced(pattern, position, member)).collect();
            }
        }
        vec![pattern]
    }

    pub fn premises(&self, bindings: &Bindings) -> impl Iterator<Item = Fact> {
        self.body.iter().map(|&atom| bindings.apply(atom))
    }

    pub fn conclusions(&self, bindings: &Bindings) -> impl Iterator<Item = Fact> {
        self.head.iter().filter_map(|&atom| {
            let fact = bindings.apply(atom);
            (is_informative(fact) && (fact[1].is_iri() || fact[1] == atom[1])).then_some(fact)
        })
    }
}

/// The fact with another term at one position.
pub fn replaced(mut fact: Fact, position: usize, term: TermId) -> Fact {
    fact[position] = term;
    fact
}

/// The value of each variable, or [`ANY`].
#[derive(Debug)]
pub struct Bindings(SmallVec<[TermId; 8]>);

impl Bindings {
    pub fn new() -> Self {
        Self(SmallVec::new())
    }

    /// The value of a variable; any other term stands for itself.
    pub fn get(&self, term: TermId) -> TermId {
        match term.as_variable() {
            Some(number) => self.0.get(number).copied().unwrap_or(ANY),
            None => term,
        }
    }

    pub fn apply(&self, [subject, predicate, object]: Atom) -> Pattern {
        [self.get(subject), self.get(predicate), self.get(object)]
    }

    /// Gives an unbound variable the value, and says whether the term now has that value.
    pub fn unify(&mut self, term: TermId, value: TermId) -> bool {
        let Some(number) = term.as_variable() else {
            return term == value;
        };
        while self.0.len() <= number {
            self.0.push(ANY);
        }
        if self.0[number] == ANY {
            self.0[number] = value;
        }
        self.0[number] == value
    }
}

impl Clone for Bindings {
    // Copies in one go, where the derived method would go term by term.
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}
