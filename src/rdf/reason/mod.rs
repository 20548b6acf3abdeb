//! Incremental materialisation under OWL 2 RL and users' rules, with consistency checks and proofs.
//!
//! The axioms (`owl`, `lists`, `compile`) and users' rules (`rules`) are compiled into Datalog rules, which
//! `join` matches against `facts`. `derive` adds facts by semi-naive evaluation, and `retract` removes them
//! with DRed (delete and rederive). `proof` explains a fact by backward chaining.
//!
//! The *closure* is the set of all asserted and inferred facts. A *check* is a rule without a head, and
//! each of its matches is a contradiction. A *session* is the lifetime of one [`Reasoner`].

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
mod retract;
mod rule;
mod rules;
mod termination;
mod terms;
#[cfg(test)]
mod tests;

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

/// Keeps a store's default graph closed under the rules while facts are asserted and retracted.
///
/// It never writes to the store, and reads only the parts that a change affects. The caller writes the
/// result of [`Reasoner::take_changes`] at any later time.
pub struct Reasoner {
    facts: Facts,
    compiler: Compiler,
    program: Arc<Program>,
    /// Whether the axioms may have changed since `program` was compiled.
    stale: bool,
    /// New facts that the rules have not been applied to yet.
    agenda: VecDeque<Fact>,
    /// Facts that have matched a check. They may have been removed since.
    violating: FxHashSet<Fact>,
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
            violating: FxHashSet::default(),
        };
        reasoner.rederive_generalized_triples()?;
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
        // Compile the axioms first, so that each other fact is processed while it is still in the cache.
        let (axioms, others): (Vec<_>, Vec<_>) =
            facts.iter().partition(|&&fact| self.compiler.reads(fact) || [FIRST, REST].contains(&fact[1]));
        for fact in axioms {
            self.insert_asserted(fact)?;
        }
        self.run_to_fixpoint()?;
        for fact in others {
            self.insert_asserted(fact)?;
            self.process_agenda()?;
        }
        self.run_to_fixpoint()
    }

    /// Retracts facts that left a named graph, and removes what no longer follows.
    ///
    /// The named graphs must be up to date: a fact that one of them still states is kept.
    pub fn retract(&mut self, facts: &[Fact]) -> Result<()> {
        let gone = self.facts.no_longer_asserted(facts)?;
        self.delete_and_rederive(gone, FxHashSet::default())?;
        self.run_to_fixpoint()
    }

    /// Replaces the users' rules. The named graphs must be up to date.
    pub fn set_rules(&mut self, rules: &[Rules]) -> Result<()> {
        self.compiler.set_user_rules(rules, &mut self.facts.terms);
        self.stale = true;
        self.run_to_fixpoint()
    }

    /// The net change to the default graph since the last call, asserted facts included.
    pub fn take_changes(&mut self) -> Changes {
        self.facts.take_changes()
    }
}
