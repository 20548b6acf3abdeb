//! The state of one annotator: its pages and the ontology's terms. It learns a mapping from the marks.

use std::path::Path;

use itertools::Itertools;
use oxigraph::model::vocab::rdfs;
use oxigraph::model::{NamedOrBlankNode, Term};
use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::files::{Files, SaveResult};
use super::marks::Marks;
use crate::base::error::{Error, Result};
use crate::base::html::{self, Html, Needs};
use crate::extract::mapping::{Format, Mapping};
use crate::extract::source::{Location, Page};
use crate::rdf::ontology::is_built_in;
use crate::tools::inspect::{path_from, samples};
use crate::tools::learn::{Examples, Learned};

pub struct Session {
    /// Each page is read once, so that the learner sees the same content as the user.
    pages: Vec<Page>,
    /// The pages as the examples file names them.
    locations: Vec<String>,
    /// The first keys of the examples file.
    settings: Map<String, Json>,
    /// The prefix of terms that the user makes up.
    own_prefix: String,
    vocabulary: Terms,
    files: Files,
}

/// The terms that are offered.
#[derive(Default, Serialize)]
struct Terms {
    classes: Vec<Entry>,
    properties: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    name: String,
    label: String,
}

/// The texts of both files, and what the mapping reads.
#[derive(Serialize)]
pub struct LearnResult {
    examples: String,
    #[serde(flatten)]
    learned: Learned,
}

impl Session {
    /// Reads the ontology and the pages, for a mapping that will be saved at `output`.
    pub fn open(inputs: &[String], ontology: Option<&Path>, base: &str, output: &Path) -> Result<Self> {
        if output.is_dir() || output.file_name().is_none() {
            return Err(Error::Usage(format!("{} is a folder; name the mapping's file", output.display())));
        }
        let folder = output.with_file_name("");
        let mut settings = Map::from_iter([("base".to_owned(), json!(base))]);
        settings.extend(ontology.map(|file| ("ontology".to_owned(), json!(path_from(&folder, file)))));
        let mut outline = settings.clone();
        outline.insert("entities".to_owned(), json!({"page": {"a": "owl:Thing"}}));
        let outline = Mapping::parse(&Json::from(outline).to_string(), output).map_err(without_lines)?;

        let is_free = |prefix: &String| outline.prefixes.get(prefix).is_none();
        let own_prefix = std::iter::successors(Some("my".to_owned()), |taken| Some(format!("{taken}_")))
            .find(is_free)
            .expect("the candidates do not end");
        settings.insert("prefixes".to_owned(), json!({&own_prefix: format!("{}terms/", outline.base)}));

        let pages: Vec<Page> = inputs.iter().map(|input| read(&outline, input)).try_collect()?;
        let locations = pages.iter().map(|page| match &page.location {
            Location::File(path) | Location::Warc(path) => path_from(&folder, path),
            Location::Web(_) => page.address.clone(),
        });
        let (locations, vocabulary) = (locations.collect(), Terms::of(&outline));
        Ok(Self { pages, locations, settings, own_prefix, vocabulary, files: Files::beside(output) })
    }

    /// The initial data for the browser.
    pub(super) fn outline(&self) -> Json {
        json!({"pages": self.locations, "own_prefix": self.own_prefix, "vocabulary": self.vocabulary})
    }

    pub(super) fn tree(&self, page: usize) -> Result<Html> {
        parse(self.pages.get(page).ok_or_else(|| Error::Usage(format!("there is no page {page}")))?)
    }

    pub(super) fn learn(&self, marks: &Marks) -> Result<LearnResult> {
        if marks.pages.len() != self.pages.len() {
            return Err(Error::Usage("the marks are not for these pages".to_owned()));
        }
        let examples = marks.examples(&self.settings, &self.locations);
        let parsed = Examples::parse(&examples, &self.files.examples).map_err(without_lines)?;
        let learned = parsed.learn_on(&self.pages.iter().collect_vec(), &[], &self.files.mapping);
        Ok(LearnResult { examples, learned: learned.map_err(without_lines)? })
    }

    pub(super) fn save(&self, marks: &Marks, may_replace: bool) -> Result<SaveResult> {
        let LearnResult { examples, learned } = self.learn(marks)?;
        self.files.save(&learned.mapping, &examples, may_replace)
    }
}

impl Terms {
    fn of(mapping: &Mapping) -> Self {
        let triples = mapping.ontology.documents.iter().flat_map(|document| &document.triples);
        let described = triples.filter_map(|triple| match &triple.subject {
            NamedOrBlankNode::NamedNode(term) if !is_built_in(term.as_str()) => Some((term.as_str(), triple)),
            _ => None,
        });
        let (vocabulary, mut terms) = (mapping.ontology.vocabulary(), Self::default());
        for (term, triples) in described.into_group_map().into_iter().sorted_by_key(|(term, _)| *term) {
            let labels = triples.iter().filter_map(|triple| match &triple.object {
                Term::Literal(label) if triple.predicate == rdfs::LABEL => Some(label),
                _ => None,
            });
            let label = labels.min_by_key(|label| label.language().is_some_and(|tag| !tag.starts_with("en")));
            let entry = Entry {
                name: mapping.prefixes.shorten(term).unwrap_or_else(|| term.to_owned()),
                label: label.map(|label| label.value().to_owned()).unwrap_or_default(),
            };
            if vocabulary.is_property(term) {
                terms.properties.push(entry);
            } else if vocabulary.is_class(term) {
                terms.classes.push(entry);
            }
        }
        terms
    }
}

fn read(outline: &Mapping, input: &str) -> Result<Page> {
    let page = samples::one(outline, input)?;
    if page.format != Format::Html {
        return Err(Error::Usage(format!("{input} is not HTML; for CSV and JSON, use `init --from`")));
    }
    parse(&page)?;
    Ok(page)
}

fn parse(page: &Page) -> Result<Html> {
    html::parse(&page.text().0, &Needs::whole()).map_err(|cause| Error::page(&page.address, cause))
}

/// Drops the line numbers from an error, because the user has not seen the generated YAML.
fn without_lines(error: Error) -> Error {
    let Error::Mapping(mistakes) = error else { return error };
    let mut sentences =
        mistakes.iter().map(|(_, mistake)| [&mistake.message].into_iter().chain(&mistake.help).join("; "));
    Error::Usage(sentences.join("\n"))
}
