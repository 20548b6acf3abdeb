//! Generates a project that runs at once: a fixed example, or one that fits a given page.
//!
//! `outline` finds the page's records and values with a heuristic per structure (`tables`, `cards`, `labels`,
//! `json`, `xml`). `plan` reads those values, infers their types (`column`), and writes the project's files.

mod cards;
mod column;
mod content;
mod json;
mod labels;
mod outline;
mod plan;
mod tables;
mod xml;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use self::plan::Plan;
use super::quote::yaml;
use super::samples;
use crate::base::error::{At, Error, Result};
use crate::base::iri::web_address;
use crate::base::vocab::{OWL, RDFS, XSD};
use crate::base::{html, project};
use crate::extract::mapping;
use crate::extract::source::{Link, Location, Page, PageCopy};

const ONTOLOGY: &str = "ontology.ttl";
const SCHEMA: &str = "mapping.schema.json";
const BASE: &str = "https://example.org/id/";
const NAMESPACE: &str = "https://example.org/ns#";

/// The files of a new project.
#[derive(Clone, Debug)]
pub struct Starter {
    files: Vec<(&'static str, String)>,
}

impl Starter {
    /// The mapping's name in the project's folder.
    pub const MAPPING: &str = "mapping.yaml";
    /// The query's name in the project's folder.
    pub const QUERY: &str = "query.rq";

    /// A small shop, with its saved page.
    pub fn example() -> Self {
        let mut starter = Self::new(
            include_str!("example/mapping.yaml"),
            include_str!("example/ontology.ttl"),
            include_str!("example/query.rq"),
        );
        starter.files.push(("pages/teas.html", include_str!("example/teas.html").to_owned()));
        starter
    }

    /// A project for `folder` that reads the tables, cards, labelled values or embedded data of a page,
    /// or the records of a CSV, JSON or XML file.
    pub fn from_page(input: &str, folder: &Path) -> Result<Self> {
        let page = &samples::one(&samples::any_page()?, input)?;
        let start = match &page.location {
            Location::File(path) | Location::Warc(path) => path_from(folder, path),
            Location::Web(_) => page.address.clone(),
        };
        let is_saved = page.format == mapping::Format::Html
            && matches!(page.location, Location::File(_))
            && !start.starts_with("file:");
        let published = is_saved.then(|| as_published(page)).flatten();
        let plan = Plan::of(published.as_ref().unwrap_or(page)).map_err(|why| Error::page(input, why))?;
        let start = yaml(&start);
        let address = match published {
            Some(page) => format!("  address: {{{start}: {}}}\n", yaml(&page.address)),
            None if is_saved && plan.has_links() => format!(
                "  # To resolve its links, say where the page was saved from:\n  # address: {{{start}: 'https://example.org/page'}}\n"
            ),
            None => String::new(),
        };
        Ok(Self::new(&plan.mapping(&format!("  start: {start}\n{address}")), &plan.ontology(), &plan.query()))
    }

    fn new(mapping: &str, ontology: &str, query: &str) -> Self {
        let prefixes = [("ex", NAMESPACE), ("owl", OWL), ("rdfs", RDFS), ("xsd", XSD)];
        let prefixes = prefixes.map(|(prefix, iri)| format!("@prefix {prefix}: <{iri}> .\n")).concat();
        let files = vec![
            (Self::MAPPING, format!("# yaml-language-server: $schema={SCHEMA}\n{mapping}")),
            (SCHEMA, format!("{:#}\n", mapping::json_schema())),
            (ONTOLOGY, format!("{prefixes}\n{ontology}")),
            (Self::QUERY, query.to_owned()),
        ];
        Self { files }
    }

    /// Writes the files and returns their paths. If one already exists, none is written.
    pub fn write(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let folder = folder.strip_prefix(".").unwrap_or(folder);
        let paths: Vec<PathBuf> = self.files.iter().map(|(name, _)| folder.join(name)).collect();
        if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
            return Err(Error::Usage(format!("{} exists already; name another folder", taken.display())));
        }
        for (path, (_, content)) in paths.iter().zip(&self.files) {
            fs::create_dir_all(path.with_file_name("")).at(path)?;
            File::create_new(path).and_then(|mut file| file.write_all(content.as_bytes())).at(path)?;
        }
        Ok(paths)
    }
}

/// The saved page under the address of its `rel=canonical` link.
fn as_published(page: &Page) -> Option<Page> {
    let tree = html::parse(&page.text().0, &html::Needs::whole()).ok()?;
    let link =
        tree.tree.root().descendants().find(|&node| html::attribute(node, "rel") == Some("canonical"))?;
    let mut copy = PageCopy::of(page).ok()?;
    copy.address = Link::new(web_address(html::attribute(link, "href")?).ok()?, None)?.address;
    copy.fetch.landed.clone_from(&copy.address);
    copy.open(&samples::any_page().ok()?).ok()?
}

/// The path from a folder to a file: relative, unless the two share only the root.
pub fn path_from(folder: &Path, file: &Path) -> String {
    let (folder, file) = (project::absolute(folder), project::absolute(file));
    let shared = folder.components().zip(file.components()).take_while(|(one, other)| one == other).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let path = if shared > 1 { up.chain(file.components().skip(shared)).collect() } else { file.clone() };
    let path = path.to_string_lossy();
    // In `source.start`, braces would be read as a range.
    if path.contains(['{', '}']) { project::Project::outside(&file) } else { path.into_owned() }
}
