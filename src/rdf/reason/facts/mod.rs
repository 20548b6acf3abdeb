//! The closure: what is held in memory, laid over the store's default graph.

mod index;
mod names;
mod stored;

use std::hash::BuildHasher;

use hashbrown::HashTable;
use oxigraph::model::NamedNodeRef;
use oxigraph::store::Store;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::Result;
use super::terms::{ANY, Fact, Pattern, Terms};
pub use index::Cursor;
use index::Index;
use names::Names;
pub use names::is_equality;
use stored::{Appetite, Stored};

/// A net change to the default graph.
#[derive(Debug, Default)]
pub struct Changes {
    /// Facts to insert.
    pub added: Vec<Fact>,
    /// Facts to delete.
    pub removed: Vec<Fact>,
}

/// Fewer searches of the store are not worth a thread.
const LOOKUPS_PER_THREAD: usize = 500;

type RowId = u32;

/// What is known of one fact. A row is never dropped, so that it goes on overriding the store.
struct Row {
    fact: Fact,
    present: bool,
    /// Known to be asserted. When false, the named graphs may still know better.
    asserted: bool,
    /// In the default graph once the changes handed out so far are written.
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
    names: Names,
    /// Rows that came or went since changes were last handed out.
    touched: Vec<RowId>,
}

impl Facts {
    pub fn new(store: Store, provenance: NamedNodeRef<'_>) -> Result<Self> {
        let terms = Terms::new();
        let stored = Stored::new(store, provenance)?;
        Ok(Self {
            names: Names::new(stored.has_equalities(&terms)?),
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
            if !self.read_more(fact, Appetite::Some)? {
                return Ok(false);
            }
        }
    }

    /// Makes a fact present, and says whether it was absent.
    pub fn insert(&mut self, fact: Fact) -> Result<bool> {
        if self.contains(fact)? {
            return Ok(false);
        }
        let id = self.find(fact).unwrap_or_else(|| self.push(fact, false));
        self.set_present(id, true);
        Ok(true)
    }

    /// Makes absent a fact that was seen to be present.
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
            if !self.read_more(cursor.pattern, Appetite::Some)? {
                return Ok(None);
            }
        }
    }

    pub fn matching(&mut self, pattern: Pattern) -> Result<Vec<Fact>> {
        if !pattern.contains(&ANY) {
            return Ok(Vec::from_iter(self.contains(pattern)?.then_some(pattern)));
        }
        self.read_more(pattern, Appetite::All)?;
        let mut cursor = Cursor::new(pattern);
        Ok(std::iter::from_fn(|| self.index.next(&mut cursor, &self.rows)).collect())
    }

    /// Roughly how many facts match; exact enough to tell few from many.
    pub fn estimate(&mut self, pattern: Pattern) -> Result<usize> {
        self.next(&mut Cursor::new(pattern))?;
        Ok(self.index.len(pattern, &self.rows))
    }

    pub fn is_asserted(&mut self, fact: Fact) -> Result<bool> {
        if self.row(fact).is_some_and(|row| row.asserted) {
            return Ok(true);
        }
        let asserted = !self.stored.began_empty() && self.stored.is_stated(fact, &self.terms)?;
        self.set_asserted(fact, asserted);
        Ok(asserted)
    }

    /// Asks the named graphs about these facts, whatever was known before, and gives the present ones that they lack.
    pub fn no_longer_asserted(&mut self, facts: &[Fact]) -> Result<Vec<Fact>> {
        let stated = facts
            .par_iter()
            .with_min_len(LOOKUPS_PER_THREAD)
            .map(|&fact| self.stored.is_stated(fact, &self.terms));
        let mut gone = Vec::new();
        for (&fact, is_stated) in facts.iter().zip(stated.collect::<Result<Vec<_>>>()?) {
            if self.contains(fact)? {
                self.set_asserted(fact, is_stated);
                gone.extend((!is_stated).then_some(fact));
            }
        }
        Ok(gone)
    }

    pub fn set_asserted(&mut self, fact: Fact, asserted: bool) {
        if let Some(id) = self.find(fact) {
            self.rows[id as usize].asserted = asserted;
        }
    }

    /// Whether the fact only abridges a path of other facts of a transitive property.
    ///
    /// Paths are extended by single steps alone, which finds each pair once and not once for
    /// every place at which its path can be cut.
    pub fn is_shortcut(&self, fact: Fact) -> bool {
        self.row(fact).is_some_and(|row| row.shortcut)
    }

    pub fn set_shortcut(&mut self, fact: Fact, shortcut: bool) {
        if let Some(id) = self.find(fact) {
            self.rows[id as usize].shortcut = shortcut;
        }
    }

    /// Whether a fact that was seen to be present came in this session.
    pub fn is_new(&self, fact: Fact) -> bool {
        self.row(fact).is_some_and(|row| !row.original)
    }

    pub fn take_changes(&mut self) -> Changes {
        let mut changes = Changes::default();
        for id in std::mem::take(&mut self.touched) {
            let row = &mut self.rows[id as usize];
            if row.present != row.published && row.fact[1].is_iri() {
                row.published = row.present;
                if row.present {
                    changes.added.push(row.fact);
                } else {
                    changes.removed.push(row.fact);
                }
            }
        }
        changes
    }

    /// Brings more matches into memory, or says that the store has no more.
    fn read_more(&mut self, pattern: Pattern, appetite: Appetite) -> Result<bool> {
        let Some(facts) = self.stored.read_more(pattern, appetite, &mut self.terms)? else {
            return Ok(false);
        };
        for fact in facts {
            if self.find(fact).is_none() {
                self.push(fact, true);
            }
        }
        Ok(true)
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
            asserted: false,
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
