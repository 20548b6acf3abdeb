//! The rules of OWL 2 RL as a table. Equality is in `derive`, and axioms with lists are in `lists`.
//!
//! Commas separate atoms. `a|b` makes one rule for each of the two terms. `axioms` is matched when the
//! ontology changes, and each match gives a rule with those variables replaced by their values. Equivalence
//! needs no rules for instances, since it implies inclusion both ways.

/// One row of the table.
pub struct Template {
    /// For a rule, plain words and its name in the specification. For a check, what is wrong.
    pub name: &'static str,
    pub axioms: &'static str,
    pub body: &'static str,
    /// Empty for a check.
    pub head: &'static str,
    /// The cause to report when the head would equate two different literals.
    pub literal_conflict: Option<&'static str>,
}

const fn rule(name: &'static str, axioms: &'static str, body: &'static str, head: &'static str) -> Template {
    Template { name, axioms, body, head, literal_conflict: None }
}

const fn check(cause: &'static str, axioms: &'static str, body: &'static str) -> Template {
    rule(cause, axioms, body, "")
}

const fn schema(name: &'static str, body: &'static str, head: &'static str) -> Template {
    rule(name, "", body, head)
}

const fn one_value(
    name: &'static str,
    literal_conflict: &'static str,
    axioms: &'static str,
    body: &'static str,
) -> Template {
    Template { literal_conflict: Some(literal_conflict), ..rule(name, axioms, body, "?y owl:sameAs ?z") }
}

pub const TABLES: [&[Template]; 4] = [PROPERTIES, CLASSES, CHECKS, SCHEMA];

const PROPERTIES: &[Template] = &[
    rule("domain (prp-dom)", "?p rdfs:domain ?c", "?x ?p ?y", "?x a ?c"),
    rule("range (prp-rng)", "?p rdfs:range ?c", "?x ?p ?y", "?y a ?c"),
    rule("subproperty (prp-spo1)", "?p rdfs:subPropertyOf ?q", "?x ?p ?y", "?x ?q ?y"),
    rule("inverse property (prp-inv1)", "?p owl:inverseOf ?q", "?x ?p ?y", "?y ?q ?x"),
    rule("inverse property (prp-inv2)", "?p owl:inverseOf ?q", "?x ?q ?y", "?y ?p ?x"),
    rule("symmetric property (prp-symp)", "?p a owl:SymmetricProperty", "?x ?p ?y", "?y ?p ?x"),
    rule("transitive property (prp-trp)", "?p a owl:TransitiveProperty", "?x ?p ?y, ?y ?p ?z", "?x ?p ?z"),
    one_value(
        "functional property (prp-fp)",
        "two values for a functional property",
        "?p a owl:FunctionalProperty",
        "?x ?p ?y, ?x ?p ?z",
    ),
    rule(
        "inverse functional property (prp-ifp)",
        "?p a owl:InverseFunctionalProperty",
        "?y ?p ?x, ?z ?p ?x",
        "?y owl:sameAs ?z",
    ),
];

const CLASSES: &[Template] = &[
    rule("subclass (cax-sco)", "?c rdfs:subClassOf ?d", "?x a ?c", "?x a ?d"),
    rule(
        "some value from a class (cls-svf)",
        "?r owl:someValuesFrom ?c, ?r owl:onProperty ?p",
        "?x ?p ?y, ?y a ?c",
        "?x a ?r",
    ),
    rule(
        "all values from a class (cls-avf)",
        "?r owl:allValuesFrom ?c, ?r owl:onProperty ?p",
        "?x a ?r, ?x ?p ?y",
        "?y a ?c",
    ),
    rule(
        "value from a hasValue restriction (cls-hv1)",
        "?r owl:hasValue ?v, ?r owl:onProperty ?p",
        "?x a ?r",
        "?x ?p ?v",
    ),
    rule(
        "class from a hasValue restriction (cls-hv2)",
        "?r owl:hasValue ?v, ?r owl:onProperty ?p",
        "?x ?p ?v",
        "?x a ?r",
    ),
    one_value(
        "at most one value (cls-maxc2)",
        "two values where at most one is allowed",
        "?r owl:maxCardinality|owl:cardinality 1, ?r owl:onProperty ?p",
        "?x a ?r, ?x ?p ?y, ?x ?p ?z",
    ),
    one_value(
        "at most one value from a class (cls-maxqc)",
        "two values where at most one is allowed",
        "?r owl:maxQualifiedCardinality|owl:qualifiedCardinality 1, ?r owl:onProperty ?p, \
         ?r owl:onClass|owl:onDataRange ?c",
        "?x a ?r, ?x ?p ?y, ?y a ?c, ?x ?p ?z, ?z a ?c",
    ),
];

const CHECKS: &[Template] = &[
    check("one thing is said to differ from itself", "", "?x owl:differentFrom ?y, ?x owl:sameAs ?y"),
    check("one thing is said to differ from itself", "", "?x owl:differentFrom ?x"),
    check("a member of owl:Nothing", "", "?x a owl:Nothing"),
    check("a member of two disjoint classes", "?c owl:disjointWith ?d", "?x a ?c, ?x a ?d"),
    check("a member of a class and of its complement", "?c owl:complementOf ?d", "?x a ?c, ?x a ?d"),
    check("an irreflexive property relates a thing to itself", "?p a owl:IrreflexiveProperty", "?x ?p ?x"),
    check("an asymmetric property holds both ways", "?p a owl:AsymmetricProperty", "?x ?p ?y, ?y ?p ?x"),
    check("two disjoint properties share a value", "?p owl:propertyDisjointWith ?q", "?x ?p ?y, ?x ?q ?y"),
    check(
        "a fact that a negative assertion denies",
        "?n owl:sourceIndividual ?x, ?n owl:assertionProperty ?p, \
         ?n owl:targetIndividual|owl:targetValue ?y",
        "?x ?p ?y",
    ),
    check(
        "a value where none is allowed",
        "?r owl:maxCardinality|owl:cardinality 0, ?r owl:onProperty ?p",
        "?x a ?r, ?x ?p ?y",
    ),
    check(
        "a value where none is allowed",
        "?r owl:maxQualifiedCardinality|owl:qualifiedCardinality 0, ?r owl:onProperty ?p, \
         ?r owl:onClass|owl:onDataRange ?c",
        "?x a ?r, ?x ?p ?y, ?y a ?c",
    ),
];

/// The closure omits `?c rdfs:subClassOf ?c` and `?c rdfs:subClassOf owl:Thing`. Where a rule of the
/// specification relies on such a fact, an extra row here covers that case.
const SCHEMA: &[Template] = &[
    schema(
        "subclass of a subclass (scm-sco)",
        "?c rdfs:subClassOf ?d, ?d rdfs:subClassOf ?e",
        "?c rdfs:subClassOf ?e",
    ),
    schema(
        "superclass of owl:Thing (scm-sco)",
        "owl:Thing rdfs:subClassOf ?d, ?c a owl:Class",
        "?c rdfs:subClassOf ?d",
    ),
    schema(
        "equivalent classes (scm-eqc1)",
        "?c owl:equivalentClass ?d",
        "?c rdfs:subClassOf ?d, ?d rdfs:subClassOf ?c",
    ),
    schema(
        "mutual subclasses (scm-eqc2)",
        "?c rdfs:subClassOf ?d, ?d rdfs:subClassOf ?c",
        "?c owl:equivalentClass ?d",
    ),
    schema("two names of a class (scm-cls)", "?c owl:sameAs ?d, ?c a owl:Class", "?c owl:equivalentClass ?d"),
    schema(
        "subproperty of a subproperty (scm-spo)",
        "?p rdfs:subPropertyOf ?q, ?q rdfs:subPropertyOf ?r",
        "?p rdfs:subPropertyOf ?r",
    ),
    schema(
        "equivalent properties (scm-eqp1)",
        "?p owl:equivalentProperty ?q",
        "?p rdfs:subPropertyOf ?q, ?q rdfs:subPropertyOf ?p",
    ),
    schema(
        "mutual subproperties (scm-eqp2)",
        "?p rdfs:subPropertyOf ?q, ?q rdfs:subPropertyOf ?p",
        "?p owl:equivalentProperty ?q",
    ),
    schema(
        "two names of a property (scm-op)",
        "?p owl:sameAs ?q, ?p a owl:ObjectProperty|owl:DatatypeProperty",
        "?p owl:equivalentProperty ?q",
    ),
    schema(
        "superclass of a domain (scm-dom1)",
        "?p rdfs:domain ?c, ?c rdfs:subClassOf ?d",
        "?p rdfs:domain ?d",
    ),
    schema(
        "domain of a superproperty (scm-dom2)",
        "?q rdfs:domain ?c, ?p rdfs:subPropertyOf ?q",
        "?p rdfs:domain ?c",
    ),
    schema("superclass of a range (scm-rng1)", "?p rdfs:range ?c, ?c rdfs:subClassOf ?d", "?p rdfs:range ?d"),
    schema(
        "range of a superproperty (scm-rng2)",
        "?q rdfs:range ?c, ?p rdfs:subPropertyOf ?q",
        "?p rdfs:range ?c",
    ),
    schema(
        "a value of a subproperty (scm-hv)",
        "?r owl:hasValue ?v, ?r owl:onProperty ?p, \
         ?s owl:hasValue ?v, ?s owl:onProperty ?q, ?p rdfs:subPropertyOf ?q",
        "?r rdfs:subClassOf ?s",
    ),
    schema(
        "the same restriction (scm-hv)",
        "?r owl:hasValue ?v, ?r owl:onProperty ?p, \
         ?s owl:hasValue ?v, ?s owl:onProperty ?p",
        "?r rdfs:subClassOf ?s",
    ),
    schema(
        "some value from a subclass (scm-svf1)",
        "?r owl:someValuesFrom ?c, ?r owl:onProperty ?p, \
         ?s owl:someValuesFrom ?d, ?s owl:onProperty ?p, ?c rdfs:subClassOf ?d",
        "?r rdfs:subClassOf ?s",
    ),
    schema(
        "some value from a subclass (scm-svf1)",
        "?r owl:someValuesFrom ?c, ?r owl:onProperty ?p, \
         ?s owl:someValuesFrom owl:Thing, ?s owl:onProperty ?p",
        "?r rdfs:subClassOf ?s",
    ),
    schema(
        "the same restriction (scm-svf1)",
        "?r owl:someValuesFrom ?c, ?r owl:onProperty ?p, \
         ?s owl:someValuesFrom ?c, ?s owl:onProperty ?p",
        "?r rdfs:subClassOf ?s",
    ),
    schema(
        "some value of a subproperty (scm-svf2)",
        "?r owl:someValuesFrom ?c, ?r owl:onProperty ?p, \
         ?s owl:someValuesFrom ?c, ?s owl:onProperty ?q, ?p rdfs:subPropertyOf ?q",
        "?r rdfs:subClassOf ?s",
    ),
    schema(
        "all values from a subclass (scm-avf1)",
        "?r owl:allValuesFrom ?c, ?r owl:onProperty ?p, \
         ?s owl:allValuesFrom ?d, ?s owl:onProperty ?p, ?c rdfs:subClassOf ?d",
        "?r rdfs:subClassOf ?s",
    ),
    schema(
        "all values from a subclass (scm-avf1)",
        "?r owl:allValuesFrom ?c, ?r owl:onProperty ?p, \
         ?s owl:allValuesFrom owl:Thing, ?s owl:onProperty ?p",
        "?r rdfs:subClassOf ?s",
    ),
    schema(
        "the same restriction (scm-avf1)",
        "?r owl:allValuesFrom ?c, ?r owl:onProperty ?p, \
         ?s owl:allValuesFrom ?c, ?s owl:onProperty ?p",
        "?r rdfs:subClassOf ?s",
    ),
    schema(
        "all values of a subproperty (scm-avf2)",
        "?r owl:allValuesFrom ?c, ?r owl:onProperty ?p, \
         ?s owl:allValuesFrom ?c, ?s owl:onProperty ?q, ?p rdfs:subPropertyOf ?q",
        "?s rdfs:subClassOf ?r",
    ),
];
