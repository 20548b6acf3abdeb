//! Writes a generation's bundle, and rebuilds it once to check that it gives the same facts.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;
use oxigraph::model::{GraphNameRef, Literal, NamedNodeRef};

use super::metadata::{METADATA, Metadata, Part, Role};
use super::recipe::Recipe;
use super::{Bundle, Packed, canonical, digest, pages};
use crate::base::error::{At, Error, Result};
use crate::base::vocab::{PROVENANCE, prov};
use crate::base::{bytes, project};
use crate::extract::mapping::{Mapping, PageGraph, Template};
use crate::extract::source::{self, Root};
use crate::pipeline;
use crate::rdf::export::{Format, Writer};
use crate::store::{self, Generation, MappingEntry, Pages};
use crate::tools::assessment;

/// The folder in a bundle that holds the user's files, at their relative paths.
const PROJECT: &str = "project";

/// Writes the mappings, ontologies, loaded files, linkages, statements and pages into a new folder.
pub fn pack(generation: &Generation, folder: impl AsRef<Path>) -> Result<Packed> {
    let (folder, absolute) = (folder.as_ref(), project::absolute(folder.as_ref()));
    if folder.exists() && fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_some()) {
        let folder = folder.display();
        return Err(Error::Usage(format!("{folder} exists already; a bundle needs a new folder")));
    }
    let parent = absolute.with_file_name("");
    let staging = fs::create_dir_all(&parent).and_then(|()| tempfile::tempdir_in(&parent)).at(&parent)?;
    let mut packer = Packer {
        generation,
        folder: staging.path().join("bundle"),
        parts: Vec::new(),
        files: IndexMap::new(),
        roots: Vec::new(),
        notes: Vec::new(),
    };
    let mut pages = generation.pages()?;
    for (name, entry) in &generation.manifest().mappings {
        packer.mapping(entry, pages.remove(name).unwrap_or_default())?;
    }
    packer.linkages()?;
    packer.graphs()?;
    let home = packer.copy_files()?;
    let Packer { folder: written, parts, notes, .. } = packer;
    let metadata = Metadata { parts, home, hash: canonical::hash(generation)? };
    create(&written.join(METADATA), |out| writeln!(out, "{:#}", metadata.to_json()).at(folder))?;

    let rebuilt = Bundle::open(&written)?.rebuild()?;
    if rebuilt.hash != metadata.hash {
        let (found, expected) = (rebuilt.facts, generation.manifest().facts);
        return Err(Error::Bundle(format!(
            "nothing was packed: the bundle gives {found} facts that differ from the store's {expected}. \
             Run `link` again if the data or a linkage has changed, or `run` if an ontology was unloaded"
        )));
    }
    fs::rename(&written, &absolute).at(folder)?;
    Ok(Packed { notes, ..rebuilt })
}

struct Packer<'a> {
    generation: &'a Generation,
    folder: PathBuf,
    /// The files written so far.
    parts: Vec<Part>,
    /// The user's files. They are copied last, once their common ancestor folder is known.
    files: IndexMap<PathBuf, (Role, Option<Recipe>)>,
    /// The mappings' projects, which that folder must hold too.
    roots: Vec<PathBuf>,
    notes: Vec<String>,
}

impl Packer<'_> {
    fn mapping(&mut self, entry: &MappingEntry, mut pages: Pages) -> Result<()> {
        let (generation, path) = (self.generation, entry.path.display());
        let mapping = Mapping::load(generation.project().locate(&entry.path))?;
        if mapping.hash != entry.hash {
            return stale(format!("{path} or its ontology has changed since it ran; `run` it first"));
        } else if let Some((address, _)) = pages.iter().find(|(_, page)| page.mapping != entry.hash) {
            return stale(format!("{address} is held with the facts of an earlier {path}; see `status`"));
        }
        refuse_literal_keys(&mapping, &pages)?;
        pages.retain(|_, page| !page.is_duplicate());
        let warc = format!("pages/{}.warc", mapping.name);
        let at = self.folder.join(&warc);
        self.write(warc.clone(), Role::Pages, |out| {
            let lost =
                pipeline::copies(generation, &mapping, &pages, |page| pages::write(&page, out).at(&at))?;
            let [first, rest @ ..] = &Vec::from_iter(lost)[..] else { return Ok(()) };
            let more =
                if rest.is_empty() { String::new() } else { format!(" (as have {} more)", rest.len()) };
            stale(format!("{first} has changed or gone since it was read{more}; `run` {path} first"))
        })?;
        self.roots.push(mapping.project.locate(Path::new("")));
        self.recipe(mapping.path, Role::Mapping { pages: warc, program_hash: mapping.hash })
    }

    /// Adds the linkages in the order in which they ran, since one may build on the links of another.
    fn linkages(&mut self) -> Result<()> {
        let (index, generated) = (self.generation.index()?, prov("generatedAtTime"));
        let time = |name: &str| {
            let graph = store::link_graph(name);
            let subject = Some(NamedNodeRef::new_unchecked(&graph).into());
            let mut quads =
                index.quads_for_pattern(subject, Some(generated.as_ref()), None, Some(PROVENANCE.into()));
            Literal::try_from(quads.next()?.ok()?.object).ok()?.value().parse::<jiff::Timestamp>().ok()
        };
        let links = &self.generation.manifest().links;
        for (_, entry) in links.iter().sorted_by_cached_key(|(name, _)| time(name)) {
            self.recipe(self.generation.project().locate(&entry.path), Role::Linkage)?;
        }
        Ok(())
    }

    fn recipe(&mut self, path: PathBuf, role: Role) -> Result<()> {
        let mut recipe = Recipe::read(&path)?;
        if recipe.drop_secrets() {
            let name = self.generation.project().relative(&path).display().to_string();
            self.notes.push(format!(
                "{name} is packed without its headers and request bodies, which may be secret"
            ));
        }
        self.files.extend(recipe.files().into_iter().map(|file| (file, (Role::Support, None))));
        self.files.insert(path, (role, Some(recipe)));
        Ok(())
    }

    /// Adds the graphs that come neither from a current page nor from a linkage.
    fn graphs(&mut self) -> Result<()> {
        let (generation, statements) = (self.generation, assessment::graph().into_string());
        let mut derived = Vec::new();
        for (graph, entry) in &generation.manifest().files {
            let path = generation.project().locate(&entry.path);
            if entry.is_made() {
                derived.extend((*graph != statements).then(|| graph.clone()));
            } else if bytes::hash_file(&path).at(&path)? == entry.hash {
                self.files.insert(path, (if entry.is_loaded { Role::Data } else { Role::Support }, None));
            } else {
                let path = entry.path.display();
                return stale(format!("{path} has changed since it was loaded; `load` it first"));
            }
        }
        let is_kept = |graph: &str| PageGraph::parse(graph).is_some_and(|graph| graph.is_kept);
        let kept = generation
            .index()?
            .named_graphs()?
            .into_iter()
            .map(|it| it.into_string())
            .filter(|it| is_kept(it));
        self.data("statements", Role::Statements, &[statements])?;
        for (name, graphs) in [("predictions", derived), ("kept facts", kept.collect())] {
            if self.data(name, Role::Data, &graphs)? {
                self.notes.push(format!("the {name} are packed as data, and are not repeated"));
            }
        }
        Ok(())
    }

    /// Writes graphs as one Turtle file. Returns whether they had any triple.
    fn data(&mut self, name: &str, role: Role, graphs: &[String]) -> Result<bool> {
        let triples: Vec<_> =
            graphs.iter().map(|graph| self.generation.graph(graph)).flatten_ok().try_collect()?;
        if triples.is_empty() {
            return Ok(false);
        }
        let prefixes = self.generation.prefixes();
        self.write(format!("{}.ttl", name.replace(' ', "-")), role, |out| {
            let mut writer = Writer::new(Format::Turtle, prefixes, out);
            let written = triples
                .iter()
                .try_for_each(|triple| writer.write(triple.as_ref().in_graph(GraphNameRef::DefaultGraph)));
            written.and_then(|()| writer.finish()).map_err(Error::Output)
        })?;
        Ok(true)
    }

    /// Copies the user's files, and returns the path in the bundle of the folder that held the store.
    fn copy_files(&mut self) -> Result<String> {
        let (home, files) =
            (self.generation.project().locate(Path::new("")), std::mem::take(&mut self.files));
        let needs_home = files.iter().any(|(file, (role, _))| *role == Role::Data && file.starts_with(&home));
        let folders = files.keys().map(|file| file.with_file_name("")).chain(self.roots.drain(..));
        let common_ancestor = |one: PathBuf, other: PathBuf| {
            one.ancestors().find(|folder| other.starts_with(folder)).unwrap_or(Path::new("")).to_owned()
        };
        let root = folders.chain(needs_home.then(|| home.clone())).reduce(common_ancestor);
        let root = root.unwrap_or_else(|| home.clone());
        let place = |file: &Path| {
            Path::new(PROJECT).join(file.strip_prefix(&root).unwrap_or(Path::new(""))).display().to_string()
        };
        for (file, (role, recipe)) in files {
            self.write(place(&file), role, |out| match recipe {
                Some(mut recipe) => {
                    recipe.make_portable(&root);
                    out.write_all(recipe.into_text().as_bytes()).at(&file)
                }
                None => File::open(&file).and_then(|mut from| io::copy(&mut from, out)).map(drop).at(&file),
            })?;
        }
        Ok(place(&home))
    }

    fn write(
        &mut self,
        path: String,
        role: Role,
        fill: impl FnOnce(&mut BufWriter<File>) -> Result<()>,
    ) -> Result<()> {
        let file = self.folder.join(&path);
        create(&file, fill)?;
        self.parts.push(Part { path, sha256: digest::of_file(&file)?, role });
        Ok(())
    }
}

/// The error for an input that is no longer what the store's facts were made from.
fn stale(message: String) -> Result<()> {
    Err(Error::Failed(message))
}

/// A page's address is part of its facts, so a key in it cannot be taken out afterwards.
fn refuse_literal_keys(mapping: &Mapping, pages: &Pages) -> Result<()> {
    let follows = mapping.source.follows.iter().filter_map(|follow| follow.address.as_ref());
    let templates = mapping.source.starts.iter().map(|start| &start.location).chain(follows);
    let inputs = pages.values().filter_map(|page| match &page.root {
        Some(Root::Input(input)) => Some(&**input),
        _ => None,
    });
    templates.flat_map(Template::texts).chain(inputs).find_map(source::literal_key_parameter).map_or(Ok(()), |name| {
        Err(Error::Failed(format!(
            "nothing was packed: an address of `{}` holds a key. Write `{name}=${{KEY}}` in its place, set KEY in the environment, and `run` again",
            mapping.name
        )))
    })
}

fn create(path: &Path, fill: impl FnOnce(&mut BufWriter<File>) -> Result<()>) -> Result<()> {
    let file = fs::create_dir_all(path.with_file_name("")).and_then(|()| File::create(path)).at(path)?;
    let mut out = BufWriter::new(file);
    fill(&mut out)?;
    out.flush().at(path)
}
