//! Writes a generation's bundle, and repeats it once to be sure that others can.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;
use oxigraph::model::{GraphNameRef, NamedNodeRef, NamedOrBlankNode};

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

/// The folder in a bundle where the user's files keep their places.
const PROJECT: &str = "project";

/// Writes the mappings, ontologies, loaded files, linkages, statements and pages into a new folder.
pub fn pack(generation: &Generation, folder: impl AsRef<Path>) -> Result<Packed> {
    let (folder, absolute) = (folder.as_ref(), project::absolute(folder.as_ref()));
    if folder.exists() && fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_some()) {
        return Err(Error::Usage(format!(
            "{} exists already; a bundle needs a new folder",
            folder.display()
        )));
    }
    let parent = absolute.with_file_name("");
    let draft = fs::create_dir_all(&parent).and_then(|()| tempfile::tempdir_in(&parent)).at(&parent)?;
    let mut packer = Packer {
        generation,
        folder: draft.path().join("bundle"),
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

    let repeated = Bundle::open(&written)?.repeat()?;
    if repeated.hash != metadata.hash {
        return Err(Error::Failed(format!(
            "nothing was packed: repeating gives other facts ({}) than the store has ({}). Run `link` again if the data \
             or a linkage has changed since, and `run` if an ontology was unloaded",
            repeated.facts,
            generation.manifest().facts
        )));
    }
    fs::rename(&written, &absolute).at(folder)?;
    Ok(Packed { notes, ..repeated })
}

struct Packer<'a> {
    generation: &'a Generation,
    folder: PathBuf,
    /// What is written.
    parts: Vec<Part>,
    /// The user's files, which wait until it is known what folder holds them all.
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
            return Err(Error::Failed(format!(
                "{path} or its ontology has changed since it ran; `run` it first"
            )));
        } else if let Some((address, _)) = pages.iter().find(|(_, page)| page.mapping != entry.hash) {
            return Err(Error::Failed(format!(
                "{address} is held with the facts of an earlier {path}; see `status`"
            )));
        }
        refuse_written_keys(&mapping, &pages)?;
        pages.retain(|_, page| !page.is_duplicate());
        let warc = format!("pages/{}.warc", mapping.name);
        let at = self.folder.join(&warc);
        self.write(warc.clone(), Role::Pages, |out| {
            let lost =
                pipeline::copies(generation, &mapping, &pages, |page| pages::write(&page, out).at(&at))?;
            lost.first().map_or(Ok(()), |first| {
                let more = if lost.len() > 1 {
                    format!(" (as have {} more)", lost.len() - 1)
                } else {
                    String::new()
                };
                Err(Error::Failed(format!(
                    "{first} has changed or gone since it was read{more}; `run` {path} first"
                )))
            })
        })?;
        self.roots.push(mapping.project.locate(Path::new("")));
        self.recipe(mapping.path, Role::Mapping { pages: warc, program_hash: mapping.hash })
    }

    /// In the order in which they ran, since one may build on the links of another.
    fn linkages(&mut self) -> Result<()> {
        let (store, generated) = (self.generation.store()?, prov("generatedAtTime"));
        let time = |name: &str| {
            let graph = store::link_graph(name);
            let subject = NamedNodeRef::new_unchecked(&graph).into();
            let quad = store
                .quads_for_pattern(Some(subject), Some(generated.as_ref()), None, Some(PROVENANCE.into()))
                .next()?;
            oxigraph::model::Literal::try_from(quad.ok()?.object)
                .ok()?
                .value()
                .parse::<jiff::Timestamp>()
                .ok()
        };
        for (_, entry) in self.generation.manifest().links.iter().sorted_by_cached_key(|(name, _)| time(name))
        {
            self.recipe(self.generation.project().locate(&entry.path), Role::Linkage)?;
        }
        Ok(())
    }

    fn recipe(&mut self, path: PathBuf, role: Role) -> Result<()> {
        let mut recipe = Recipe::read(&path)?;
        if recipe.drop_secrets() {
            let name = self.generation.project().relative(&path);
            self.notes.push(format!(
                "{} is packed without its headers and request bodies, which may be secret",
                name.display()
            ));
        }
        self.files.extend(recipe.files().into_iter().map(|file| (file, (Role::Support, None))));
        self.files.insert(path, (role, Some(recipe)));
        Ok(())
    }

    /// The graphs that come neither from a page as it is now, nor from a linkage.
    fn graphs(&mut self) -> Result<()> {
        let (generation, statements) = (self.generation, assessment::graph().into_string());
        let mut made = Vec::new();
        for (graph, entry) in &generation.manifest().files {
            let path = generation.project().locate(&entry.path);
            if entry.is_made() {
                made.extend((*graph != statements).then(|| graph.clone()));
            } else if bytes::hash_file(&path).at(&path)? == entry.hash {
                self.files.insert(path, (if entry.is_loaded { Role::Data } else { Role::Support }, None));
            } else {
                return Err(Error::Failed(format!(
                    "{} has changed since it was loaded; `load` it first",
                    entry.path.display()
                )));
            }
        }
        let is_kept = |graph: &str| PageGraph::parse(graph).is_some_and(|graph| graph.is_kept);
        let graphs: Vec<NamedOrBlankNode> = generation.store()?.named_graphs().try_collect()?;
        let kept = graphs.into_iter().filter_map(|graph| match graph {
            NamedOrBlankNode::NamedNode(graph) if is_kept(graph.as_str()) => Some(graph.into_string()),
            _ => None,
        });
        self.data("statements", Role::Statements, &[statements])?;
        for (name, graphs) in [("predictions", made), ("kept facts", kept.collect())] {
            if self.data(name, Role::Data, &graphs)? {
                self.notes.push(format!("the {name} are packed as data, and are not repeated"));
            }
        }
        Ok(())
    }

    /// Writes graphs as one file, and says if they had any triple.
    fn data(&mut self, name: &str, role: Role, graphs: &[String]) -> Result<bool> {
        let triples: Vec<_> =
            graphs.iter().map(|graph| self.generation.graph(graph)).flatten_ok().try_collect()?;
        if triples.is_empty() {
            return Ok(false);
        }
        let prefixes = self.generation.manifest().prefixes();
        self.write(format!("{}.ttl", name.replace(' ', "-")), role, |out| {
            let mut writer = Writer::new(Format::Turtle, &prefixes, out);
            let written = triples
                .iter()
                .try_for_each(|triple| writer.write(triple.as_ref().in_graph(GraphNameRef::DefaultGraph)));
            written.and_then(|()| writer.finish()).map_err(Error::Output)
        })?;
        Ok(true)
    }

    /// Copies the user's files, and gives the place of the store's folder among them.
    fn copy_files(&mut self) -> Result<String> {
        let (home, files) =
            (self.generation.project().locate(Path::new("")), std::mem::take(&mut self.files));
        let needs_home = files.iter().any(|(file, (role, _))| *role == Role::Data && file.starts_with(&home));
        let folders = files.keys().map(|file| file.with_file_name("")).chain(self.roots.drain(..));
        let root = folders.chain(needs_home.then(|| home.clone())).reduce(|one, other| {
            one.components()
                .zip(other.components())
                .map_while(|(one, other)| (one == other).then_some(one))
                .collect()
        });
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

/// A page's address is part of its facts, so a key in it cannot be taken out afterwards.
fn refuse_written_keys(mapping: &Mapping, pages: &Pages) -> Result<()> {
    let follows = mapping.source.follows.iter().filter_map(|follow| follow.address.as_ref());
    let templates = mapping.source.starts.iter().map(|start| &start.location).chain(follows);
    let inputs = pages.values().filter_map(|page| match &page.root {
        Some(Root::Input(input)) => Some(&**input),
        _ => None,
    });
    templates.flat_map(Template::texts).chain(inputs).find_map(source::written_key).map_or(Ok(()), |name| {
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
