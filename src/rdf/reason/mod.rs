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

use oxigraph::model::{Triple, TripleRef};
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
use crate::rdf::index::{Index, Terms};

/// The result of reasoning.
pub type Result<T> = std::result::Result<T, Error>;

/// Keeps an index's default graph closed under the rules while facts are asserted and retracted.
///
/// It never writes to the index, and reads only the parts that a change affects. The caller writes the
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
    /// Starts from an index whose default graph is closed under its axioms and `rules`, and whose
    /// named graphs say what is asserted.
    pub fn new(index: &Index, rules: &[Rules]) -> Result<Self> {
        let mut facts = Facts::new(index)?;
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
    pub fn intern(&mut self, triple: TripleRef<'_>) -> Fact {
        self.facts.terms.intern_triple(triple)
    }

    /// The triple that a fact from this reasoner stands for.
    pub fn triple(&self, fact: Fact) -> Triple {
        self.facts.terms.triple(fact).expect("the reasoner hands out only facts that are RDF triples")
    }

    /// The index's terms, and those that were added since.
    pub fn terms(&mut self) -> &mut Terms {
        &mut self.facts.terms.0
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

    /// Retracts facts that no page or file states any more, and removes what no longer follows.
    pub fn retract(&mut self, facts: &[Fact]) -> Result<()> {
        let mut gone = Vec::new();
        for &fact in facts {
            gone.extend(self.facts.contains(fact)?.then_some(fact));
            self.facts.set_asserted(fact, false);
        }
        self.delete_and_rederive(gone, FxHashSet::default())?;
        self.run_to_fixpoint()
    }

    /// Replaces the users' rules.
    pub fn set_rules(&mut self, rules: &[Rules]) -> Result<()> {
        self.compiler.set_user_rules(rules, &mut self.facts.terms);
        self.stale = true;
        self.run_to_fixpoint()
    }

    /// The net change to the default graph since the last call, asserted facts included.
    pub fn take_changes(&mut self) -> Changes {
        self.facts.take_changes()
    }

    /// The terms, the net change since the start, and how many of its added facts are asserted.
    pub fn finish(self) -> (Terms, Changes, usize) {
        let (terms, changes, asserted) = self.facts.finish();
        (terms.0, changes, asserted)
    }

    /// Whether a fact of the default graph was not there at the start.
    pub fn is_new(&self, fact: Fact) -> bool {
        self.facts.is_new(fact)
    }
}
