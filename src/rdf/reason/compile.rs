//! Compiles the axioms into rules that are specialised to the ontology's classes and properties.

use std::ops::ControlFlow::Continue;
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use oxigraph::model::Literal;
use rustc_hash::FxHashSet;

use super::condition::Guard;
use super::facts::Facts;
use super::join::Join;
use super::lists::{ListAxioms, preferred};
use super::owl::{TABLES, Template};
use super::program::RuleSet;
use super::rule::{Atom, Bindings, Rule};
use super::terms::{ANY, Fact, INVERSE_OF, SAME_AS, THING, TYPE, TermId, Terms};
use super::{Result, Rules, termination};
use crate::rdf::index::TermKind;

pub struct Compiler {
    /// Rules whose `axioms` still have variables.
    templates: Vec<Rule>,
    /// Rules that do not depend on any axiom.
    fixed: Vec<Arc<Rule>>,
    user: Vec<Arc<Rule>>,
    lists: ListAxioms,
    /// The (predicate, object) pairs of the facts that can instantiate a template.
    axiom_keys: FxHashSet<(TermId, TermId)>,
}

impl Compiler {
    pub fn new(terms: &mut Terms) -> Self {
        let (mut fixed, templates): (Vec<_>, Vec<_>) = (TABLES.into_iter().flatten())
            .flat_map(|template| read_template(template, terms))
            .partition(|rule| rule.axioms.is_empty());
        let any_fact = [0, 1, 2].map(TermId::variable);
        fixed.push(Rule {
            name: "a value that its datatype does not allow".into(),
            body: vec![any_fact],
            guards: vec![Guard::IllTyped(any_fact[2])],
            ..Rule::default()
        });
        let axiom_keys = (templates.iter().flat_map(|rule| &rule.axioms))
            .map(|&atom| Bindings::new().apply(atom))
            .map(|[_, predicate, object]| (predicate, object))
            .collect();
        Self {
            templates,
            fixed: fixed.into_iter().map(Arc::new).collect(),
            user: Vec::new(),
            lists: ListAxioms::new(terms),
            axiom_keys,
        }
    }

    pub fn set_user_rules(&mut self, files: &[Rules], terms: &mut Terms) {
        self.user = files.iter().flat_map(|file| file.compile(terms)).collect();
    }

    /// Whether adding or removing this fact may change the compiled rules.
    pub fn reads(&self, fact: Fact) -> bool {
        let [_, predicate, object] = fact;
        self.axiom_keys.contains(&(predicate, ANY))
            || self.axiom_keys.contains(&(predicate, object))
            || self.lists.reads(fact)
    }

    /// All rules for the current axioms.
    pub fn compile(&mut self, facts: &mut Facts) -> Result<RuleSet> {
        let mut instances = Vec::new();
        for template in &self.templates {
            instantiate(template, facts, &mut instances)?;
        }
        self.lists.compile(facts, &mut instances)?;
        let mut rules: RuleSet = self.fixed.iter().chain(&self.user).cloned().collect();
        for mut rule in instances {
            rewrite_inverses(&mut rule, facts)?;
            remove_implicit_types(&mut rule, &facts.terms);
            compare_by_value(&mut rule);
            rules.extend(datatype_check(&rule, &facts.terms).map(Arc::new));
            let is_redundant = |atom: &Atom| rule.body.contains(atom) || atom[1..] == [TYPE, THING];
            if rule.is_check() || !rule.head.iter().all(is_redundant) {
                rules.insert(Arc::new(rule));
            }
        }
        termination::check(&rules)?;
        Ok(rules)
    }
}

/// The rules of one row of the table.
fn read_template(template: &Template, terms: &mut Terms) -> Vec<Rule> {
    let mut variables = IndexSet::new();
    let mut term = |word: &'static str| match word.parse::<i64>() {
        Ok(number) => terms.intern(Literal::from(number)),
        _ if word == "a" => TYPE,
        _ if word.starts_with('?') => TermId::variable(variables.insert_full(word).0),
        _ => terms.built_in(word),
    };
    let [axioms, body, head] = [template.axioms, template.body, template.head].map(|text| {
        (text.split([' ', ',']).filter(|word| !word.is_empty()))
            .map(|word| word.split('|').map(&mut term).collect_vec())
            .multi_cartesian_product()
            .map(|terms| terms.as_chunks::<3>().0.to_vec())
            .collect_vec()
    });
    let mut rules = Vec::new();
    for (axioms, body, head) in itertools::iproduct!(axioms, body, head) {
        let mut rule = Rule { name: template.name.into(), axioms, body, head, ..Rule::default() };
        if let (Some(cause), &[[left, SAME_AS, right]]) = (template.literal_conflict, &rule.head[..]) {
            rules.push(as_check(&rule, cause, Guard::DifferentValues(left, right)));
            rule.guards = vec![Guard::Resource(left), Guard::Resource(right)];
        }
        rules.push(rule);
    }
    rules
}

/// Adds one rule for each match of the template's axioms.
fn instantiate(template: &Rule, facts: &mut Facts, rules: &mut Vec<Rule>) -> Result<()> {
    let query = Rule { body: template.axioms.clone(), ..Rule::default() };
    let mut add = |_: &mut Facts, bindings: &Bindings| {
        let known = |term| Some(bindings.get(term)).filter(|&value| value != ANY).unwrap_or(term);
        let mut rule = template.clone();
        for atom in itertools::chain!(&mut rule.axioms, &mut rule.body, &mut rule.head) {
            *atom = atom.map(known);
        }
        rules.push(rule);
        Ok(Continue(()))
    };
    let join = Join::exhaustive(&query);
    for fact in join.starts(facts)? {
        join.forward(facts, 0, fact, &mut add).map(drop)?;
    }
    Ok(())
}

/// The named property of which an unnamed one is the inverse, and the axiom that says so.
pub fn named_inverse(property: TermId, facts: &mut Facts) -> Result<Option<(TermId, Fact)>> {
    if !property.is_blank() {
        return Ok(None);
    }
    let mut axioms = facts.matching([property, INVERSE_OF, ANY])?;
    axioms.retain(|axiom| axiom[2].is_iri());
    Ok(preferred(axioms, facts)?.map(|axiom| (axiom[2], axiom)))
}

/// Rewrites `?x [owl:inverseOf :p] ?y` as `?y :p ?x`, which the store can hold.
fn rewrite_inverses(rule: &mut Rule, facts: &mut Facts) -> Result<()> {
    for atom in rule.body.iter_mut().chain(&mut rule.head) {
        if let Some((named, axiom)) = named_inverse(atom[1], facts)? {
            *atom = [atom[2], named, atom[0]];
            if !rule.axioms.contains(&axiom) {
                rule.axioms.push(axiom);
            }
        }
    }
    Ok(())
}

/// Removes the type premises that the closure never stores. Everything is an `owl:Thing`, and a guard can
/// test the datatype of a literal.
fn remove_implicit_types(rule: &mut Rule, terms: &Terms) {
    for place in (0..rule.body.len()).rev() {
        let [member, TYPE, class] = rule.body[place] else {
            continue;
        };
        let is_datatype = terms.datatype(class).is_some();
        let uses = || rule.body.iter().flatten().filter(|&&term| term == member).count();
        if (class == THING || is_datatype) && member.is_variable() && uses() > 1 {
            rule.body.remove(place);
            rule.guards.extend(is_datatype.then_some(Guard::InDatatype(member, class)));
        }
    }
}

/// OWL compares literals by value (dt-eq). So a typed literal in the body, and a variable that is the object of
/// two premises and no subject, are each replaced by a new variable that must have the same value.
fn compare_by_value(rule: &mut Rule) {
    let atoms = itertools::chain!(&rule.body, &rule.head);
    let mut next = atoms.flatten().filter_map(|term| term.as_variable()).max().map_or(0, |last| last + 1);
    for place in 0..rule.body.len() {
        let object = rule.body[place][2];
        let is_repeated = object.is_variable()
            && rule.body[..place].iter().any(|atom| atom[2] == object)
            && rule.body.iter().all(|atom| atom[0] != object);
        if is_repeated || object.is_literal() && object.kind() != TermKind::String {
            rule.body[place][2] = TermId::variable(next);
            rule.same_values.push([object, TermId::variable(next)]);
            next += 1;
        }
    }
}

/// For a rule that concludes that a value has a datatype, the check that the value is valid for it.
fn datatype_check(rule: &Rule, terms: &Terms) -> Option<Rule> {
    let &[[value, TYPE, class]] = &rule.head[..] else {
        return None;
    };
    let cause = "a value outside the datatype that its property allows";
    terms.datatype(class).map(|_| as_check(rule, cause, Guard::NotInDatatype(value, class)))
}

fn as_check(rule: &Rule, cause: &str, guard: Guard) -> Rule {
    let mut check = Rule { name: cause.into(), head: Vec::new(), ..rule.clone() };
    check.guards.push(guard);
    check
}
