//! Hash indexes from patterns to rows. Each index is built when it is first needed.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Row, RowId};
use crate::rdf::reason::terms::{ANY, Fact, Pattern, TermId};

const SUBJECT: usize = 0;
const OBJECT: usize = 2;

/// A position among the matches of a pattern. It stays valid while rows are added.
pub struct Cursor {
    pub(super) pattern: Pattern,
    list: Option<usize>,
    position: usize,
    /// Whether to skip the facts that were derived by transitivity alone.
    pub skip_shortcuts: bool,
}

impl Cursor {
    pub fn new(pattern: Pattern) -> Self {
        Self { pattern, list: None, position: 0, skip_shortcuts: false }
    }
}

/// An append-only list of rows for each indexed pattern.
#[derive(Default)]
pub struct Index {
    lists: Vec<SmallVec<[RowId; 4]>>,
    list_of: FxHashMap<Pattern, u32>,
    /// For each predicate, which of subject and object are indexed. [`ANY`] stands for all predicates.
    ends: FxHashMap<TermId, SmallVec<[usize; 2]>>,
}

impl Index {
    pub(super) fn add(&mut self, fact: Fact, id: RowId) {
        self.append([ANY, fact[1], ANY], id);
        for predicate in [fact[1], ANY] {
            for end in self.ends.get(&predicate).cloned().into_iter().flatten() {
                self.append(key(predicate, end, fact), id);
            }
        }
    }

    pub(super) fn next(&mut self, cursor: &mut Cursor, rows: &[Row]) -> Option<Fact> {
        let pattern = cursor.pattern;
        if cursor.list.is_none() && pattern != [ANY; 3] {
            cursor.list = Some(self.list(pattern, rows)?);
        }
        loop {
            let row = match cursor.list {
                Some(list) => &rows[*self.lists[list].get(cursor.position)? as usize],
                None => rows.get(cursor.position)?,
            };
            cursor.position += 1;
            let skipped = cursor.skip_shortcuts && row.shortcut;
            // A pattern with both a subject and an object is looked up by its subject alone.
            if row.present && !skipped && [ANY, row.fact[OBJECT]].contains(&pattern[OBJECT]) {
                return Some(row.fact);
            }
        }
    }

    pub(super) fn len(&mut self, pattern: Pattern, rows: &[Row]) -> usize {
        if pattern == [ANY; 3] {
            return rows.len();
        }
        self.list(pattern, rows).map_or(0, |list| self.lists[list].len())
    }

    fn list(&mut self, pattern: Pattern, rows: &[Row]) -> Option<usize> {
        let predicate = pattern[1];
        let key = match [SUBJECT, OBJECT].into_iter().find(|&end| pattern[end] != ANY) {
            Some(end) => {
                self.build(predicate, end, rows);
                key(predicate, end, pattern)
            }
            None => pattern,
        };
        self.list_of.get(&key).map(|&list| list as usize)
    }

    fn build(&mut self, predicate: TermId, end: usize, rows: &[Row]) {
        let ends = self.ends.entry(predicate).or_default();
        if ends.contains(&end) {
            return;
        }
        ends.push(end);
        let ids: Vec<RowId> = match self.list_of.get(&[ANY, predicate, ANY]) {
            Some(&list) => self.lists[list as usize].to_vec(),
            None if predicate == ANY => (0..rows.len() as RowId).collect(),
            None => Vec::new(),
        };
        for id in ids {
            self.append(key(predicate, end, rows[id as usize].fact), id);
        }
    }

    fn append(&mut self, key: Pattern, id: RowId) {
        let list = *self.list_of.entry(key).or_insert_with(|| {
            self.lists.push(SmallVec::new());
            self.lists.len() as u32 - 1
        });
        self.lists[list as usize].push(id);
    }
}

fn key(predicate: TermId, end: usize, fact: Fact) -> Pattern {
    let mut key = [ANY, predicate, ANY];
    key[end] = fact[end];
    key
}
