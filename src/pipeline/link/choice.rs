//! From scores to links, and to the pairs that a person should look at.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::known::Decisions;
use super::matcher::{Pair, Scored};
use super::tables::Tables;
use crate::pipeline::link::Linkage;

/// The score of a pair that a person has confirmed. Those of the matcher are kept below it.
const CONFIRMED: f64 = 1.0;
const SUREST: f64 = 0.999;
const LIKELIER_THAN_NOT: f64 = 0.5;
/// A pair is ambiguous if a rival has more than this share of its score.
const CLOSE: f64 = 0.8;
/// An unlinked entity is for review if its chance of having a partner is at least this.
const DOUBTFUL: f64 = 0.25;
/// Of its pairs, those below this score are not worth a look.
const REMOTE: f64 = 0.05;

pub struct Choice {
    pub links: Vec<Scored>,
    pub review: Vec<Scored>,
}

impl Choice {
    pub fn new(scored: &[Scored], decisions: &Decisions, tables: &Tables, linkage: &Linkage) -> Self {
        let threshold = linkage.threshold.unwrap_or(LIKELIER_THAN_NOT);
        let likely =
            scored.iter().filter(|scored| scored.score >= REMOTE.min(threshold * CLOSE)).collect_vec();
        let by_row = [0, 1].map(|side| likely.iter().copied().into_group_map_by(|scored| scored.pair[side]));
        let around = |pair: Pair| [0, 1].map(|side| &by_row[side][&pair[side]]);
        let is_clear = |own: &Scored| {
            around(own.pair)
                .into_iter()
                .flatten()
                .all(|rival| rival.pair == own.pair || rival.score <= CLOSE * own.score)
        };
        let normal = |scored: &&Scored| (tables.normal(scored.pair), scored.score.min(SUREST));

        let chosen =
            likely.iter().filter(|own| own.score >= threshold && (!linkage.one_to_one || is_clear(own)));
        let mut links: BTreeMap<Pair, f64> = chosen.map(normal).collect();
        links.extend(decisions.confirmed.iter().map(|pair| (*pair, CONFIRMED)));
        let mut links = listed(links, tables);
        keep_rejected_apart(&mut links, decisions, tables);

        let both_ways =
            links.iter().flat_map(|link| [link.pair, tables.mirrored(link.pair)]).collect::<FxHashSet<_>>();
        let linked = [0, 1].map(|side| both_ways.iter().map(|pair| pair[side]).collect::<FxHashSet<_>>());
        let is_open = |pair: Pair| {
            let is_taken = linkage.one_to_one && (0..2).any(|side| linked[side].contains(&pair[side]));
            !is_taken && !both_ways.contains(&pair)
        };
        let is_doubtful = |own: &Scored| match linkage.one_to_one {
            true => around(own.pair)
                .iter()
                .any(|row| row.iter().map(|scored| scored.score).sum::<f64>() >= DOUBTFUL),
            false => own.score >= DOUBTFUL,
        };
        let review = likely.iter().filter(|own| is_open(own.pair) && is_doubtful(own));
        Self { links, review: listed(review.map(normal).collect(), tables) }
    }
}

fn listed(pairs: BTreeMap<Pair, f64>, tables: &Tables) -> Vec<Scored> {
    let distinct = pairs.into_iter().filter(|(pair, _)| !tables.names(*pair).iter().all_equal());
    distinct.map(|(pair, score)| Scored { pair, score }).collect()
}

/// Drops the weakest link of each chain that would join a rejected pair by a detour.
fn keep_rejected_apart(links: &mut Vec<Scored>, decisions: &Decisions, tables: &Tables) {
    let rejected = decisions
        .rejected()
        .map(|pair| tables.names(pair))
        .flat_map(|[a, b]| [(a, b), (b, a)])
        .into_group_map();
    if rejected.is_empty() {
        return;
    }
    // Each entity's group, and each group's members, by the name of one of them.
    let (mut groups, mut members) = (FxHashMap::default(), FxHashMap::default());
    let mut dropped = FxHashSet::default();
    for link in links.iter().sorted_by(|a, b| b.score.total_cmp(&a.score)) {
        let mut ends = tables.names(link.pair).map(|name| {
            *groups.entry(name).or_insert_with(|| {
                members.insert(name, vec![name]);
                name
            })
        });
        ends.sort_by_key(|group| members[group].len());
        let [small, large] = ends;
        let mut foes = members[small].iter().filter_map(|name| rejected.get(name)).flatten();
        if link.score < CONFIRMED && foes.any(|foe| groups.get(foe) == Some(&large)) {
            dropped.insert(link.pair);
        } else if small != large {
            let moved = members.remove(small).unwrap_or_default();
            groups.extend(moved.iter().map(|name| (*name, large)));
            members.entry(large).or_default().extend(moved);
        }
    }
    links.retain(|link| !dropped.contains(&link.pair));
}
