//! Skolemization: gives blank nodes IRIs that stay the same from run to run.
//!
//! An IRI hashes the page, the node's own values and those of its ancestors, so inserting an item renames
//! no other. Ties are broken by the nodes' descendants, and then by their order.

use indexmap::IndexSet;
use itertools::Itertools;
use oxigraph::model::{BlankNode, NamedNode, NamedOrBlankNode, Term, Triple};
use rustc_hash::FxHashMap;

use super::Options;

/// How many links away a node still affects an IRI. The fixed bound also handles cycles.
const REACH: usize = 4;

/// A statement between two blank nodes, by their numbers.
struct Link {
    from: usize,
    predicate: u128,
    to: usize,
}

pub(super) fn name_blank_nodes(triples: &mut [Triple], options: &Options) {
    let blanks = triples.iter().flat_map(ends).flatten();
    let blanks: IndexSet<BlankNode> = blanks.cloned().collect();
    let mut numbers = FxHashMap::<u128, usize>::default();
    let separator = if options.mint_base.ends_with(['/', '#', ':']) { "" } else { "/" };
    let name = |hash: u128| {
        let number = numbers.entry(hash).or_default();
        *number += 1;
        let suffix = if *number > 1 { format!("-{number}") } else { String::new() };
        let digits = hash >> 48;
        NamedNode::new_unchecked(format!("{}{separator}item/{digits:020x}{suffix}", options.mint_base))
    };
    let names = hashes(triples, &blanks, options.page).into_iter().map(name).collect_vec();
    for triple in triples {
        let [subject, object] = ends(triple).map(|blank| blanks.get_index_of(blank?));
        if let Some(subject) = subject {
            triple.subject = names[subject].clone().into();
        }
        if let Some(object) = object {
            triple.object = names[object].clone().into();
        }
    }
}

/// The subject and the object, where they are blank.
fn ends(triple: &Triple) -> [Option<&BlankNode>; 2] {
    let subject = match &triple.subject {
        NamedOrBlankNode::BlankNode(blank) => Some(blank),
        NamedOrBlankNode::NamedNode(_) => None,
    };
    let object = match &triple.object {
        Term::BlankNode(blank) => Some(blank),
        _ => None,
    };
    [subject, object]
}

fn hashes(triples: &[Triple], blanks: &IndexSet<BlankNode>, page: &str) -> Vec<u128> {
    // Hashes are summed, so that the order of statements does not matter.
    let mut own = vec![hash(page.as_bytes()); blanks.len()];
    let mut links = Vec::new();
    for triple in triples {
        let Triple { subject, predicate, object } = triple;
        let (node, statement) = match ends(triple).map(|blank| blanks.get_index_of(blank?)) {
            [Some(from), Some(to)] => {
                links.push(Link { from, predicate: hash(predicate.as_str().as_bytes()), to });
                continue;
            }
            [Some(node), None] => (node, format!("_ {predicate} {object}")),
            [None, Some(node)] => (node, format!("{subject} {predicate} _")),
            [None, None] => continue,
        };
        own[node] = own[node].wrapping_add(hash(statement.as_bytes()));
    }
    let with_ancestors = spread(&own, &links, |link| (link.from, link.to));
    let with_descendants = spread(&own, &links, |link| (link.to, link.from));
    let counts = with_ancestors.iter().counts();
    let distinct = |(name, below): (&u128, u128)| if counts[name] > 1 { mix(*name, below) } else { *name };
    with_ancestors.iter().zip(with_descendants).map(distinct).collect()
}

/// Adds to each node's hash those of the nodes within reach, along links in one direction.
fn spread(own: &[u128], links: &[Link], direction: fn(&Link) -> (usize, usize)) -> Vec<u128> {
    (0..REACH).fold(own.to_vec(), |before, _| {
        let mut after = own.to_vec();
        for link in links {
            let (source, target) = direction(link);
            after[target] = after[target].wrapping_add(mix(link.predicate, before[source]));
        }
        after
    })
}

fn mix(left: u128, right: u128) -> u128 {
    hash([left.to_le_bytes(), right.to_le_bytes()].as_flattened())
}

fn hash(bytes: &[u8]) -> u128 {
    let mut digest = [0; 16];
    blake3::Hasher::new().update(bytes).finalize_xof().fill(&mut digest);
    u128::from_le_bytes(digest)
}
