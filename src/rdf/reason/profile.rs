//! Tells which axioms of a file say more than OWL 2 RL can use.

use std::collections::BTreeMap;

use oxigraph::model::{TermRef, Triple};
use rustc_hash::{FxHashMap, FxHashSet};

use super::terms::built_in_name;

const SWRL_RULE: &str = "http://www.w3.org/2003/11/swrl#Imp";

/// The kinds of axioms that OWL 2 RL does not fully use, each in plain words with an example,
/// and how many there are of each.
pub fn outside_profile(triples: &[Triple]) -> Vec<(String, usize)> {
    let mut survey = Survey::default();
    for triple in triples {
        if let Some(name) = built_in_name(triple.predicate.as_ref()) {
            let (subject, object) = (triple.subject.as_ref().into(), triple.object.as_ref());
            survey.look_at(subject, name, object);
        }
    }
    survey.follow_expressions();
    (survey.found.into_iter())
        .map(|(kind, (count, example))| match example {
            Some(example) => (format!("{kind}, as for {example}"), count),
            None => (kind.to_owned(), count),
        })
        .collect()
}

/// Whether a class expression is something to recognise, or something to conclude.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Condition,
    Conclusion,
}

#[derive(Default)]
struct Survey<'a> {
    /// The parts of class expressions and lists.
    parts: FxHashMap<TermRef<'a>, Vec<(&'a str, TermRef<'a>)>>,
    /// Expressions to look into, each with the term whose axiom it is part of.
    open: Vec<(TermRef<'a>, Side, TermRef<'a>)>,
    found: BTreeMap<&'static str, (usize, Option<String>)>,
}

impl<'a> Survey<'a> {
    fn look_at(&mut self, subject: TermRef<'a>, predicate: &'a str, object: TermRef<'a>) {
        use Side::{Conclusion, Condition};
        let owner = if subject.is_named_node() { subject } else { object };
        let (subject_sides, object_sides): (&[Side], &[Side]) = match predicate {
            "subClassOf" => (&[Condition], &[Conclusion]),
            "equivalentClass" => (&[Condition, Conclusion], &[Condition, Conclusion]),
            "disjointWith" => (&[Condition], &[Condition]),
            "domain" | "range" | "type" => (&[], &[Conclusion]),
            "label" | "comment" => return,
            _ => {
                self.parts.entry(subject).or_default().push((predicate, object));
                // A named class that is built like an expression is equivalent to it.
                if subject.is_named_node() {
                    self.open.extend([Condition, Conclusion].map(|side| (subject, side, subject)));
                }
                (&[], &[])
            }
        };
        for (term, sides) in [(subject, subject_sides), (object, object_sides)] {
            if term.is_blank_node() {
                self.open.extend(sides.iter().map(|&side| (term, side, owner)));
            }
        }
        if let Some(kind) = unused_anywhere(predicate, object) {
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
                if let Some(kind) = unused_on(side, predicate, object) {
                    self.count(kind, owner);
                } else if object.is_blank_node() {
                    let is_negated = ["complementOf", "onClass"].contains(&predicate);
                    self.open.push((object, if is_negated { Side::Condition } else { side }, owner));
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

fn unused_anywhere(predicate: &str, object: TermRef<'_>) -> Option<&'static str> {
    Some(match (predicate, object) {
        ("type", TermRef::NamedNode(class)) if built_in_name(class) == Some("ReflexiveProperty") => {
            "reflexive properties relate nothing to itself"
        }
        ("type", TermRef::NamedNode(class)) if class.as_str() == SWRL_RULE => "SWRL rules are not run",
        ("disjointUnionOf", _) => "a member of a disjoint union is not put in one of its parts",
        ("hasSelf", _) => "self restrictions are not used",
        ("withRestrictions" | "datatypeComplementOf", _) => {
            "datatypes defined by facets or complement are not checked"
        }
        _ => return None,
    })
}

fn unused_on(side: Side, predicate: &str, object: TermRef<'_>) -> Option<&'static str> {
    let above =
        |limit| matches!(object, TermRef::Literal(it) if it.value().parse().is_ok_and(|n: u64| n > limit));
    let is_minimum = ["minCardinality", "minQualifiedCardinality"].contains(&predicate);
    let is_maximum = ["maxCardinality", "maxQualifiedCardinality"].contains(&predicate);
    let is_exact = ["cardinality", "qualifiedCardinality"].contains(&predicate);
    Some(match (side, predicate) {
        (Side::Conclusion, "someValuesFrom") => {
            "\"has some value\" is checked as an expectation, and no value is invented"
        }
        (Side::Conclusion, "unionOf") => "a member of a union is not put in one of its parts",
        (Side::Conclusion, "oneOf") => "a member of an enumeration is not matched with a listed one",
        (Side::Conclusion, _) if (is_maximum || is_exact) && above(1) => {
            "a maximum of two or more values is not checked"
        }
        (Side::Conclusion, _) if (is_minimum || is_exact) && above(0) => {
            "a minimum number of values is checked as an expectation, and no value is invented"
        }
        (Side::Condition, "allValuesFrom") => "nothing is classified by having only certain values",
        (Side::Condition, "complementOf") => "nothing is classified by being outside a class",
        (Side::Condition, _) if is_minimum || is_maximum || is_exact => {
            "nothing is classified by its number of values"
        }
        _ => return None,
    })
}
