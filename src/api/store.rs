//! The commands as methods of [`KnowledgeBase`] and [`Generation`].

use std::io::Write;
use std::path::Path;

use crate::base::error::Result;
use crate::extract::mapping::Mapping;
use crate::extract::verify::Held;
use crate::pipeline::link::{self, LinkReport};
use crate::pipeline::{self, Explanation, Progress, Report, RunOptions};
use crate::rdf::export::Format;
use crate::store::{self, Difference, Generation, KnowledgeBase, MappingEntry, Part, Verdict};
use crate::tools::assessment::{self, Assessment};
use crate::tools::learn::{self, Repair};
use crate::tools::push::{self, Pushed, Remote};
use crate::tools::recommend::{self, Advice, Ratings};
use crate::tools::reuse::{self, Packed, Stars};

impl KnowledgeBase {
    /// Runs mappings, and publishes a new generation if anything has changed.
    pub fn run(&self, mappings: &[Mapping], options: &RunOptions) -> Result<Report> {
        pipeline::run(self, mappings, options, &|_, _| {})
    }

    /// Like [`Self::run`], with a callback for progress.
    pub fn run_with_progress(
        &self,
        mappings: &[Mapping],
        options: &RunOptions,
        progress: Progress<'_>,
    ) -> Result<Report> {
        pipeline::run(self, mappings, options, progress)
    }

    /// The pages that a mapping's last run held.
    pub fn held(&self, mapping: &str) -> Result<Vec<Held>> {
        store::held_pages(self, mapping)
    }

    /// Loads RDF files or folders. With `accept`, it loads them even if they contradict the knowledge base.
    pub fn load(&self, paths: &[impl AsRef<Path>], accept: bool) -> Result<Report> {
        pipeline::load(self, paths, accept)
    }

    /// Removes files, mappings and link sets, given by path or name, with all that followed from them.
    pub fn unload(&self, targets: &[impl AsRef<Path>]) -> Result<Report> {
        pipeline::unload(self, targets)
    }

    /// Publishes a copy of an earlier generation, by default the one before, and returns the new number.
    pub fn rollback(&self, to: Option<u64>) -> Result<u64> {
        store::rollback(self, to)
    }

    /// Publishes the same quads in a fresh store, to free disk space, and returns the new number.
    pub fn compact(&self) -> Result<u64> {
        store::compact(self)
    }

    /// Runs a linkage file and, unless `dry_run` is set, publishes its links in place of its earlier ones.
    pub fn link(&self, path: impl AsRef<Path>, dry_run: bool) -> Result<LinkReport> {
        link::link(self, path, dry_run)
    }

    /// Proposes a change to a mapping that fits its held pages. `None` means that nothing needs repair.
    pub fn repair(&self, mapping: &Mapping) -> Result<Option<Repair>> {
        learn::repair(self, mapping)
    }

    /// Makes a graph on a server equal to the default graph of the current generation.
    pub fn push(&self, remote: &Remote) -> Result<Pushed> {
        push::push(self, remote)
    }

    /// Adds a statement of reliability to the graph `urn:ontoscrape:statements`.
    pub fn record(&self, assessment: &Assessment) -> Result<Report> {
        assessment::record(self, assessment)
    }

    /// Publishes a user's predicted ratings, in place of that user's earlier ones.
    pub fn save_advice(&self, advice: &Advice) -> Result<Report> {
        recommend::save_advice(self, advice)
    }
}

impl Generation {
    /// Explains a fact whose terms are written as in Turtle. `None` means that it is not in the knowledge base.
    pub fn why(&self, subject: &str, predicate: &str, object: &str) -> Result<Option<Explanation>> {
        pipeline::why(self, subject, predicate, object)
    }

    /// Writes the default graph. A format with graph names also gets the page graphs and provenance.
    pub fn export(&self, format: Format, only: Option<Part>, out: impl Write) -> Result<()> {
        store::export(self, format, only, out)
    }

    /// Writes a static site with a page for each IRI under a mapping's base, and returns the number of pages.
    #[cfg(feature = "cli")]
    pub fn export_site(self, folder: &Path) -> Result<usize> {
        crate::app::server::export_site(self, folder)
    }

    /// Checks the files of the knowledge base, and every fact against the ontology.
    pub fn verify(&self) -> Result<Verdict> {
        store::verify(self)
    }

    /// The facts that were added and removed since an earlier generation, sorted.
    pub fn since(&self, earlier: &Self) -> Result<Difference> {
        store::diff(earlier, self)
    }

    /// Writes a bundle into a new folder: the mappings, ontologies, files, linkages, statements and pages.
    pub fn pack(&self, folder: impl AsRef<Path>) -> Result<Packed> {
        reuse::pack(self, folder)
    }

    /// The reusability stars of one of its mappings. Only a served mapping can have the last two.
    pub fn stars(&self, mapping: &MappingEntry, is_served: bool) -> Result<Stars> {
        reuse::stars(self, mapping, is_served)
    }

    /// A statement of how much a linkage has linked and, if it has a reference, how accurately.
    pub fn assess_links(&self, linkage: impl AsRef<Path>, report: &LinkReport) -> Result<Assessment> {
        reuse::assess_links(self, linkage, report)
    }

    /// Reads ratings with a query for `?user ?item ?rating ?time`, and features with one for `?item ?feature`.
    pub fn ratings(&self, name: &str, ratings: &str, features: Option<&str>) -> Result<Ratings> {
        recommend::ratings(self, name, ratings, features)
    }
}
