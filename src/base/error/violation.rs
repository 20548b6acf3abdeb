//! A contradiction, with the facts and sources that take part in it.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Facts that cannot all be true.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Violation {
    /// The kind of contradiction.
    pub cause: String,
    /// The facts, and the axiom that they violate.
    pub claims: Vec<Claim>,
}

/// One fact that takes part in a violation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// The fact, with prefixed names.
    pub fact: String,
    /// Whether it is only inferred.
    pub is_inferred: bool,
    /// The graphs that state it, or else those that it follows from.
    pub sources: Vec<String>,
    /// The stated facts that it follows from, if it is inferred.
    #[serde(default)]
    pub premises: Vec<String>,
}

impl Claim {
    /// A fact that is stated, or else inferred from these premises.
    pub(crate) fn new(fact: String, premises: Option<impl Iterator<Item = String>>) -> Self {
        let (is_inferred, premises) = (premises.is_some(), premises.into_iter().flatten().sorted().collect());
        Self { fact, is_inferred, sources: Vec::new(), premises }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SOURCES_SHOWN: usize = 4;
        const PREMISES_SHOWN: usize = 6;
        write!(out, "{}", self.cause)?;
        for Claim { fact, is_inferred, sources, premises } in &self.claims {
            let how = if *is_inferred { "follows from" } else { "is stated by" };
            write!(out, "\n    {fact}")?;
            if !sources.is_empty() {
                write!(out, "\n      {how} {}", sources.iter().take(SOURCES_SHOWN).format(", "))?;
            }
            if sources.len() > SOURCES_SHOWN {
                write!(out, " and {} more", sources.len() - SOURCES_SHOWN)?;
            }
            premises
                .iter()
                .take(PREMISES_SHOWN)
                .try_for_each(|premise| write!(out, "\n        {premise}"))?;
        }
        Ok(())
    }
}

/// The first violations, each on lines of its own.
pub fn list(violations: &[Violation]) -> impl fmt::Display {
    const SHOWN: usize = 10;
    fmt::from_fn(move |out| {
        violations.iter().take(SHOWN).try_for_each(|violation| write!(out, "\n  {violation}"))?;
        if violations.len() > SHOWN {
            write!(out, "\n  and {} more", violations.len() - SHOWN)
        } else {
            Ok(())
        }
    })
}
