//! What a person knows already: confirmed and rejected pairs, and the reference to measure against.

use std::collections::BTreeSet;
use std::path::Path;

use oxigraph::model::NamedOrBlankNode;
use rustc_hash::{FxHashMap, FxHashSet};

use super::matcher::Pair;
use super::tables::Tables;
use crate::base::bytes;
use crate::base::error::{At, Error, Result};
use crate::base::project::Project;
use crate::extract::mapping::Names;
use crate::extract::wrapper::rows::Rows;
use crate::pipeline::link::Linkage;
use crate::rdf::ontology::RdfFile;

#[derive(Default)]
pub struct Decisions {
    pub confirmed: BTreeSet<Pair>,
    /// Whether each decided pair, and its mirror image, is the same thing.
    verdicts: FxHashMap<Pair, bool>,
    /// On each side, the rows that may have no further partner.
    taken: [FxHashSet<usize>; 2],
}

impl Decisions {
    pub fn read(linkage: &Linkage, tables: &Tables, notes: &mut Vec<String>) -> Result<Self> {
        let mut decisions = Self::default();
        let Some(path) = &linkage.decisions else { return Ok(decisions) };
        let mut strangers = 0;
        for Row { names: [left, right], decision, line } in rows(path, linkage)? {
            let mistake = |message: &str| Error::Usage(format!("{}:{line}: {message}", path.display()));
            let decision = decision.ok_or_else(|| mistake("the file needs a column `decision`"))?;
            let is_same = match &*decision.to_lowercase() {
                "" => continue,
                "same" | "yes" | "true" | "confirmed" => true,
                "different" | "no" | "false" | "rejected" => false,
                _ => return Err(mistake(&format!("a decision is `same` or `different`, not `{decision}`"))),
            };
            let Some(pair) = tables.pair(&left, &right) else {
                strangers += 1;
                continue;
            };
            for pair in [pair, tables.mirrored(pair)] {
                if decisions.verdicts.insert(pair, is_same) == Some(!is_same) {
                    return Err(mistake("this pair is both confirmed and rejected"));
                }
                if is_same && linkage.one_to_one {
                    decisions.taken.iter_mut().zip(pair).for_each(|(taken, row)| _ = taken.insert(row));
                }
            }
            decisions.confirmed.extend(is_same.then(|| tables.normal(pair)));
        }
        note_strangers(path, strangers, notes);
        Ok(decisions)
    }

    /// Whether nothing that was decided rules the pair out.
    pub fn allow(&self, pair: Pair) -> bool {
        let is_free = || !self.taken[0].contains(&pair[0]) && !self.taken[1].contains(&pair[1]);
        self.verdicts.get(&pair).copied().unwrap_or_else(is_free)
    }

    pub fn rejected(&self) -> impl Iterator<Item = Pair> {
        self.verdicts.iter().filter(|(_, is_same)| !**is_same).map(|(pair, _)| *pair)
    }
}

/// The right links among the entities of the two sets, if the linkage names them.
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
        named.extend(rows(path, linkage)?.into_iter().map(|row| row.names));
    }
    let pairs: Vec<Pair> = named.iter().filter_map(|[left, right]| tables.pair(left, right)).collect();
    note_strangers(path, named.len() - pairs.len(), notes);
    Ok(Some(pairs.into_iter().map(|pair| tables.normal(pair)).collect()))
}

fn note_strangers(path: &Path, count: usize, notes: &mut Vec<String>) {
    if count > 0 {
        notes.push(format!(
            "{}: pairs passed over, because an entity is not in its set: {count}",
            path.display()
        ));
    }
}

struct Row {
    names: [NamedOrBlankNode; 2],
    decision: Option<String>,
    line: u64,
}

fn rows(path: &Path, linkage: &Linkage) -> Result<Vec<Row>> {
    let content = std::fs::read(path).at(path)?;
    let text = bytes::decode(&content);
    let mistake = |message: String| Error::Usage(format!("{}: {message}", path.display()));
    let columns = ["left", "right", "decision"].map(|name| Names::new(&[name.to_owned()]));
    let [left, right, decision] = &columns;
    let table = Rows::new(text.as_bytes(), &columns).ok();
    let mut table = table
        .filter(|table| {
            [left, right].iter().all(|name| table.headers().iter().any(|header| name.matches(header)))
        })
        .ok_or_else(|| {
            mistake("the header must name the columns `left` and `right`, once each".to_owned())
        })?;
    let mut rows = Vec::new();
    while let Some(row) = table.next_row() {
        let row = row.map_err(mistake)?;
        let (line, cell) = (row.line(), |column| row.get(column).map(str::trim));
        let name = |column| {
            let written = cell(column).unwrap_or_default();
            let name = linkage.prefixes.resource(written);
            name.ok_or_else(|| mistake(format!("`{written}` on line {line} is no IRI or prefixed name")))
        };
        rows.push(Row {
            names: [name(left)?, name(right)?],
            decision: cell(decision).map(str::to_owned),
            line,
        });
    }
    Ok(rows)
}
