//! What is inferred and what is not, and why.

use super::*;
use crate::rdf::reason::Proof;

#[test]
fn axioms_have_their_consequences_in_a_later_session() {
    let cases = [
        (":p owl:propertyChainAxiom (:q [ owl:inverseOf :q ]) .", ":a :q :m . :b :q :m .", ":a :p :b ."),
        (
            ":C owl:equivalentClass [ owl:onProperty [ owl:inverseOf :p ]; owl:someValuesFrom owl:Thing ] .",
            ":a :p :b .",
            ":b a :C .",
        ),
        (
            ":C owl:equivalentClass [ owl:onProperty :p; owl:someValuesFrom xsd:integer ] .",
            ":a :p 7 .",
            ":a a :C .",
        ),
        (
            ":p rdfs:subPropertyOf _:h . :r owl:propertyChainAxiom (_:h :q) . :a :p :b .",
            ":b :q :c .",
            ":a :r :c .",
        ),
        (":C owl:hasKey (:id) . :a a :C; :id 1; :p :v .", ":b a :C; :id 1 .", ":b :p :v; owl:sameAs :a ."),
        (":a owl:sameAs :b . :c owl:sameAs :d . :d :p 1 .", ":b owl:sameAs :c .", ":a :p 1; owl:sameAs :d ."),
        (":same owl:equivalentProperty owl:sameAs . :a :p 1 .", ":a :same :b .", ":b :p 1 ."),
        (":U owl:disjointUnionOf (:A :B) .", ":a a :A .", ":a a :U ."),
        (":a a :A, :B . :C owl:intersectionOf _:l . _:l rdf:first :A .", "_:l rdf:rest (:B) .", ":a a :C ."),
    ];
    for (first, then, expected) in cases {
        let mut kb = Fixture::of(first);
        kb.restart();
        kb.state("page", &turtle(then)).unwrap();
        assert!(kb.holds(expected), "{first}");
        kb.restart();
        kb.state("page", &[]).unwrap();
        assert!(!kb.holds(expected), "{first}");
    }
}

#[test]
fn tautologies_and_ill_formed_conclusions_are_omitted() {
    let cases = [
        ":C a owl:Class . :p a owl:ObjectProperty . :a a :C .",
        ":C rdfs:subClassOf owl:Thing . :a a :C . :p rdfs:domain :C .",
        ":p rdfs:range :C; owl:inverseOf :q . :a :p 1 .",
        ":p a owl:FunctionalProperty . :a :p 1, 2, :b .",
        ":p rdfs:subPropertyOf 1, [] . :a :p :b .",
        ":C owl:unionOf _:l . _:l rdf:first :A; rdf:rest _:l .",
    ];
    for text in cases {
        assert_eq!(Fixture::of(text).closure().len(), turtle(text).len(), "{text}");
    }
}

#[test]
fn a_fact_stays_while_a_graph_other_than_provenance_states_it() {
    let fact = turtle(":a :stock 7 .");
    let mut kb = Fixture::new();
    kb.store.insert(fact[0].as_ref().in_graph(crate::base::vocab::PROVENANCE)).unwrap();
    kb.state("list", &fact).unwrap();
    kb.state("detail", &fact).unwrap();
    kb.state("list", &[]).unwrap();
    assert_eq!(kb.closure(), fact);
    kb.state("detail", &[]).unwrap();
    assert_eq!(kb.closure(), []);
}

#[test]
fn a_small_change_reads_little_of_a_big_store() {
    let products = (0..3000).map(|n| format!(":p{n} :brand :acme; :price {n} .")).join("\n");
    let mut kb = Fixture::of(&format!(":brand rdfs:domain :Product; rdfs:range :Brand . {products}"));
    kb.state("page", &turtle(":old :brand :acme .")).unwrap();
    kb.restart();
    kb.state("page", &turtle(":new :brand :acme .")).unwrap();
    assert!(kb.reasoner.facts.in_memory() < 500, "{} facts were read", kb.reasoner.facts.in_memory());
    assert!(kb.holds(":new a :Product . :acme a :Brand .") && !kb.holds(":old a :Product ."));
}

fn outline(kb: &Fixture, proof: &Proof) -> String {
    let fact = short(kb.reasoner.triple(proof.fact));
    let premises = proof.premises.iter().map(|premise| outline(kb, premise)).join(", ");
    proof.rule.as_ref().map_or_else(|| fact.clone(), |rule| format!("{fact} by {rule} from [{premises}]"))
}

#[test]
fn a_proof_is_short_and_names_its_axioms() {
    let mut kb = Fixture::of(":p rdfs:domain :A . :A owl:equivalentClass :B . :a :p 1; owl:sameAs :b .");
    kb.restart();
    let facts = kb.intern(turtle(":b a :A . :c a :A ."));
    let proof = kb.reasoner.prove(facts[0]).unwrap().unwrap();
    assert_eq!(
        outline(&kb, &proof),
        ":b rdf:type :A by domain (prp-dom) from [:b :p \"1\"^^xsd:integer by another name for the same \
         thing (eq-rep) from [:a :p \"1\"^^xsd:integer, :a owl:sameAs :b], :p rdfs:domain :A]"
    );
    assert_eq!(kb.reasoner.prove(facts[1]).unwrap(), None);
}

#[test]
fn a_very_deep_proof_is_cut_off() {
    let links = (0..5000).map(|n| format!(":n{n} :next :n{} .", n + 1)).join("\n");
    let mut kb = Fixture::of(&format!(":C owl:onProperty :next; owl:allValuesFrom :C . :n0 a :C . {links}"));
    let goal = kb.intern(turtle(":n5000 a :C ."))[0];
    let proof = kb.reasoner.prove(goal).unwrap().unwrap();
    let spine = std::iter::successors(Some(&proof), |proof| proof.premises.first()).collect_vec();
    assert_eq!(spine.len(), 101);
    assert!(spine[100].rule.is_some());
}

#[test]
fn supports_cover_every_derivation_and_nothing_else() {
    let mut kb =
        Fixture::of(":p rdfs:domain :A . :B rdfs:subClassOf :A . :a a :A, :B; :p :x; :q :y . :b a :B .");
    let goal = kb.intern(turtle(":a a :A ."));
    let supports = kb.reasoner.supports(&goal).unwrap();
    assert_eq!(
        kb.texts(&supports),
        [":B rdfs:subClassOf :A", ":a :p :x", ":a rdf:type :A", ":a rdf:type :B", ":p rdfs:domain :A"]
    );
}

#[test]
fn a_reasoner_can_move_to_another_thread() {
    let mut reasoner = Fixture::of(":a :p :b .").reasoner;
    assert_eq!(std::thread::spawn(move || reasoner.take_changes().added.len()).join().unwrap(), 1);
}

#[test]
fn literals_of_one_value_are_the_same_to_owl() {
    let axioms =
        ":Free owl:equivalentClass [ owl:onProperty :price ; owl:hasValue 0 ] . :T owl:hasKey (:code) .
        :seen a owl:InverseFunctionalProperty .";
    for (old, new, conclusion, holds) in [
        ("", ":a :price 0.00 .", ":a a :Free .", true),
        ("", ":a :price 0e0 .", ":a a :Free .", false),
        (":a a :T ; :code 7 .", ":b a :T ; :code 7.0 .", ":a owl:sameAs :b .", true),
        (":a a :T ; :code 9000000000.0 .", ":b a :T ; :code 9000000000 .", ":a owl:sameAs :b .", true),
        (":a a :T ; :code 7 .", ":b a :T ; :code '7' .", ":a owl:sameAs :b .", false),
        (
            ":a :seen '2031-03-09T23:30:00-01:00'^^xsd:dateTime .",
            ":b :seen '2031-03-10T00:30:00Z'^^xsd:dateTime .",
            ":a owl:sameAs :b .",
            true,
        ),
    ] {
        let mut kb = Fixture::of(&format!("{axioms} {old}"));
        kb.restart();
        kb.state("new", &turtle(new)).unwrap();
        assert_eq!(kb.holds(conclusion), holds, "{old} {new}");
        kb.restart();
        kb.state("new", &[]).unwrap();
        assert!(!kb.holds(conclusion), "{old} {new}");
    }
}
