//! Mappings to choose from, each with the templates of pages that it is known to read.

use std::path::Path;

use itertools::Itertools;

use super::bundle::{Bundle, is_bundle};
use super::figures::Figure;
use super::template::Template;
use crate::base::error::{At, Error, Result};
use crate::base::{bytes, project};
use crate::extract::mapping::Mapping;
use crate::extract::reading::read_facts;
use crate::extract::source::Page;
use crate::pipeline;
use crate::store::{Generation, KnowledgeBase, MappingEntry, Pages};
use crate::tools::inspect::samples;

/// How many pages of one mapping are sampled for comparison.
const KNOWN_PAGES: usize = 40;

/// Mappings from folders, bundles and knowledge bases.
#[derive(Default)]
pub struct Library {
    pub(super) entries: Vec<Entry>,
    notes: Vec<String>,
}

pub(super) struct Entry {
    pub mapping: Mapping,
    /// Where the user finds it.
    pub path: String,
    pub known: Vec<KnownPage>,
    pub figures: Vec<Figure>,
    /// A bundled mapping is untrusted, so it may not choose the address of a local file.
    pub is_bundled: bool,
}

/// A page on which the mapping finds records.
pub(super) struct KnownPage {
    pub address: String,
    pub template: Template,
    pub fields: Vec<(String, String)>,
}

impl KnownPage {
    fn of(mapping: &Mapping, page: &Page) -> Option<Self> {
        let fields = Self::fields(mapping, page)?;
        Some(Self { fields, address: page.address.clone(), template: Template::of(page) })
    }

    /// The fields that have a value, each with its entity, if there is any record.
    pub fn fields(mapping: &Mapping, page: &Page) -> Option<Vec<(String, String)>> {
        let (_, profile) = read_facts(mapping, page).ok().filter(|(_, profile)| profile.records > 0)?;
        let fields = profile.entities.into_iter().flat_map(|(entity, coverage)| {
            coverage.fields.into_keys().map(move |field| (entity.clone(), field))
        });
        Some(fields.collect())
    }
}

impl Library {
    /// The mappings in these files, folders and bundles, or with no path, those of the knowledge base.
    ///
    /// A mapping's known pages are those that the knowledge base or its bundle has, or else its local starts.
    pub fn open(paths: &[impl AsRef<Path>], kb: &KnowledgeBase) -> Result<Self> {
        let newest = kb.newest()?;
        let (mut library, generation) = (Self::default(), newest.as_ref());
        if paths.is_empty() {
            let message = "there is no knowledge base to take mappings from; name some with `--library`";
            return Self::of(generation.ok_or_else(|| Error::Usage(message.to_owned()))?);
        }
        for path in paths.iter().map(AsRef::as_ref) {
            let mut walk = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
            while let Some(entry) = walk.next().transpose().at(path)? {
                let (path, is_argument) = (entry.path(), entry.depth() == 0);
                let is_hidden = !is_argument && entry.file_name().to_string_lossy().starts_with('.');
                let added = if !entry.file_type().is_dir() {
                    let is_yaml = !is_hidden && matches!(&*bytes::extension(path), "yaml" | "yml");
                    if is_argument || is_yaml { library.add_mapping(path, path, generation) } else { Ok(()) }
                } else if is_bundle(path) {
                    walk.skip_current_dir();
                    library.add_bundle(path)
                } else {
                    (is_hidden || project::is_store(path)).then(|| walk.skip_current_dir());
                    Ok(())
                };
                if is_argument { added? } else { library.note(path, added) }
            }
        }
        Ok(library)
    }

    /// The mappings that made a generation.
    pub fn of(generation: &Generation) -> Result<Self> {
        let mut library = Self::default();
        for MappingEntry { path, .. } in generation.manifest().mappings.values() {
            let added = library.add_mapping(&generation.project().locate(path), path, Some(generation));
            library.note(path, added);
        }
        Ok(library)
    }

    /// Why some mappings were skipped.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    fn note(&mut self, path: &Path, added: Result<()>) {
        let reason = match added {
            Ok(()) => return,
            Err(Error::Mapping(_)) => "it is not a mapping, or has mistakes".to_owned(),
            Err(error) => error.to_string(),
        };
        self.notes.push(format!("{} is skipped: {reason}", path.display()));
    }

    /// Adds the mapping in `file`, which is shown to the user as `path`.
    fn add_mapping(&mut self, file: &Path, path: &Path, generation: Option<&Generation>) -> Result<()> {
        let (mapping, mut known) = (Mapping::load(file)?, Vec::new());
        let has_run = |generation: &&Generation| {
            let entry = generation.manifest().mappings.get(&mapping.name);
            entry.is_some_and(|entry| generation.project().locate(&entry.path) == mapping.path)
        };
        if let Some(generation) = generation.filter(has_run) {
            let pages = generation.pages()?.remove(&mapping.name).unwrap_or_default();
            pipeline::copies(generation, &mapping, &sample(pages), |copy| {
                known.extend(copy.open(&mapping)?.and_then(|page| KnownPage::of(&mapping, &page)));
                Ok(())
            })?;
        }
        if known.is_empty() {
            let pages = samples::take(&mapping, &[])?.pages;
            known.extend(pages.iter().filter_map(|page| KnownPage::of(&mapping, page)));
        }
        let figures =
            generation.map(|generation| Figure::all(generation.index()?, &mapping.hash)).transpose()?;
        let (path, figures) = (path.display().to_string(), figures.unwrap_or_default());
        self.push(Entry { mapping, path, known, figures, is_bundled: false })
    }

    fn add_bundle(&mut self, folder: &Path) -> Result<()> {
        let bundle = Bundle::open(folder)?;
        let statements = bundle.statements()?;
        for bundled in bundle.mappings()? {
            let (mut known, step) = (Vec::new(), bundled.pages()?.count().div_ceil(KNOWN_PAGES).max(1));
            let (pages, mapping) = (bundled.pages()?, bundled.mapping);
            for copy in pages.step_by(step) {
                known.extend(copy?.open(&mapping)?.and_then(|page| KnownPage::of(&mapping, &page)));
            }
            let (path, figures) = (folder.join(bundled.path), Figure::all(&statements, &bundled.hash)?);
            let shown = path.display().to_string();
            let added = self.push(Entry { mapping, path: shown, known, figures, is_bundled: true });
            self.note(&path, added);
        }
        Ok(())
    }

    fn push(&mut self, mut entry: Entry) -> Result<()> {
        if entry.known.is_empty() {
            return Err(Error::Failed(format!(
                "`{}` has no known page; `run` it, or give it saved pages as `source.start`",
                entry.mapping.name
            )));
        }
        entry.known.sort_by(|one, other| one.address.cmp(&other.address));
        self.entries.push(entry);
        Ok(())
    }
}

/// Stratified sampling by the entities on a page, so that a few list pages are not lost among detail pages.
fn sample(pages: Pages) -> Pages {
    let with_records = pages.into_iter().filter(|(_, page)| page.profile.records > 0);
    let groups =
        with_records.into_group_map_by(|(_, page)| page.profile.entities.keys().cloned().collect::<Vec<_>>());
    let share = KNOWN_PAGES.div_ceil(groups.len().max(1));
    let evenly = |pages: Vec<_>| {
        let step = pages.len().div_ceil(share);
        pages.into_iter().step_by(step)
    };
    groups.into_values().flat_map(evenly).collect()
}
