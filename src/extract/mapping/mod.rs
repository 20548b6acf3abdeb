//! Compiles a YAML file into a checked [`Mapping`], so that every mistake is found before any fetch.
//!
//! `yaml` parses the text into a tree with positions. `compile` checks that tree against `keys` and the
//! ontology, and builds the types in `entity`, `value` and `source`. `needs` then works out which parts of
//! a page the HTML parser has to keep.

mod atom;
mod compile;
mod compute;
mod embedded;
mod entity;
pub mod keys;
pub mod names;
mod needs;
mod page_graph;
pub mod row;
mod schema;
mod source;
mod template;
mod value;
pub mod yaml;

use std::path::{Path, PathBuf};

#[cfg(feature = "fuzzing")]
pub use self::atom::split as split_atom;
pub use self::compile::{Compiler, TEXT_AS_LINK, compile_other, compile_tree, is_entity};
pub use self::compute::{Compute, Use};
pub use self::embedded::{Embedded, Syntax};
pub use self::entity::{Argument, Atom, Entity, EntityId, Field, FieldId, Incremental, Presence, Statement};
pub use self::names::Names;
pub use self::page_graph::PageGraph;
pub use self::schema::{json_schema, linkage_schema};
pub use self::source::{Follow, Format, Header, HeaderRow, Notify, Render, Source, Start, VARIABLE, range};
pub use self::template::{Part, Template};
pub use self::value::{Beside, Move, Origin, Pick, Step, Typing, Value, View};
use crate::base::error::{Error, Mistakes, Result};
use crate::base::prefixes::Prefixes;
use crate::base::project::Project;
use crate::base::{bytes, html, limits};
use crate::rdf::ontology::Ontology;

/// A mapping with no mistakes in it, ready to run.
#[derive(Debug)]
pub struct Mapping {
    pub(crate) name: String,
    pub(crate) path: PathBuf,
    pub(crate) project: Project,
    /// Changes whenever the same page could give other facts.
    pub(crate) hash: String,
    pub(crate) base: String,
    pub(crate) prefixes: Prefixes,
    pub(crate) ontology: Ontology,
    pub(crate) source: Source,
    pub(crate) entities: Vec<Entity>,
    pub(crate) fields: Vec<Field>,
    /// The fields of all page-wide entities, in dependency order.
    pub(crate) page_fields: Vec<FieldId>,
    pub(crate) embedded: Option<Embedded>,
    /// The `totals` key: rows that sum up others are records too.
    pub(crate) keeps_totals: bool,
    pub(crate) checks: Checks,
    pub(crate) notify: Option<Notify>,
    pub(crate) needs: html::Needs,
    /// The formats that some value of the mapping can read.
    pub(crate) formats: Vec<Format>,
    warnings: Mistakes,
}

/// Which of the verifier's checks may hold a page.
#[derive(Clone, Copy, Debug)]
pub struct Checks {
    pub records: bool,
    pub fields: bool,
    pub links: bool,
    pub values: bool,
}

impl Mapping {
    /// Reads a mapping and the ontology that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&read_text(path.as_ref(), "mapping")?, path)
    }

    /// Compiles a mapping from text, as if it had been read from `path`.
    pub fn parse(yaml: &str, path: impl AsRef<Path>) -> Result<Self> {
        Ok(compile::compile(yaml, path.as_ref())?)
    }

    /// The name that its graphs carry in a store.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its own prefixes, its ontology's and the well-known ones.
    pub fn prefixes(&self) -> &Prefixes {
        &self.prefixes
    }

    /// Warnings about things that are allowed, but are probably not what the author meant.
    pub fn warnings(&self) -> &Mistakes {
        &self.warnings
    }

    /// The name of the graph that holds what this mapping reads from a page.
    pub(crate) fn graph(&self, address: &str) -> String {
        PageGraph::new(address, &self.name).to_string()
    }

    /// Whether its pages give changes, and not the whole of the data.
    pub(crate) fn is_incremental(&self) -> bool {
        self.entities.iter().any(|entity| entity.incremental.is_some())
    }

    /// A field as reports name it.
    pub(crate) fn label(&self, field: FieldId) -> String {
        let field = &self.fields[field];
        format!("{} {}", self.entities[field.entity].label, field.name)
    }

    /// Every value of the mapping, nested alternatives included.
    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> {
        let each = self.entities.iter().filter_map(|entity| entity.each.as_ref());
        let follows = self.source.follows.iter().map(|follow| &follow.value);
        let fields = self.fields.iter().map(|field| &field.value);
        fields.chain(each).chain(follows).chain(&self.source.error).flat_map(Value::with_alternatives)
    }
}

pub(crate) fn read_text(path: &Path, what: &str) -> Result<String> {
    let content =
        std::fs::File::open(path).and_then(|file| bytes::read_at_most(file, limits::MAPPING_BYTES, 0));
    let content = content
        .map_err(|cause| Error::Usage(format!("cannot read the {what} {}: {cause}", path.display())))?;
    Ok(bytes::decode(&content).into_owned())
}
