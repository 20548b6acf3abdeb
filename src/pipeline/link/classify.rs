//! Classifies scored pairs as links, pairs for clerical review, or non-matches.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linkage;
use super::labels::Decisions;
use super::matcher::{Pair, Scored};
use super::tables::Tables;

/// The score of a pair that the user has confirmed. The matcher's scores are capped below it.
const CONFIRMED: f64 = 1.0;
const MAX_SCORE: f64 = 0.999;
const DEFAULT_THRESHOLD: f64 = 0.5;
/// A pair is ambiguous if another pair of one of its rows has more than this share of its score.
const AMBIGUITY: f64 = 0.8;
/// An unlinked entity goes to review if its probability of having a match is at least this.
const REVIEW_THRESHOLD: f64 = 0.25;
/// Pairs below this score are not shown for review.
const MIN_SCORE: f64 = 0.05;

pub struct Classification {
    pub links: Vec<Scored>,
    pub review: Vec<Scored>,
}

impl Classification {
    pub fn new(scored: &[Scored], decisions: &Decisions, tables: &Tables, linkage: &Linkage) -> Self {
        let threshold = linkage.threshold.unwrap_or(DEFAULT_THRESHOLD);
        let likely =
            scored.iter().filter(|scored| scored.score >= MIN_SCORE.min(threshold * AMBIGUITY)).collect_vec();
        let by_row = [0, 1].map(|side| likely.iter().copied().into_group_map_by(|scored| scored.pair[side]));
        let around = |pair: Pair| [0, 1].map(|side| &by_row[side][&pair[side]]);
        let is_clear = |own: &Scored| {
            let mut others = around(own.pair).into_iter().flatten().filter(|other| other.pair != own.pair);
            others.all(|other| other.score <= AMBIGUITY * own.score)
        };
        let canonical = |scored: &&Scored| (tables.canonical(scored.pair), scored.score.min(MAX_SCORE));

        let chosen =
            likely.iter().filter(|own| own.score >= threshold && (!linkage.one_to_one || is_clear(own)));
        let mut links: BTreeMap<Pair, f64> = chosen.map(canonical).collect();
        links.extend(decisions.confirmed.iter().map(|pair| (*pair, CONFIRMED)));
        let mut links = without_self_pairs(links, tables);
        keep_rejected_apart(&mut links, decisions, tables);

        let both_ways =
            links.iter().flat_map(|link| [link.pair, tables.mirrored(link.pair)]).collect::<FxHashSet<_>>();
        let linked = [0, 1].map(|side| both_ways.iter().map(|pair| pair[side]).collect::<FxHashSet<_>>());
        let is_open = |pair: Pair| {
            let is_taken = linkage.one_to_one && (0..2).any(|side| linked[side].contains(&pair[side]));
            !is_taken && !both_ways.contains(&pair)
        };
        let total = |row: &Vec<&Scored>| row.iter().map(|scored| scored.score).sum::<f64>();
        let is_uncertain = |own: &Scored| match linkage.one_to_one {
            true => around(own.pair).into_iter().any(|row| total(row) >= REVIEW_THRESHOLD),
            false => own.score >= REVIEW_THRESHOLD,
        };
        let review = likely.iter().filter(|own| is_open(own.pair) && is_uncertain(own));
        Self { links, review: without_self_pairs(review.map(canonical).collect(), tables) }
    }
}

fn without_self_pairs(pairs: BTreeMap<Pair, f64>, tables: &Tables) -> Vec<Scored> {
    let distinct = pairs.into_iter().filter(|(pair, _)| !tables.names(*pair).iter().all_equal());
    distinct.map(|(pair, score)| Scored { pair, score }).collect()
}

/// Drops the lowest-scoring link of each chain that would transitively join a rejected pair.
fn keep_rejected_apart(links: &mut Vec<Scored>, decisions: &Decisions, tables: &Tables) {
    let rejected = decisions.rejected().map(|pair| tables.names(pair));
    let rejected = rejected.flat_map(|[a, b]| [(a, b), (b, a)]).into_group_map();
    if rejected.is_empty() {
        return;
    }
    // Union-find: each entity's cluster and each cluster's members. One member names the cluster.
    let (mut clusters, mut members) = (FxHashMap::default(), FxHashMap::default());
    let mut dropped = FxHashSet::default();
    for link in links.iter().sorted_by(|a, b| b.score.total_cmp(&a.score)) {
        let mut ends = tables.names(link.pair).map(|name| {
            *clusters.entry(name).or_insert_with(|| {
                members.insert(name, vec![name]);
                name
            })
        });
        ends.sort_by_key(|cluster| members[cluster].len());
        let [small, large] = ends;
        let mut forbidden = members[small].iter().filter_map(|name| rejected.get(name)).flatten();
        if link.score < CONFIRMED && forbidden.any(|name| clusters.get(name) == Some(&large)) {
            dropped.insert(link.pair);
        } else if small != large {
            let moved = members.remove(small).unwrap_or_default();
            clusters.extend(moved.iter().map(|name| (*name, large)));
            members.entry(large).or_default().extend(moved);
        }
    }
    links.retain(|link| !dropped.contains(&link.pair));
}
