//! Users' own rules.

use super::*;
use crate::rdf::reason::Error;

#[test]
fn rules_work_together_with_the_ontology_and_can_be_taken_out() {
    let file = "# CONSTRUCT in a comment
        CONSTRUCT { ?x :gross ?g } WHERE { ?x :net ?n BIND(?n * 1.50 AS ?g) }
        PREFIX e: <http://e.test/>
        construct { ?x a e:Dear } WHERE { ?x :price ?p FILTER(?p > 10 && ?p != 'CONSTRUCT {') }
        CONSTRUCT { ?x :maker ?m . ?m :name ?n }
        WHERE { ?x :info/:brand ?n BIND(IRI(CONCAT('http://e.test/', ?n)) AS ?m) }";
    let mut kb =
        Fixture::of(":gross rdfs:subPropertyOf :price . :a :net 9; :info [ :brand 'acme' ] . :b :net 2 .");
    let before = kb.closure_text();
    kb.restart();
    kb.set_rules(vec![rules(file).unwrap()]).unwrap();
    assert!(kb.holds(":a :price 13.5; a :Dear; :maker :acme . :acme :name 'acme' ."));
    assert!(!kb.holds(":b a :Dear ."));
    let goal = kb.intern(turtle(":a a :Dear ."))[0];
    let proof = kb.reasoner.prove(goal).unwrap().unwrap();
    assert_eq!(proof.rule.unwrap(), "the rule on line 4 of test.rq");
    kb.restart();
    kb.set_rules(Vec::new()).unwrap();
    assert_eq!(kb.closure_text(), before);
}

#[test]
fn a_failed_bind_leaves_out_only_the_triples_that_use_it() {
    let mut kb = Fixture::of(":a :net 'free' .");
    let rule = "CONSTRUCT { ?x a :Item; :gross ?g } WHERE { ?x :net ?n BIND(?n * 2 AS ?g) }";
    kb.set_rules(vec![rules(rule).unwrap()]).unwrap();
    assert_eq!(Vec::from_iter(kb.closure_text()), [":a :net \"free\"", ":a rdf:type :Item"]);
}

#[test]
fn what_a_rule_cannot_have_is_refused_with_its_line() {
    let deep = format!("FILTER({}1{})", "(".repeat(5000), ")".repeat(5000));
    let long = format!("FILTER(1{})", "+1".repeat(5000));
    let disguised = format!("FILTER(?y<1{}&&?y>0)", "+1".repeat(5000));
    let one_word = format!("FILTER(true{})", "-1".repeat(5000));
    let cases = [
        ("OPTIONAL { ?x :r ?z }", "OPTIONAL"),
        ("MINUS { ?x :r ?z }", "MINUS"),
        ("FILTER NOT EXISTS { ?x :r ?z }", "NOT EXISTS"),
        ("{ ?x :r ?z } UNION { ?x :s ?z }", "UNION"),
        ("?x :r+ ?z", "property path"),
        ("{ SELECT ?x { ?x :r ?z } }", "subquery"),
        ("BIND(NOW() AS ?z)", "NOW"),
        ("FILTER(:f(?y))", "not a function"),
        ("FILTER(?typo > 1)", "?typo"),
        ("?x ?", "not valid SPARQL"),
        (&deep, "nests brackets"),
        (&deep.replace("FILTER(", "FILTER(1<'>'&&"), "nests brackets"),
        (&long, "longer than 1000 tokens"),
        (&one_word, "longer than 1000 tokens"),
        (&disguised, "longer than 1000 tokens"),
    ];
    for (part, expected) in cases {
        let error =
            rules(&format!("\n\nCONSTRUCT {{ ?x :q ?y }} WHERE {{ ?x :p ?y . {part} }}")).unwrap_err();
        assert!(error.contains(expected) && error.contains("line 3"), "{error}");
    }
    let longest = format!("CONSTRUCT {{ ?x :q ?z }} WHERE {{ ?x :p ?y BIND(?y{} AS ?z) }}", "+1".repeat(480));
    crate::base::sync::on_deep_stack(|| {
        let mut kb = Fixture::of(":a :p 1 .");
        kb.set_rules(vec![rules(&longest).unwrap()]).unwrap();
        assert!(kb.holds(":a :q 481 ."));
    });
    let files = [
        ("", "no CONSTRUCT"),
        ("SELECT * { ?s ?p ?o }", "has SELECT"),
        ("CONSTRUCT { ?x :q [] } WHERE { ?x :p ?y }", "blank node"),
        ("CONSTRUCT { ?x :q ?z } WHERE { ?x :p ?y }", "?z"),
        ("CONSTRUCT { :a :q :b } WHERE { }", "needs a triple pattern"),
    ];
    for (text, expected) in files {
        assert!(rules(text).unwrap_err().contains(expected), "{text}");
    }
}

#[test]
fn non_terminating_rules_are_refused() {
    let next = "CONSTRUCT { ?x :next ?m } WHERE { ?x :n ?n BIND(?n + 1 AS ?m) }";
    let endless = [
        next.replace(":next", ":n"),
        format!("{next} CONSTRUCT {{ ?x :n ?m }} WHERE {{ ?x :next ?m }}"),
        "CONSTRUCT { ?x owl:sameAs ?y } WHERE { ?x a :C BIND(IRI(CONCAT(STR(?x), 'a')) AS ?y) }".into(),
    ];
    for text in endless {
        assert!(rules(&text).unwrap_err().contains("for ever"), "{text}");
    }
    let by_id = "CONSTRUCT { ?x owl:sameAs ?y } WHERE { ?x :id ?i BIND(IRI(CONCAT('urn:', ?i)) AS ?y) }";
    let mut kb = Fixture::of(":next a owl:FunctionalProperty; rdfs:range :Number . :a :n 1; :id 'a' .");
    kb.set_rules(vec![rules(next).unwrap(), rules(by_id).unwrap()]).unwrap();
    assert!(kb.holds("<urn:a> :next 2 ."));
    let closing = turtle(":next rdfs:subPropertyOf :n .");
    assert!(matches!(kb.state("more", &closing), Err(Error::EndlessRule(_))));
}
