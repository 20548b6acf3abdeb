//! The dictionary between terms and ids: that of an index, and one that adds new terms to it.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use oxigraph::model::vocab::xsd;
use oxigraph::model::{LiteralRef, NamedNodeRef, NamedOrBlankNodeRef, Term, TermRef, Triple, TripleRef};

use super::entry::{self, Decoded};
use super::id::fixed::VOCABULARY;
use super::id::{ANY, Fact, TermId, TermKind};
use super::{Index, Result};
use crate::base::value;
use rustc_hash::FxBuildHasher;

/// Reads terms and their ids.
pub trait Dictionary {
    /// The entry at a position, as [`entry`] describes it.
    fn entry(&self, position: usize) -> Result<&str>;

    /// The ids among which are those of all terms with this hash.
    fn candidates(&self, hash: u32) -> impl Iterator<Item = Result<TermId>>;

    #[inline]
    fn get(&self, id: TermId) -> Result<Decoded<'_>> {
        Ok(match id.position() {
            Some(position) => Decoded::Stored(entry::decode(self.entry(position)?)),
            None => {
                let (text, datatype) = id.inline_text();
                Decoded::Inline(text, datatype)
            }
        })
    }

    /// The fact as a triple, if RDF allows it.
    fn triple(&self, [subject, predicate, object]: Fact) -> Result<Option<Triple>> {
        let term = |id| self.get(id).map(Decoded::into_owned);
        Ok(Triple::from_terms(term(subject)?, term(predicate)?, term(object)?).ok())
    }

    /// The id of a term, if it has one.
    fn find(&self, term: TermRef<'_>) -> Result<Option<TermId>> {
        let mut buffer = String::new();
        match entry::encode(term, &mut buffer) {
            None => self.find_entry(&buffer, entry::hash(&buffer)),
            inline => Ok(inline),
        }
    }

    #[inline]
    fn find_entry(&self, entry: &str, hash: u32) -> Result<Option<TermId>> {
        for id in self.candidates(hash) {
            let id = id?;
            if let Some(position) = id.position().filter(|_| id.kind() == entry::kind(entry))
                && self.entry(position)? == entry
            {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// The other literals that have the same value as this one, such as `7.0` for `7`.
    fn equal_values(&self, id: TermId) -> Result<Vec<TermId>> {
        let (term, mut found) = (self.get(id)?, Vec::new());
        let Some(literal) =
            term.literal().filter(|it| id.kind() != TermKind::String && it.language().is_none())
        else {
            return Ok(found);
        };
        if [xsd::INTEGER, xsd::DECIMAL].contains(&literal.datatype()) {
            let inline = |datatype| TermId::inline(LiteralRef::new_typed_literal(literal.value(), datatype));
            found.extend([xsd::INTEGER, xsd::DECIMAL].into_iter().filter_map(inline));
        }
        for other in self.candidates(entry::value_hash(literal)) {
            let other = other?;
            if other.kind() >= TermKind::Literal
                && self.get(other)?.literal().is_some_and(|other| value::same_value(literal, other))
            {
                found.push(other);
            }
        }
        found.retain(|&other| other != id);
        Ok(found)
    }
}

impl Dictionary for Index {
    #[inline]
    fn entry(&self, position: usize) -> Result<&str> {
        let segment = self.segments.iter().find(|segment| position < segment.terms().end);
        segment.expect("an id of this dictionary").entry(position)
    }

    fn candidates(&self, hash: u32) -> impl Iterator<Item = Result<TermId>> {
        self.segments.iter().flat_map(move |segment| segment.candidates(hash))
    }
}

/// An index's terms, and new ones in memory. A transaction stores its new terms, and a query drops them.
pub struct Terms {
    base: Index,
    /// The position of the first new term.
    first: usize,
    entries: String,
    /// Where each new entry starts, and where the last one ends.
    offsets: Vec<usize>,
    /// The id and hash of each new term.
    table: HashTable<(TermId, u32)>,
    buffer: String,
    /// The last subject, and recent predicates by their hash. Most triples repeat both.
    recent: Vec<(String, TermId)>,
}

const RECENT: usize = 128;

impl Terms {
    pub fn new(base: Index) -> Self {
        let (first, offsets, table) = (base.term_count(), vec![0], HashTable::new());
        let (entries, buffer, recent) = Default::default();
        let mut terms = Self { base, first, entries, offsets, table, buffer, recent };
        for parts in VOCABULARY.iter().filter(|_| first == 0) {
            terms.intern(NamedNodeRef::new_unchecked(&parts.concat()).into()).expect("nothing to read");
        }
        terms
    }

    pub fn len(&self) -> usize {
        self.first + self.offsets.len() - 1
    }

    /// The memory that the new terms take.
    pub fn bytes(&self) -> usize {
        self.entries.len() + 24 * self.offsets.len()
    }

    /// The id of a term, which is added if it is new. A literal must be in its canonical form.
    pub fn intern(&mut self, term: TermRef<'_>) -> Result<TermId> {
        if let Some(inline) = entry::encode(term, &mut self.buffer) {
            return Ok(inline);
        }
        let hash = entry::hash(&self.buffer);
        if let Some(known) = self.find_entry(&self.buffer, hash)? {
            return Ok(known);
        }
        let id = TermId::new(entry::kind(&self.buffer), self.len());
        self.entries.push_str(&self.buffer);
        self.offsets.push(self.entries.len());
        self.table.insert_unique(widen(hash), (id, hash), |&(_, hash)| widen(hash));
        Ok(id)
    }

    pub fn intern_triple(&mut self, triple: TripleRef<'_>) -> Result<Fact> {
        let subject = match triple.subject {
            NamedOrBlankNodeRef::NamedNode(node) => self.intern_recent(0, node)?,
            blank => self.intern(blank.into())?,
        };
        let slot = 1 + FxBuildHasher.hash_one(triple.predicate.as_str()) as usize % (RECENT - 1);
        Ok([subject, self.intern_recent(slot, triple.predicate)?, self.intern(triple.object)?])
    }

    fn intern_recent(&mut self, slot: usize, node: NamedNodeRef<'_>) -> Result<TermId> {
        self.recent.resize(RECENT, (String::new(), ANY));
        if self.recent[slot].1 == ANY || self.recent[slot].0 != node.as_str() {
            self.recent[slot].1 = self.intern(node.into())?;
            node.as_str().clone_into(&mut self.recent[slot].0);
        }
        Ok(self.recent[slot].1)
    }

    /// The id of a term in any form, as queries and the default graph know it: `"01"^^xsd:int` is `1`.
    pub fn intern_value(&mut self, term: Term) -> Result<TermId> {
        match term {
            Term::Literal(literal) => match TermId::inline(literal.as_ref()) {
                Some(inline) => Ok(inline),
                None => self.intern(value::canonical(literal).as_ref().into()),
            },
            resource => self.intern(resource.as_ref()),
        }
    }

    /// The fact with its object in the base type, if it has a derived one.
    pub fn in_base_type(&mut self, [subject, predicate, object]: Fact) -> Result<Fact> {
        let term = object.is_subtyped().then(|| self.get(object)).transpose()?.map(Decoded::into_owned);
        Ok([subject, predicate, term.map_or(Ok(object), |term| self.intern_value(term))?])
    }
}

impl Dictionary for Terms {
    #[inline]
    fn entry(&self, position: usize) -> Result<&str> {
        match position.checked_sub(self.first) {
            Some(own) => Ok(&self.entries[self.offsets[own]..self.offsets[own + 1]]),
            None => self.base.entry(position),
        }
    }

    #[inline]
    fn candidates(&self, hash: u32) -> impl Iterator<Item = Result<TermId>> {
        let own = self.table.iter_hash(widen(hash)).filter(move |entry| entry.1 == hash);
        own.map(|entry| Ok(entry.0)).chain(self.base.candidates(hash))
    }
}

/// The hash table uses both the high and the low bits.
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
