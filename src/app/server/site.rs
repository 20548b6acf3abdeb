//! The Linked Data pages as files, for a static host.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use itertools::Itertools;
use maud::html;
use oxigraph::model::Term;
use percent_encoding::percent_decode_str;
use rayon::prelude::*;

use super::page::{self, DOWNLOADS, Links};
use super::{assets, iris};
use crate::app::service::{Document, Snapshot};
use crate::base::error::{At, Error, Result};
use crate::base::iri;
use crate::rdf::export::Format;
use crate::store::{self, Generation};

/// Marks a folder as one that may be replaced. All of ontoscrape's own files are under `-`.
const MARKER: &str = "-/ontoscrape-site";
/// The longest name of a file, and of a page's whole path.
const NAME_BYTES: usize = 255;
const PATH_BYTES: usize = 1024;
/// The limit on the documents that the front page lists.
const LISTED: usize = 2000;

/// The path of each document's folder, as a list of names.
type Locations<'a> = HashMap<&'a str, Vec<String>>;

/// Writes a page for each IRI under a mapping's base, at the IRI's path, and returns their number.
///
/// The folder must be new, empty, or an earlier site, which is then replaced whole.
pub fn export_site(generation: Generation, folder: &Path) -> Result<usize> {
    let is_site = folder.join(MARKER).exists();
    if !is_site && folder.exists() && fs::read_dir(folder).at(folder)?.next().is_some() {
        return Err(Error::Usage(format!(
            "{} holds other files; name an empty or new folder",
            folder.display()
        )));
    }
    let snapshot = Snapshot::open(generation)?;
    let documents = snapshot.documents(|_| true)?;
    if documents.is_empty() {
        return Err(Error::Failed(
            "no IRI is under a mapping's `base`, so there is no page to write".to_owned(),
        ));
    }
    if is_site {
        clear(folder)?;
    }
    write(&folder.join(MARKER), "")?;
    for (name, content) in assets::ALL.iter().filter(|(name, _)| !name.ends_with(".js")) {
        write(&folder.join("-/assets").join(name), content)?;
    }
    let locations = locations(documents.keys());
    let titles = documents.par_iter().map(|(iri, nodes)| {
        let Some(document) = Document::of(&snapshot, nodes.iter().cloned().map(Into::into))? else {
            return Ok(None);
        };
        let (location, node) = (&locations[&**iri], &document.entities[0].node);
        let links = Static { root: "../".repeat(location.len()), locations: &locations };
        let path = folder.join(location.join("/"));
        write(&path.join("index.html"), page::of_document(&snapshot, &document, &links)?)?;
        for (format, _) in DOWNLOADS {
            let content = document.to_rdf(&snapshot, format)?;
            write(&path.join("index").with_extension(format.extension()), content)?;
        }
        Ok(Some((page::title(&snapshot, node.as_ref())?, href(location))))
    });
    let titles: Vec<_> = titles.filter_map(Result::transpose).collect::<Result<_>>()?;
    let dump = folder.join("-/dump.nt");
    store::export(&snapshot.generation, Format::NTriples, None, fs::File::create(&dump).at(&dump)?)?;
    write(&folder.join("index.html"), front_page(&titles))?;
    Ok(titles.len())
}

/// Empties the folder, but keeps the user's `CNAME` and hidden files, such as `.git`.
fn clear(folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder).at(folder)? {
        let path = entry.at(folder)?.path();
        if !path.file_name().unwrap_or_default().to_string_lossy().starts_with('.')
            && !path.ends_with("CNAME")
        {
            if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) }.at(&path)?;
        }
    }
    Ok(())
}

fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, content)).at(path)
}

/// An IRI whose path cannot be a folder's, or is taken, gets a folder named by its hash.
fn locations<'a>(iris: impl Iterator<Item = &'a String>) -> Locations<'a> {
    let mut taken = HashSet::new();
    let location = |iri: &'a String| {
        let hashed = || vec!["-".to_owned(), iri::digest(iri)];
        (&**iri, folders(iri).filter(|folders| taken.insert(folders.clone())).unwrap_or_else(hashed))
    };
    iris.map(location).collect()
}

fn folders(iri: &str) -> Option<Vec<String>> {
    let path = iris::split(iri)?
        .1
        .strip_prefix('/')
        .filter(|path| !path.contains('?') && path.len() <= PATH_BYTES)?;
    let is_valid = |name: &String| {
        (1..=NAME_BYTES).contains(&name.len())
            && name != "-"
            && !name.starts_with('.')
            && !name.starts_with("index.")
            && !name.contains(['/', '\\', '\0'])
    };
    let names = path.strip_suffix('/').unwrap_or(path).split('/');
    names
        .map(|name| Some(percent_decode_str(name).decode_utf8().ok()?.into_owned()).filter(is_valid))
        .collect()
}

fn href(location: &[String]) -> String {
    location.iter().fold(String::new(), |mut href, name| {
        iri::push_part(&mut href, name);
        href + "/"
    })
}

fn front_page(titles: &[(String, String)]) -> String {
    let main = html! {
        h1 { "Linked Data" }
        p { "Pages: " (titles.len()) ". " a href="-/dump.nt" { "Every fact" } " is in one file of N-Triples." }
        ul.index {
            @for (title, href) in titles.iter().sorted().take(LISTED) { li { a href={ "./" (href) } { (title) } } }
        }
    };
    page::layout("Linked Data", "./", None, main)
}

/// The links of a page in a static site.
struct Static<'a> {
    root: String,
    locations: &'a Locations<'a>,
}

impl Links for Static<'_> {
    const IS_SERVED: bool = false;

    fn root(&self) -> &str {
        &self.root
    }

    fn to(&self, node: &Term) -> Option<String> {
        let anchor = page::anchor(node).map(|anchor| format!("#{anchor}"));
        let Term::NamedNode(node) = node else { return anchor };
        let location = self.locations.get(node.as_str().split('#').next()?)?;
        Some(format!("{}{}{}", self.root, href(location), anchor.unwrap_or_default()))
    }

    fn download(&self, _node: &Term, format: Format) -> Option<String> {
        Some(format!("index.{}", format.extension()))
    }
}
