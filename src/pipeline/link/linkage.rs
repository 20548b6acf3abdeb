//! A checked linkage file: which entities to compare, and by what.

use std::path::{Path, PathBuf};

use super::{Kind, compile};
use crate::base::error::Result;
use crate::base::prefixes::Prefixes;
use crate::extract::mapping::{Step, compile_other, read_text};

pub struct Linkage {
    pub name: String,
    pub path: PathBuf,
    pub prefixes: Prefixes,
    /// The SPARQL patterns that bind `?entity` on the left and on the right.
    pub sides: [String; 2],
    pub comparisons: Vec<Comparison>,
    pub predicate: oxigraph::model::NamedNode,
    pub threshold: Option<f64>,
    pub one_to_one: bool,
    pub reference: Option<PathBuf>,
    pub decisions: Option<PathBuf>,
}

pub struct Comparison {
    /// A SPARQL property path for each side.
    pub paths: [String; 2],
    pub kind: Option<Kind>,
    pub steps: Vec<Step>,
    pub weight: f32,
    pub line: usize,
}

impl Linkage {
    /// Reads a linkage, in which `prefixes` need no declaration.
    pub fn load(path: &Path, prefixes: Prefixes) -> Result<Self> {
        let text = read_text(path, "linkage")?;
        Ok(compile_other(&text, path, prefixes, |compiler, root| compile::linkage(compiler, root, path))?)
    }

    /// Whether it looks for duplicates within one set.
    pub fn is_within_one_set(&self) -> bool {
        self.sides[0] == self.sides[1]
    }
}
