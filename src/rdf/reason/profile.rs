//! Finds the axioms of a file that are outside the OWL 2 RL profile.

use std::collections::BTreeMap;

use oxigraph::model::{TermRef, Triple};
use rustc_hash::{FxHashMap, FxHashSet};

use super::terms::built_in_name;

const SWRL_RULE: &str = "http://www.w3.org/2003/11/swrl#Imp";
const CHECKED: [&str; 2] = [
    "owl:someValuesFrom infers no value, but `ontoscrape verify` reports a missing one",
    "a minimum cardinality infers no value, but `ontoscrape verify` reports a missing one",
];

/// The kinds of axioms that OWL 2 RL does not fully use, each in plain words with an example,
/// and how many there are of each. Those that `verify` checks are listed only `with_checked`.
pub fn outside_profile(triples: &[Triple], with_checked: bool) -> Vec<(String, usize)> {
    let mut checker = ProfileChecker::default();
    for triple in triples {
        if let Some(name) = built_in_name(triple.predicate.as_ref()) {
            let (subject, object) = (triple.subject.as_ref().into(), triple.object.as_ref());
            checker.add_triple(subject, name, object);
        }
    }
    checker.follow_expressions();
    (checker.found.into_iter())
        .filter(|(kind, _)| with_checked || !CHECKED.contains(kind))
        .map(|(kind, (count, example))| match example {
            Some(example) => (format!("{kind}, for example in the axioms of {example}"), count),
            None => (kind.to_owned(), count),
        })
        .collect()
}

/// Whether a class expression is used as a subclass (a premise) or as a superclass (a conclusion).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Subclass,
    Superclass,
}

#[derive(Default)]
struct ProfileChecker<'a> {
    /// The parts of class expressions and lists.
    parts: FxHashMap<TermRef<'a>, Vec<(&'a str, TermRef<'a>)>>,
    /// Expressions still to check, each with the term whose axiom contains it.
    open: Vec<(TermRef<'a>, Side, TermRef<'a>)>,
    found: BTreeMap<&'static str, (usize, Option<String>)>,
}

impl<'a> ProfileChecker<'a> {
    fn add_triple(&mut self, subject: TermRef<'a>, predicate: &'a str, object: TermRef<'a>) {
        use Side::{Subclass, Superclass};
        let owner = if subject.is_named_node() { subject } else { object };
        let (subject_sides, object_sides): (&[Side], &[Side]) = match predicate {
            "subClassOf" => (&[Subclass], &[Superclass]),
            "equivalentClass" => (&[Subclass, Superclass], &[Subclass, Superclass]),
            "disjointWith" => (&[Subclass], &[Subclass]),
            "domain" | "range" | "type" => (&[], &[Superclass]),
            "label" | "comment" => return,
            _ => {
                self.parts.entry(subject).or_default().push((predicate, object));
                // A named class that is built like an expression is equivalent to it.
                if subject.is_named_node() {
                    self.open.extend([Subclass, Superclass].map(|side| (subject, side, subject)));
                }
                (&[], &[])
            }
        };
        for (term, sides) in [(subject, subject_sides), (object, object_sides)] {
            if term.is_blank_node() {
                self.open.extend(sides.iter().map(|&side| (term, side, owner)));
            }
        }
        if let Some(kind) = unsupported_anywhere(predicate, object) {
            self.count(kind, subject);
        }
    }

    fn follow_expressions(&mut self) {
        let mut seen = FxHashSet::default();
        let parts = std::mem::take(&mut self.parts);
        while let Some((expression, side, owner)) = self.open.pop() {
            if !seen.insert((expression, side)) {
                continue;
            }
            for &(predicate, object) in parts.get(&expression).into_iter().flatten() {
                if let Some(kind) = unsupported_on(side, predicate, object) {
                    self.count(kind, owner);
                } else if object.is_blank_node() {
                    let is_negated = ["complementOf", "onClass"].contains(&predicate);
                    self.open.push((object, if is_negated { Side::Subclass } else { side }, owner));
                }
            }
        }
    }

    fn count(&mut self, kind: &'static str, owner: TermRef<'_>) {
        let (count, example) = self.found.entry(kind).or_default();
        *count += 1;
        let name = owner.is_named_node().then(|| owner.to_string());
        *example = example.take().into_iter().chain(name).min();
    }
}

fn unsupported_anywhere(predicate: &str, object: TermRef<'_>) -> Option<&'static str> {
    Some(match (predicate, object) {
        ("type", TermRef::NamedNode(class)) if built_in_name(class) == Some("ReflexiveProperty") => {
            "no facts are inferred from reflexive properties"
        }
        ("type", TermRef::NamedNode(class)) if class.as_str() == SWRL_RULE => "SWRL rules are not run",
        ("disjointUnionOf", _) => {
            "a member of a disjoint union is not inferred to be in any one of its classes"
        }
        ("hasSelf", _) => "self restrictions are not used",
        ("withRestrictions" | "datatypeComplementOf", _) => {
            "datatypes defined by facets or complement are not checked"
        }
        _ => return None,
    })
}

fn unsupported_on(side: Side, predicate: &str, object: TermRef<'_>) -> Option<&'static str> {
    let above =
        |limit| matches!(object, TermRef::Literal(it) if it.value().parse().is_ok_and(|n: u64| n > limit));
    let is_minimum = ["minCardinality", "minQualifiedCardinality"].contains(&predicate);
    let is_maximum = ["maxCardinality", "maxQualifiedCardinality"].contains(&predicate);
    let is_exact = ["cardinality", "qualifiedCardinality"].contains(&predicate);
    Some(match (side, predicate) {
        (Side::Superclass, "someValuesFrom") => CHECKED[0],
        (Side::Superclass, "unionOf") => {
            "a member of a union is not inferred to be in any one of its classes"
        }
        (Side::Superclass, "oneOf") => {
            "a member of an enumeration is not inferred to equal a listed individual"
        }
        (Side::Superclass, _) if (is_maximum || is_exact) && above(1) => {
            "a maximum of two or more values is not checked"
        }
        (Side::Superclass, _) if (is_minimum || is_exact) && above(0) => CHECKED[1],
        (Side::Subclass, "allValuesFrom") => {
            "class membership is not inferred from having only certain values"
        }
        (Side::Subclass, "complementOf") => "class membership is not inferred from the complement of a class",
        (Side::Subclass, _) if is_minimum || is_maximum || is_exact => {
            "class membership is not inferred from a number of values"
        }
        _ => return None,
    })
}
