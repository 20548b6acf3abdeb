//! The closure, as an in-memory overlay on the store's default graph.
//!
//! `stored` reads facts from the store on demand, `index` finds the facts in memory by pattern, and
//! `equality` tracks `owl:sameAs`. Changes stay in memory until the caller takes them.

mod equality;
mod index;
mod stored;

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::Result;
use super::terms::{ANY, Fact, Pattern, Terms};
use equality::EquivalenceClasses;
pub use equality::is_equality;
pub use index::Cursor;
use index::Index;
use stored::{ReadSize, Stored};

/// A net change to the default graph.
#[derive(Debug, Default)]
pub struct Changes {
    /// Facts to insert.
    pub added: Vec<Fact>,
    /// Facts to delete.
    pub removed: Vec<Fact>,
}

type RowId = u32;

/// The state of one fact. A row is never dropped, because it must keep overriding the store.
struct Row {
    fact: Fact,
    present: bool,
    /// Whether a page or file states it, once that is known.
    asserted: Option<bool>,
    /// In the default graph once the changes taken so far are written.
    published: bool,
    /// In the default graph when the session began.
    original: bool,
    /// Derived by transitivity alone; see [`Facts::is_shortcut`].
    shortcut: bool,
}

/// Every asserted and inferred fact, read from the store as it is asked for.
pub struct Facts {
    pub terms: Terms,
    rows: Vec<Row>,
    row_of: HashTable<RowId>,
    index: Index,
    stored: Stored,
    names: EquivalenceClasses,
    /// Rows that were added or removed since the last `take_changes`.
    touched: Vec<RowId>,
}

impl Facts {
    pub fn new(index: &crate::rdf::index::Index) -> Result<Self> {
        let (terms, stored) = (Terms::new(index)?, Stored::new(index.clone())?);
        Ok(Self {
            names: EquivalenceClasses::new(stored.has_equalities()?),
            terms,
            rows: Vec::new(),
            row_of: HashTable::new(),
            index: Index::default(),
            stored,
            touched: Vec::new(),
        })
    }

    pub fn contains(&mut self, fact: Fact) -> Result<bool> {
        loop {
            if let Some(row) = self.row(fact) {
                return Ok(row.present);
            }
            if !self.read_more(fact, ReadSize::Batch)? {
                return Ok(false);
            }
        }
    }

    /// Adds a fact, and returns whether it is new.
    pub fn insert(&mut self, fact: Fact) -> Result<bool> {
        if self.contains(fact)? {
            return Ok(false);
        }
        let id = self.find(fact).unwrap_or_else(|| self.push(fact, false));
        self.set_present(id, true);
        Ok(true)
    }

    /// Removes a fact, which must have been read into memory.
    pub fn remove(&mut self, fact: Fact) {
        if let Some(id) = self.find(fact) {
            self.set_present(id, false);
        }
    }

    /// The next fact that matches the cursor's pattern. The store is read only as far as needed.
    pub fn next(&mut self, cursor: &mut Cursor) -> Result<Option<Fact>> {
        loop {
            if let Some(fact) = self.index.next(cursor, &self.rows) {
                return Ok(Some(fact));
            }
            if !self.read_more(cursor.pattern, ReadSize::Batch)? {
                return Ok(None);
            }
        }
    }

    pub fn matching(&mut self, pattern: Pattern) -> Result<Vec<Fact>> {
        if !pattern.contains(&ANY) {
            return Ok(Vec::from_iter(self.contains(pattern)?.then_some(pattern)));
        }
        self.read_more(pattern, ReadSize::All)?;
        let mut cursor = Cursor::new(pattern);
        Ok(std::iter::from_fn(|| self.index.next(&mut cursor, &self.rows)).collect())
    }

    /// Roughly how many facts match; exact enough to tell few from many.
    pub fn estimate(&mut self, pattern: Pattern) -> Result<usize> {
        self.next(&mut Cursor::new(pattern))?;
        Ok(self.index.len(pattern, &self.rows))
    }

    pub fn is_asserted(&mut self, fact: Fact) -> Result<bool> {
        let known = self.row(fact).and_then(|row| row.asserted);
        let asserted = known.map_or_else(|| self.stored.is_stated(fact), Ok)?;
        self.set_asserted(fact, asserted);
        Ok(asserted)
    }

    pub fn set_asserted(&mut self, fact: Fact, asserted: bool) {
        if let Some(id) = self.find(fact) {
            self.rows[id as usize].asserted = Some(asserted);
        }
    }

    /// Whether the fact was derived by transitivity alone, as a shortcut for a path of other facts.
    ///
    /// Paths are extended one edge at a time, so each pair is derived once, and not once for each way to
    /// split its path.
    pub fn is_shortcut(&self, fact: Fact) -> bool {
        self.row(fact).is_some_and(|row| row.shortcut)
    }

    pub fn set_shortcut(&mut self, fact: Fact, shortcut: bool) {
        if let Some(id) = self.find(fact) {
            self.rows[id as usize].shortcut = shortcut;
        }
    }

    /// Whether a present fact was added in this session.
    pub fn is_new(&self, fact: Fact) -> bool {
        self.row(fact).is_some_and(|row| !row.original)
    }

    pub fn take_changes(&mut self) -> Changes {
        let mut changes = Changes { added: Vec::with_capacity(self.touched.len()), removed: Vec::new() };
        for id in std::mem::take(&mut self.touched) {
            let row = &mut self.rows[id as usize];
            if row.present != row.published && row.fact[1].is_iri() {
                row.published = row.present;
                let list = if row.present { &mut changes.added } else { &mut changes.removed };
                list.push(row.fact);
            }
        }
        changes
    }

    /// The terms, the change since the session began, and how many of the added facts are asserted.
    pub fn finish(self) -> (Terms, Changes, usize) {
        let Self { terms, mut rows, row_of, index, .. } = self;
        drop((row_of, index));
        rows.retain(|row| row.present != row.original && row.fact[1].is_iri());
        let removed = rows.extract_if(.., |row| !row.present).map(|row| row.fact).collect();
        let asserted = rows.iter().filter(|row| row.asserted == Some(true)).count();
        (terms, Changes { added: rows.iter().map(|row| row.fact).collect(), removed }, asserted)
    }

    #[cfg(test)]
    pub fn in_memory(&self) -> usize {
        self.rows.len()
    }

    /// Reads more matches into memory. Returns false if the store has no more.
    fn read_more(&mut self, pattern: Pattern, size: ReadSize) -> Result<bool> {
        let Some(facts) = self.stored.read_more(pattern, size)? else {
            return Ok(false);
        };
        let known = self.rows.len();
        for fact in facts {
            if self.find(fact).is_none() {
                self.push(fact, true);
            }
        }
        Ok(self.rows.len() > known || pattern.contains(&ANY))
    }

    fn find(&self, fact: Fact) -> Option<RowId> {
        let is_it = |&id: &RowId| self.rows[id as usize].fact == fact;
        self.row_of.find(hash(fact), is_it).copied()
    }

    fn row(&self, fact: Fact) -> Option<&Row> {
        self.find(fact).map(|id| &self.rows[id as usize])
    }

    fn push(&mut self, fact: Fact, stored: bool) -> RowId {
        let id = RowId::try_from(self.rows.len()).expect("fewer than four billion facts in memory");
        self.rows.push(Row {
            fact,
            present: stored,
            asserted: None,
            published: stored,
            original: stored,
            shortcut: false,
        });
        self.row_of.insert_unique(hash(fact), id, |&id| hash(self.rows[id as usize].fact));
        self.index.add(fact, id);
        id
    }

    fn set_present(&mut self, id: RowId, present: bool) {
        let row = &mut self.rows[id as usize];
        row.present = present;
        row.shortcut = false;
        self.touched.push(id);
    }
}

fn hash([subject, predicate, object]: Fact) -> u64 {
    FxBuildHasher.hash_one((subject, predicate, object))
}
