//! An index agrees with plain sets over any history of changes, and gives every term back.

use std::collections::BTreeSet;

use itertools::Itertools;
use oxigraph::model::vocab::xsd;
use oxigraph::model::{Literal, NamedNode, Term};
use proptest::prelude::*;

use super::*;
use crate::rdf::fixed_seed;

fn node(terms: &mut Terms, number: u8) -> TermId {
    terms.intern(NamedNode::new_unchecked(format!("urn:{number}")).as_ref().into()).unwrap()
}

fn changes() -> impl Strategy<Value = Vec<[u8; 4]>> {
    let size = prop_oneof![0..5_usize, 0..40_usize, 300..900_usize];
    size.prop_flat_map(|size| prop::collection::vec([0..20_u8, 0..4, 0..20, 0..4], size))
}

/// Toggles quads in an index and in its model. Graph 0 is the default graph.
fn toggle(index: &Index, model: &mut BTreeSet<[u8; 4]>, quads: &[[u8; 4]]) -> Index {
    let (mut terms, mut toggles) = (Terms::new(index.clone()), Toggles::default());
    for quad in quads {
        let [s, p, o, g] = quad.map(|number| node(&mut terms, number));
        if quad[3] == 0 {
            toggles.default.push([s, p, o])
        } else {
            toggles.named.push([s, p, o, g])
        }
        let _ = model.remove(quad) || model.insert(*quad);
    }
    index.toggled(&terms, &toggles, None).unwrap()
}

fn number(index: &Index, id: TermId) -> u8 {
    index.iri(id).unwrap().as_str()["urn:".len()..].parse().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, ..fixed_seed() })]

    #[test]
    fn every_pattern_finds_what_a_set_has(history in prop::collection::vec(changes(), 1..7), probe in [0..20_u8, 0..4, 0..20, 1..4]) {
        let (mut index, mut model) = (Index::default(), BTreeSet::new());
        for quads in &history {
            index = toggle(&index, &mut model, quads);
        }
        let graphs = index.graph_ids().unwrap().into_iter().map(|id| number(&index, id)).sorted().collect_vec();
        prop_assert_eq!(graphs, model.iter().map(|quad| quad[GRAPH]).filter(|&it| it > 0).sorted().dedup().collect_vec());
        let mut terms = Terms::new(index.clone());
        for (mask, graphs) in itertools::iproduct!(0..16, [Graphs::Default, Graphs::Named]) {
            let is_default = graphs == Graphs::Default;
            let is_bound = |at: usize| mask >> at & 1 == 1 && !(is_default && at == GRAPH);
            let pattern = std::array::from_fn(|at| if is_bound(at) { node(&mut terms, probe[at]) } else { ANY });
            let found = index.matching(graphs, pattern).unwrap().map(Result::unwrap).map(|quad| {
                std::array::from_fn(|at| if is_default && at == GRAPH { 0 } else { number(&index, quad[at]) })
            });
            let wanted = model.iter().copied().filter(|quad| {
                (quad[GRAPH] == 0) == is_default && (0..4).all(|at| !is_bound(at) || quad[at] == probe[at])
            });
            let wanted = wanted.collect_vec();
            prop_assert!(index.search().estimate(graphs, pattern).unwrap() >= wanted.len());
            prop_assert_eq!(found.sorted().collect::<Vec<[u8; 4]>>(), wanted);
        }
    }

    #[test]
    fn two_branches_differ_as_their_sets_do(start in changes(), left in changes(), right in changes()) {
        let mut model = BTreeSet::new();
        let root = toggle(&Index::default(), &mut model, &start);
        let mut models = [model.clone(), model];
        let indexes = [toggle(&root, &mut models[0], &left), toggle(&root, &mut models[1], &right)];
        for (side, facts) in indexes[0].difference(&indexes[1]).unwrap().into_iter().enumerate() {
            let found = facts.into_iter().map(|fact| fact.map(|id| number(&indexes[side], id))).sorted();
            let wanted = models[side].difference(&models[1 - side]).filter(|quad| quad[GRAPH] == 0);
            prop_assert_eq!(found.collect_vec(), wanted.map(|&[s, p, o, _]| [s, p, o]).collect_vec());
        }
    }

    #[test]
    fn a_literal_comes_back_as_it_was(text in r"-?[0-9]{1,10}(\.[0-9]{1,3})?|[0-9]{4}-[01][0-9]-[0-3][0-9]|true|false|.{0,4}") {
        let mut terms = Terms::new(Index::default());
        let typed = [xsd::INTEGER, xsd::DECIMAL, xsd::DATE, xsd::BOOLEAN, xsd::INT, xsd::STRING]
            .map(|datatype| Literal::new_typed_literal(&text, datatype));
        let literals = typed.into_iter().chain([Literal::new_language_tagged_literal_unchecked(&text, "en")]);
        let ids = literals.map(|it| (terms.intern(it.as_ref().into()).unwrap(), Term::from(it))).collect_vec();
        let index = Index::default().toggled(&terms, &Toggles::default(), None).unwrap();
        for (id, term) in ids {
            prop_assert_eq!(index.find(term.as_ref()).unwrap(), Some(id));
            prop_assert_eq!(index.get(id).unwrap().into_owned(), term);
        }
    }
}
