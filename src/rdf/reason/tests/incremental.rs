//! Property test: after any series of changes, the closure equals one that is computed from scratch.

use proptest::prelude::*;

use super::*;
use crate::rdf::fixed_seed;
use crate::rdf::reason::{Error, Proof};

/// Statements in which `C`, `P` and `I` stand for any class, property and individual.
const SHAPES: &[&str] = &[
    "I P I",
    "I P I",
    "I P I",
    "I P I",
    "I P I",
    "I P I",
    "I P I",
    "I P 1",
    "I P 2",
    "I a C",
    "I a C",
    "I a C",
    "I a C",
    "I a owl:Thing",
    "I owl:sameAs I",
    "I owl:sameAs I",
    "C rdfs:subClassOf C",
    "C rdfs:subClassOf C",
    "C owl:equivalentClass C",
    "C a owl:Class",
    "P rdfs:subPropertyOf P",
    "P owl:equivalentProperty P",
    "P owl:inverseOf P",
    "P rdfs:domain C",
    "P rdfs:range C",
    "P rdfs:range xsd:integer",
    "P a owl:TransitiveProperty",
    "P a owl:TransitiveProperty",
    "P a owl:SymmetricProperty",
    "P a owl:FunctionalProperty",
    "P a owl:InverseFunctionalProperty",
    "P owl:propertyChainAxiom ( P P )",
    "P owl:propertyChainAxiom ( P [ owl:inverseOf P ] )",
    "C owl:hasKey ( P )",
    "C owl:intersectionOf ( C C )",
    "C owl:unionOf ( C C )",
    "C owl:oneOf ( I I )",
    "C owl:equivalentClass [ owl:onProperty P ; owl:someValuesFrom C ]",
    "C owl:equivalentClass [ owl:onProperty P ; owl:hasValue I ]",
    "C rdfs:subClassOf [ owl:onProperty P ; owl:allValuesFrom C ]",
    "C rdfs:subClassOf [ owl:onProperty P ; owl:maxCardinality 1 ]",
    "C rdfs:subClassOf [ owl:onProperty P ; owl:maxQualifiedCardinality 1 ; owl:onClass C ]",
    "C owl:disjointWith C",
    "I owl:differentFrom I",
    "P a owl:AsymmetricProperty",
    "[] a owl:AllDifferent ; owl:members ( I I )",
    "[] a owl:AllDisjointClasses ; owl:members ( C C )",
    // The ontology as data.
    "C owl:sameAs C",
    "P owl:sameAs P",
    "I owl:sameAs C",
    "C P C",
    "C owl:sameAs owl:Thing",
    "P rdfs:subPropertyOf rdfs:subClassOf",
    "P rdfs:subPropertyOf rdf:type",
    "P owl:sameAs owl:sameAs",
    "P owl:equivalentProperty owl:sameAs",
    "P rdfs:subPropertyOf [ rdfs:range C ]",
    "P owl:sameAs []",
];

const RULES: [&str; 4] = [
    "CONSTRUCT { ?x :p1 ?y } WHERE { ?x :p0 ?z . ?y :p0 ?z FILTER(?x != ?y) }",
    "CONSTRUCT { ?x :double ?m } WHERE { ?x :p2 ?n BIND(?n * 2 AS ?m) }",
    "CONSTRUCT { ?y a :c0 . ?y ?p ?x } WHERE { ?x a :c1; ?p ?y . ?y a :c2 }",
    "CONSTRUCT { ?t :of ?x } WHERE { ?x :p3 1 BIND(IRI(CONCAT(STR(?x), '/tag')) AS ?t) }",
];

#[derive(Clone, Debug)]
enum Change {
    State(usize, String),
    Rules(Vec<&'static str>),
    Write,
    Restart,
}

fn statement() -> impl Strategy<Value = String> {
    (prop::sample::select(SHAPES), prop::array::uniform12(0..20_usize)).prop_map(|(shape, numbers)| {
        let mut words = shape.split(' ').zip(numbers.into_iter().cycle()).map(|(word, number)| match word {
            "C" => format!(":c{}", number % 4),
            "P" => format!(":p{}", number % 4),
            "I" => format!(":i{}", number % 5),
            _ => word.to_owned(),
        });
        words.join(" ") + " . "
    })
}

fn change() -> impl Strategy<Value = Change> {
    let text = prop::collection::vec(statement(), 0..7).prop_map(|statements| statements.concat());
    prop_oneof![
        10 => (0..5_usize, text).prop_map(|(graph, text)| Change::State(graph, text)),
        1 => prop::sample::subsequence(&RULES, 0..=3).prop_map(Change::Rules),
        1 => Just(Change::Write),
        3 => Just(Change::Restart),
    ]
}

fn close(triples: &[Triple], rules: &[Rules]) -> Fixture {
    let mut kb = Fixture::new();
    kb.set_rules(rules.to_vec()).unwrap();
    kb.state("all", triples).unwrap();
    kb
}

fn leaves(proof: &Proof) -> Vec<Fact> {
    assert_eq!(proof.rule.is_none(), proof.premises.is_empty());
    match proof.rule {
        None => vec![proof.fact],
        Some(_) => proof.premises.iter().flat_map(leaves).collect(),
    }
}

/// Every fact has a proof from asserted facts. For one, the proof's leaves are shown to suffice.
fn check_proofs(kb: &mut Fixture, asserted: &[Triple]) {
    let closure = kb.closure();
    // Sometimes all individuals become equal, with thousands of facts. Check only a sample then.
    let stride = if closure.len() < 500 { 1 } else { closure.len() / 10 };
    for (number, triple) in closure.iter().enumerate().step_by(stride) {
        let fact = kb.reasoner.intern(triple.as_ref());
        let proof = kb.reasoner.prove(fact).unwrap().unwrap_or_else(|| panic!("no proof of {triple}"));
        let leaves = leaves(&proof);
        let premises = leaves.iter().map(|&leaf| kb.reasoner.triple(leaf)).collect_vec();
        assert!(premises.iter().all(|premise| asserted.contains(premise)), "{triple}");
        if number == closure.len() / 2 {
            assert!(close(&premises, &kb.rules).closure().contains(triple), "{triple}");
            let supports = kb.reasoner.supports(&[fact]).unwrap();
            assert!(leaves.iter().all(|leaf| supports.contains(leaf)), "{triple}");
        }
    }
}

fn replay(changes: Vec<Change>) -> Result<()> {
    let mut kb = Fixture::new();
    let mut graphs = vec![Vec::new(); 5];
    let mut began_consistent = true;
    for change in changes {
        match change {
            Change::State(graph, text) => {
                graphs[graph] = turtle(&text);
                kb.state(&graph.to_string(), &graphs[graph])?;
            }
            Change::Rules(texts) => kb.set_rules(texts.iter().map(|text| rules(text).unwrap()).collect())?,
            Change::Write => kb.write(),
            Change::Restart => {
                began_consistent = kb.reasoner.all_contradictions()?.is_empty();
                kb.restart();
            }
        }
    }
    let mut fresh = close(&graphs.concat(), &kb.rules);
    let (kept, wanted) = (kb.closure_text(), fresh.closure_text());
    assert_eq!(kept.difference(&wanted).join(", "), "", "left over");
    assert_eq!(wanted.difference(&kept).join(", "), "", "missing");
    let consistent = fresh.reasoner.all_contradictions()?.is_empty();
    assert!(!began_consistent || kb.reasoner.contradictions()?.is_empty() == consistent);
    assert_eq!(kb.reasoner.all_contradictions()?.is_empty(), consistent);
    kb.restart();
    check_proofs(&mut kb, &graphs.concat());
    Ok(())
}

proptest! {
    #![proptest_config(fixed_seed())]

    #[test]
    fn incremental_updates_equal_a_fresh_closure(changes in prop::collection::vec(change(), 1..20)) {
        match replay(changes) {
            Err(Error::EndlessRule(_)) => prop_assume!(false),
            result => result.unwrap(),
        }
    }
}
