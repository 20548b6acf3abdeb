//! Compiles the axioms of OWL 2 RL that take a list.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::condition::Guard;
use super::facts::Facts;
use super::rule::{Atom, Rule};
use super::terms::{ANY, FIRST, Fact, NIL, REST, SAME_AS, SUB_CLASS_OF, TYPE, TermId, Terms};
use super::{Error, Result};
use crate::base::limits;

const X: TermId = TermId::variable(0);
const Y: TermId = TermId::variable(1);
const Z: TermId = TermId::variable(2);

/// Makes the rules of one axiom.
type Translate = fn(&Axiom) -> Vec<Rule>;

/// For each kind of axiom: its predicate, the type that its subject needs, and its rules.
const KINDS: [(&str, Option<&str>, Translate); 11] = [
    ("owl:intersectionOf", None, intersection),
    ("owl:unionOf", None, union),
    ("owl:disjointUnionOf", None, union),
    ("owl:disjointUnionOf", None, disjoint_classes),
    ("owl:oneOf", None, enumeration),
    ("owl:propertyChainAxiom", None, chain),
    ("owl:hasKey", None, key),
    ("owl:members", Some("owl:AllDisjointClasses"), disjoint_classes),
    ("owl:members", Some("owl:AllDisjointProperties"), disjoint_properties),
    ("owl:members", Some("owl:AllDifferent"), all_different),
    ("owl:distinctMembers", Some("owl:AllDifferent"), all_different),
];

pub struct ListAxioms {
    kinds: Vec<(TermId, Option<TermId>, Translate)>,
    /// The list nodes that axioms refer to. Changes to other lists need no recompilation.
    cells: FxHashSet<TermId>,
}

impl ListAxioms {
    pub fn new(terms: &mut Terms) -> Self {
        let kinds = KINDS.map(|(predicate, class, translate)| {
            (terms.built_in(predicate), class.map(|class| terms.built_in(class)), translate)
        });
        Self { kinds: kinds.into(), cells: FxHashSet::default() }
    }

    pub fn reads(&self, [subject, predicate, object]: Fact) -> bool {
        match predicate {
            FIRST | REST => self.cells.contains(&subject),
            TYPE => self.kinds.iter().any(|kind| kind.1 == Some(object)),
            _ => self.kinds.iter().any(|kind| kind.0 == predicate),
        }
    }

    pub fn compile(&mut self, facts: &mut Facts, rules: &mut Vec<Rule>) -> Result<()> {
        for (predicate, class, translate) in self.kinds.clone() {
            for statement in facts.matching([ANY, predicate, ANY])? {
                let typing = class.map(|class| [statement[0], TYPE, class]);
                if let Some(typing) = typing
                    && !facts.contains(typing)?
                {
                    continue;
                }
                let Some(mut axiom) = self.read(statement, facts)? else {
                    continue;
                };
                axiom.facts.extend(typing);
                for rule in translate(&axiom) {
                    if rule.body.len() > 2 && axiom.members.len() > limits::AXIOM_MEMBERS {
                        return Err(Error::TooManyConditions(facts.terms.text(statement[0])));
                    }
                    rules.push(rule);
                }
            }
        }
        Ok(())
    }

    /// The axiom with its list, unless that is empty, unfinished or circular.
    fn read(&mut self, statement: Fact, facts: &mut Facts) -> Result<Option<Axiom>> {
        let mut axiom = Axiom { statement, members: Vec::new(), facts: vec![statement] };
        let mut seen = FxHashSet::default();
        let mut cell = statement[2];
        while cell != NIL {
            self.cells.insert(cell);
            let first = preferred(facts.matching([cell, FIRST, ANY])?, facts)?;
            let rest = preferred(facts.matching([cell, REST, ANY])?, facts)?;
            let (Some(first), Some(rest), true) = (first, rest, seen.insert(cell)) else {
                return Ok(None);
            };
            axiom.members.push(first[2]);
            axiom.facts.extend([first, rest]);
            cell = rest[2];
        }
        Ok((!axiom.members.is_empty()).then_some(axiom))
    }
}

/// Picks one of several variants of a fact, preferring an asserted one.
pub fn preferred(mut candidates: Vec<Fact>, facts: &mut Facts) -> Result<Option<Fact>> {
    if candidates.len() > 1 {
        candidates.sort_by_cached_key(|&fact| facts.terms.fact_text(fact));
        for &fact in &candidates {
            if facts.is_asserted(fact)? {
                return Ok(Some(fact));
            }
        }
    }
    Ok(candidates.first().copied())
}

struct Axiom {
    /// The fact whose object is the list.
    statement: Fact,
    members: Vec<TermId>,
    facts: Vec<Fact>,
}

impl Axiom {
    fn rule(&self, name: &str, body: Vec<Atom>, head: Vec<Atom>) -> Rule {
        Rule { name: name.into(), axioms: self.facts.clone(), body, head, ..Rule::default() }
    }

    /// A rule that concludes one fact for each member from the axiom alone.
    fn for_each_member(&self, name: &str, fact: impl Fn(TermId) -> Fact) -> Rule {
        self.rule(name, vec![self.statement], self.members.iter().copied().map(fact).collect())
    }

    /// Checks that `body` matches no pair of members. A member that is listed twice counts as a pair.
    fn pairwise_checks(&self, cause: &str, body: impl Fn(TermId, TermId) -> Vec<Atom>) -> Vec<Rule> {
        let (a, b) = (TermId::variable(3), TermId::variable(4));
        let members = self.members.iter().copied().sorted().dedup().collect_vec();
        let mut pairs = self.rule(cause, body(a, b), Vec::new());
        pairs.guards =
            vec![Guard::OneOf(a, members.clone()), Guard::OneOf(b, members), Guard::Distinct(a, b)];
        let repeated = self.members.iter().duplicates();
        let repeats = repeated.map(|&member| self.rule(cause, body(member, member), Vec::new()));
        repeats.chain([pairs]).collect()
    }
}

fn intersection(axiom: &Axiom) -> Vec<Rule> {
    let class = axiom.statement[0];
    let types = axiom.members.iter().map(|&member| [X, TYPE, member]);
    vec![
        axiom.rule("intersection (cls-int1)", types.collect(), vec![[X, TYPE, class]]),
        axiom.for_each_member("part of an intersection (scm-int)", |member| [class, SUB_CLASS_OF, member]),
    ]
}

fn union(axiom: &Axiom) -> Vec<Rule> {
    vec![
        axiom.for_each_member("part of a union (scm-uni)", |member| {
            [member, SUB_CLASS_OF, axiom.statement[0]]
        }),
    ]
}

fn enumeration(axiom: &Axiom) -> Vec<Rule> {
    vec![axiom.for_each_member("listed member (cls-oo)", |member| [member, TYPE, axiom.statement[0]])]
}

fn chain(axiom: &Axiom) -> Vec<Rule> {
    let links = (axiom.members.iter().enumerate())
        .map(|(link, &property)| [TermId::variable(link), property, TermId::variable(link + 1)]);
    let head = [X, axiom.statement[0], TermId::variable(axiom.members.len())];
    vec![axiom.rule("property chain (prp-spo2)", links.collect(), vec![head])]
}

fn key(axiom: &Axiom) -> Vec<Rule> {
    let class = axiom.statement[0];
    let mut body = vec![[X, TYPE, class], [Y, TYPE, class]];
    for (number, &property) in axiom.members.iter().enumerate() {
        let value = TermId::variable(number + 2);
        body.extend([[X, property, value], [Y, property, value]]);
    }
    vec![axiom.rule("same key (prp-key)", body, vec![[X, SAME_AS, Y]])]
}

fn disjoint_classes(axiom: &Axiom) -> Vec<Rule> {
    axiom.pairwise_checks("a member of two disjoint classes", |a, b| vec![[X, TYPE, a], [X, TYPE, b]])
}

fn disjoint_properties(axiom: &Axiom) -> Vec<Rule> {
    axiom.pairwise_checks("two disjoint properties share a value", |a, b| vec![[X, a, Z], [X, b, Z]])
}

fn all_different(axiom: &Axiom) -> Vec<Rule> {
    axiom.pairwise_checks("things that are said to be different are the same", |a, b| {
        vec![if a == b { axiom.statement } else { [a, SAME_AS, b] }]
    })
}
