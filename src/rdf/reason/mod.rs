//! What follows from the facts under OWL 2 RL and users' rules, and what contradicts.
//!
//! The axioms are compiled into small rules (`owl`, `compile`, `lists`), which one engine
//! (`join`) runs forwards to add facts (`derive`) and both ways to remove them (`withdraw`).

mod compile;
mod condition;
mod contradiction;
mod derive;
mod expectation;
mod facts;
mod join;
mod lists;
mod owl;
mod profile;
mod program;
mod proof;
mod rule;
mod rules;
mod termination;
mod terms;
#[cfg(test)]
mod tests;
mod withdraw;

use std::collections::VecDeque;
use std::sync::Arc;

use oxigraph::model::{NamedNodeRef, Triple, TripleRef};
use oxigraph::store::Store;
use rustc_hash::FxHashSet;

use compile::Compiler;
pub use contradiction::Contradiction;
pub use facts::Changes;
use facts::Facts;
pub use profile::outside_profile;
use program::Program;
pub use proof::Proof;
pub use rules::Rules;
pub use terms::Fact;
use terms::{FIRST, REST};

pub use crate::base::error::ReasonError as Error;

/// The result of reasoning.
pub type Result<T> = std::result::Result<T, Error>;

/// Keeps the default graph of a store closed under the rules as assertions come and go.
///
/// It only reads the store, and only the parts that a change touches. The caller writes what
/// [`Reasoner::take_changes`] hands out, at any later time.
pub struct Reasoner {
    facts: Facts,
    compiler: Compiler,
    program: Arc<Program>,
    /// Whether `program` may be behind the axioms.
    stale: bool,
    /// Facts whose consequences are still to be drawn.
    agenda: VecDeque<Fact>,
    /// Facts that were seen to clash with others.
    suspects: FxHashSet<Fact>,
}

impl Reasoner {
    /// Starts from a store whose default graph is closed under its axioms and `rules`, and whose
    /// named graphs, other than `provenance`, say what is asserted.
    pub fn new(store: Store, provenance: NamedNodeRef<'_>, rules: &[Rules]) -> Result<Self> {
        let mut facts = Facts::new(store, provenance)?;
        let mut compiler = Compiler::new(&mut facts.terms);
        compiler.set_user_rules(rules, &mut facts.terms);
        let program = Arc::new(Program::new(compiler.compile(&mut facts)?));
        let mut reasoner = Self {
            facts,
            compiler,
            program,
            stale: false,
            agenda: VecDeque::new(),
            suspects: FxHashSet::default(),
        };
        reasoner.restore_unstorable()?;
        Ok(reasoner)
    }

    /// The fact that stands for a triple, whose literal must be canonical.
    pub fn intern(&mut self, triple: Triple) -> Fact {
        self.facts.terms.intern_triple(triple)
    }

    /// The triple that a fact from this reasoner stands for.
    pub fn triple(&self, fact: Fact) -> Triple {
        self.triple_ref(fact).into_owned()
    }

    /// Like [`Reasoner::triple`], without copying.
    pub fn triple_ref(&self, fact: Fact) -> TripleRef<'_> {
        self.facts.terms.triple(fact).expect("the reasoner hands out only facts that are RDF triples")
    }

    /// Adds asserted facts and all that follows from them.
    pub fn assert(&mut self, facts: &[Fact]) -> Result<()> {
        // With the axioms compiled first, each other fact is dealt with while it is in the cache.
        let (axioms, others): (Vec<_>, Vec<_>) =
            facts.iter().partition(|&&fact| self.compiler.reads(fact) || [FIRST, REST].contains(&fact[1]));
        for fact in axioms {
            self.insert_asserted(fact)?;
        }
        self.settle()?;
        for fact in others {
            self.insert_asserted(fact)?;
            self.drain()?;
        }
        self.settle()
    }

    /// Takes note that these facts left a named graph, and removes what no longer holds.
    ///
    /// The named graphs must be up to date: a fact that one of them still states stays.
    pub fn retract(&mut self, facts: &[Fact]) -> Result<()> {
        let gone = self.facts.no_longer_asserted(facts)?;
        self.withdraw(gone, FxHashSet::default())?;
        self.settle()
    }

    /// Replaces the users' rules. The named graphs must be up to date.
    pub fn set_rules(&mut self, rules: &[Rules]) -> Result<()> {
        self.compiler.set_user_rules(rules, &mut self.facts.terms);
        self.stale = true;
        self.settle()
    }

    /// The net change to the default graph since the last call, asserted facts included.
    pub fn take_changes(&mut self) -> Changes {
        self.facts.take_changes()
    }
}
