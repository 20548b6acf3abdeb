//! Contradictions, expectations and axioms outside the profile.

use super::*;
use crate::rdf::reason::outside_profile;

fn causes(kb: &mut Fixture) -> Vec<String> {
    kb.reasoner.contradictions().unwrap().into_iter().map(|found| found.cause).collect()
}

#[test]
fn each_contradiction_is_reported_once_and_removed_with_its_page() {
    let cases = [
        (":p a owl:FunctionalProperty . :a :p 1 .", ":a :p 2 .", "two values for a functional"),
        (":p a owl:FunctionalProperty . :a :p 1 . :b :p 2 .", ":a owl:sameAs :b .", "two values"),
        (":a a :A, :B .", ":A owl:disjointWith :B . :B owl:disjointWith :A .", "two disjoint classes"),
        ("[] a owl:AllDisjointClasses; owl:members (:A :B :C) . :a a :A .", ":a a :C .", "disjoint"),
        ("[] a owl:AllDifferent; owl:members (:a :b :c) .", ":a owl:sameAs :c .", "different"),
        (":a owl:differentFrom :b .", ":b owl:sameAs :a .", "differ from itself"),
        (":p a owl:AsymmetricProperty . :a :p :b .", ":b :p :a .", "both ways"),
        (":p rdfs:range xsd:integer .", ":a :p 'many' .", "outside the datatype"),
        (":a a [ owl:onProperty :p; owl:allValuesFrom xsd:date ] .", ":a :p 3 .", "outside the datatype"),
        (":a a [ owl:onProperty :p; owl:cardinality 1 ]; :p 'x' .", ":a :p 'y' .", "at most one"),
        (":a :p 1 .", ":a :p 'x'^^xsd:integer .", "its datatype does not allow"),
        (":A owl:disjointWith :B . :C rdfs:subClassOf :A, :B .", ":a a :C .", "disjoint"),
    ];
    for (first, then, cause) in cases {
        let mut kb = Fixture::of(first);
        assert_eq!(causes(&mut kb), [""; 0], "{first}");
        kb.restart();
        kb.state("page", &turtle(then)).unwrap();
        let found = causes(&mut kb);
        assert!(found.len() == 1 && found[0].contains(cause), "{first}: {found:?}");
        assert_eq!(kb.reasoner.all_contradictions().unwrap().len(), 1, "{first}");
        kb.state("page", &[]).unwrap();
        assert_eq!(causes(&mut kb), [""; 0], "{first}");
    }
}

#[test]
fn a_contradiction_names_both_sides_and_the_axiom() {
    let mut kb = Fixture::of(":p a owl:FunctionalProperty . :a :p 'x', 'y' . :b :p 1, 1.0 .");
    let found = kb.reasoner.contradictions().unwrap();
    assert_eq!(found.len(), 1);
    assert_eq!(
        kb.texts(&found[0].facts),
        [":a :p \"x\"", ":a :p \"y\"", ":p rdf:type owl:FunctionalProperty"]
    );
}

#[test]
fn an_old_contradiction_is_not_blamed_on_a_new_session() {
    let mut kb = Fixture::of(":A owl:disjointWith :B . :a a :A, :B .");
    kb.restart();
    kb.state("page", &turtle(":a a :A, :C .")).unwrap();
    assert_eq!(kb.reasoner.contradictions().unwrap(), []);
    assert_eq!(kb.reasoner.all_contradictions().unwrap().len(), 1);
}

#[test]
fn every_one_of_many_clashing_values_is_named() {
    let mut kb = Fixture::of(&format!(":p a owl:FunctionalProperty . :a :p {} .", (0..300).join(", ")));
    let found = kb.reasoner.contradictions().unwrap();
    assert!(found.len() < 300 * 32);
    assert_eq!(found.iter().flat_map(|found| &found.facts).unique().count(), 301);
}

#[test]
fn unmet_expectations_name_the_individual_and_property() {
    let mut kb = Fixture::of(
        ":Golfer rdfs:subClassOf [ owl:onProperty :score; owl:someValuesFrom xsd:integer ] .
         :Pro rdfs:subClassOf :Golfer .
         :Pair owl:equivalentClass [ owl:onProperty :has; owl:minCardinality 2 ] .
         :ann a :Pro . :bob a :Golfer; :score 70 . :cy a :Golfer; :score 'none' .
         :full a :Pair; :has :ann, :bob . :half a :Pair; :has :x, :y . :x owl:sameAs :y .",
    );
    kb.restart();
    let unmet = kb.reasoner.unmet_expectations().unwrap().into_iter().map(|it| {
        let filler = it.filler.iter().join("");
        short(format!("{} {} {} {}/{} {filler}", it.individual, it.class, it.property, it.found, it.wanted))
    });
    assert_eq!(
        unmet.collect_vec(),
        [
            ":ann :Golfer :score 0/1 xsd:integer",
            ":cy :Golfer :score 0/1 xsd:integer",
            ":half :Pair :has 1/2 "
        ]
    );
}

#[test]
fn axioms_outside_the_profile_are_counted_by_kind() {
    let cases = [
        ("[ owl:onProperty :p; owl:someValuesFrom :B ] rdfs:subClassOf :A .", None),
        (":A rdfs:subClassOf [ owl:onProperty :p; owl:allValuesFrom :B ], [ owl:maxCardinality 1 ] .", None),
        (
            ":A rdfs:subClassOf [ owl:someValuesFrom :B ], [ owl:someValuesFrom :C ] .",
            Some(("someValuesFrom", 2)),
        ),
        (":A rdfs:domain [ owl:unionOf (:B :C) ] .", Some(("union", 1))),
        (":A owl:equivalentClass [ owl:intersectionOf (:B [ owl:allValuesFrom :C ]) ] .", Some(("only", 1))),
        (":A rdfs:subClassOf [ owl:maxCardinality 3 ] .", Some(("maximum", 1))),
        (":A a owl:ReflexiveProperty .", Some(("reflexive", 1))),
    ];
    for (text, expected) in cases {
        match (&outside_profile(&turtle(text), true)[..], expected) {
            ([], None) => {}
            ([(kind, count)], Some((word, wanted))) => {
                assert!(kind.contains(word) && short(kind).ends_with(":A") && *count == wanted, "{kind}");
            }
            (found, _) => panic!("{text}: {found:?}"),
        }
    }
}
