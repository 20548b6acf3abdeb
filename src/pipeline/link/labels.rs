//! Pairs that the user has labelled: decisions that linking obeys, and the reference that measures it.

use std::collections::BTreeSet;
use std::path::Path;

use oxigraph::model::NamedOrBlankNode;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linkage;
use super::matcher::Pair;
use super::tables::Tables;
use crate::base::bytes;
use crate::base::error::{At, Error, Result};
use crate::base::project::Project;
use crate::extract::mapping::{Names, Source};
use crate::extract::wrapper::rows::Rows;
use crate::rdf::ontology::RdfFile;

#[derive(Default)]
pub struct Decisions {
    pub confirmed: BTreeSet<Pair>,
    /// The decision for each pair, in both orders.
    is_match: FxHashMap<Pair, bool>,
    /// On each side, the rows that have a confirmed match and may have no other.
    taken: [FxHashSet<usize>; 2],
}

impl Decisions {
    pub fn read(linkage: &Linkage, tables: &Tables, notes: &mut Vec<String>) -> Result<Self> {
        let mut decisions = Self::default();
        let Some(path) = &linkage.decisions else { return Ok(decisions) };
        let mut skipped = 0;
        for Row { names: [left, right], decision, line } in read_rows(path, linkage)? {
            let mistake = |message: &str| Error::Usage(format!("{}:{line}: {message}", path.display()));
            let decision = decision.ok_or_else(|| mistake("the file needs a column `decision`"))?;
            let is_same = match &*decision.to_lowercase() {
                "" => continue,
                "same" | "yes" | "true" | "confirmed" => true,
                "different" | "no" | "false" | "rejected" => false,
                _ => return Err(mistake(&format!("a decision is `same` or `different`, not `{decision}`"))),
            };
            let Some(pair) = tables.pair(&left, &right) else {
                skipped += 1;
                continue;
            };
            for pair in [pair, tables.mirrored(pair)] {
                if decisions.is_match.insert(pair, is_same) == Some(!is_same) {
                    return Err(mistake("this pair is both confirmed and rejected"));
                }
                if is_same && linkage.one_to_one {
                    decisions.taken.iter_mut().zip(pair).for_each(|(taken, row)| _ = taken.insert(row));
                }
            }
            decisions.confirmed.extend(is_same.then(|| tables.canonical(pair)));
        }
        note_skipped(path, skipped, notes);
        Ok(decisions)
    }

    /// Whether the decisions allow the pair to be linked.
    pub fn allows(&self, pair: Pair) -> bool {
        let is_free = || !self.taken[0].contains(&pair[0]) && !self.taken[1].contains(&pair[1]);
        self.is_match.get(&pair).copied().unwrap_or_else(is_free)
    }

    pub fn rejected(&self) -> impl Iterator<Item = Pair> {
        self.is_match.iter().filter(|(_, is_same)| !**is_same).map(|(pair, _)| *pair)
    }
}

/// The correct links between the two sets, if the linkage has a `reference`.
pub fn reference(
    linkage: &Linkage,
    tables: &Tables,
    notes: &mut Vec<String>,
) -> Result<Option<BTreeSet<Pair>>> {
    let Some(path) = &linkage.reference else { return Ok(None) };
    let mut named = Vec::new();
    if RdfFile::has_known_extension(path) {
        RdfFile::open(path, &Project::around(path))?.read(|triple| {
            if let (true, Ok(object)) = (triple.predicate == linkage.predicate, triple.object.try_into()) {
                named.push([triple.subject, object]);
            }
        })?;
    } else {
        named.extend(read_rows(path, linkage)?.into_iter().map(|row| row.names));
    }
    let pairs: Vec<Pair> = named.iter().filter_map(|[left, right]| tables.pair(left, right)).collect();
    note_skipped(path, named.len() - pairs.len(), notes);
    Ok(Some(pairs.into_iter().map(|pair| tables.canonical(pair)).collect()))
}

fn note_skipped(path: &Path, count: usize, notes: &mut Vec<String>) {
    if count > 0 {
        let path = path.display();
        notes.push(format!("{path}: pairs skipped because an entity is not in `left` or `right`: {count}"));
    }
}

struct Row {
    names: [NamedOrBlankNode; 2],
    decision: Option<String>,
    line: u64,
}

fn read_rows(path: &Path, linkage: &Linkage) -> Result<Vec<Row>> {
    let content = std::fs::read(path).at(path)?;
    let text = bytes::decode(&content);
    let mistake = |message: String| Error::Usage(format!("{}: {message}", path.display()));
    let columns = ["left", "right", "decision"].map(|name| Names::new(&[name.to_owned()]));
    let [left, right, decision] = &columns;
    let has = |table: &Rows, name: &Names| table.headers().iter().any(|header| name.matches(header));
    let table = Rows::new(text.as_bytes(), &columns, &Source::default())
        .ok()
        .filter(|table| has(table, left) && has(table, right));
    let Some(mut table) = table else {
        return Err(mistake("the header must name the columns `left` and `right`, once each".to_owned()));
    };
    let mut rows = Vec::new();
    while let Some(row) = table.next_row() {
        let row = row.map_err(mistake)?;
        let (line, cell) = (row.line(), |column| row.get(column).map(|(cell, _)| cell.trim()));
        let name = |column| {
            let written = cell(column).unwrap_or_default();
            let name = linkage.prefixes.resource(written);
            name.ok_or_else(|| {
                mistake(format!("`{written}` on line {line} is not an IRI or a prefixed name"))
            })
        };
        let names = [name(left)?, name(right)?];
        rows.push(Row { names, decision: cell(decision).map(str::to_owned), line });
    }
    Ok(rows)
}
