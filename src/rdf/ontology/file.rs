//! Reads one file of RDF or of rules.

use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use oxigraph::io::{RdfFormat, RdfParseError, RdfParser};
use oxigraph::model::vocab::rdf;
use oxigraph::model::{BlankNode, NamedOrBlankNode, Term, Triple};

use super::{jsonld, rdfxml};
use crate::base::error::{At, Error, Result};
use crate::base::prefixes::Prefixes;
use crate::base::project::{self, Project};
use crate::base::vocab::OWL;
use crate::base::{bytes, limits, value};
use crate::rdf::reason::Rules;

const RULE_EXTENSIONS: [&str; 3] = ["rq", "rules", "sparql"];

/// A file whose triples become one graph.
#[derive(Clone, Debug)]
pub struct RdfFile {
    /// The absolute path.
    pub path: PathBuf,
    /// The name of its graph, and the base of its relative IRIs.
    pub address: String,
    /// The hash of its bytes.
    pub hash: String,
}

/// What a file holds besides its triples.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    /// The prefixes that it declares.
    pub prefixes: Prefixes,
    /// The IRIs by which other ontologies import it.
    pub names: Vec<String>,
    /// The IRIs that it imports.
    pub imports: Vec<String>,
    /// Its text, if it is a file of rules.
    pub rules: Option<String>,
}

impl RdfFile {
    /// Names and hashes a file.
    pub fn open(path: &Path, project: &Project) -> Result<Self> {
        let hash = bytes::hash_file(path).at(path)?;
        Ok(Self { path: project::absolute(path), address: project.address(path), hash })
    }

    /// Whether a file in a folder should be loaded, judging by its extension.
    pub fn has_known_extension(path: &Path) -> bool {
        let extension = bytes::extension(path);
        !matches!(&*extension, "txt" | "xml" | "json") && format_of(&extension).is_some()
    }

    /// Streams the triples, with canonical literals and with blank nodes that are the same each time.
    pub fn read(&self, mut accept: impl FnMut(Triple)) -> Result<Contents> {
        let mut contents = Contents::default();
        let extension = bytes::extension(&self.path);
        let mut reader = BufReader::new(bytes::decoding(bytes::open(&self.path).at(&self.path)?, None));
        if RULE_EXTENSIONS.contains(&&*extension) {
            let content = bytes::read_at_most(reader, limits::MAPPING_BYTES, 0).at(&self.path)?;
            let text = bytes::decode(&content).into_owned();
            self.rules(&text)?;
            contents.rules = Some(text);
            return Ok(contents);
        }
        let mut format = format_of(&extension).ok_or_else(|| {
            self.error(
                "unknown file extension; use .ttl, .nt, .nq, .trig, .rdf, .owl, .jsonld or, for rules, .rq",
            )
        })?;
        let start = reader.fill_buf().at(&self.path)?.trim_ascii_start();
        // Ontology editors save Turtle under `.owl` too.
        if extension == "owl" && (!start.starts_with(b"<") || start.starts_with(b"<http")) {
            format = RdfFormat::Turtle;
        }
        let reader: Box<dyn Read> = match format {
            RdfFormat::JsonLd { .. } => Box::new(jsonld::checked(reader).at(&self.path)?),
            RdfFormat::RdfXml => Box::new(rdfxml::open(&self.path).at(&self.path)?),
            _ => Box::new(reader),
        };
        let parser =
            RdfParser::from_format(format).with_base_iri(&self.address).map_err(|cause| self.error(cause))?;
        let mut quads = parser.for_reader(reader);
        let mut blanks = BlankNodeLabels::new(&self.address);
        for quad in &mut quads {
            let quad = quad.map_err(|cause| match cause {
                RdfParseError::Io(cause) if cause.kind() == ErrorKind::OutOfMemory => {
                    self.error(term_too_large())
                }
                cause => self.error(cause),
            })?;
            let triple = self.normalise(quad.into(), &mut blanks)?;
            contents.record_header(&triple);
            accept(triple);
        }
        for (prefix, namespace) in quads.prefixes() {
            contents.prefixes.insert(prefix, namespace);
        }
        Ok(contents)
    }

    fn normalise(&self, mut triple: Triple, blanks: &mut BlankNodeLabels) -> Result<Triple> {
        if let NamedOrBlankNode::BlankNode(node) = &mut triple.subject {
            blanks.rename(node);
        }
        if let Term::BlankNode(node) = &mut triple.object {
            blanks.rename(node);
        }
        if let Term::Literal(literal) = triple.object {
            if let Err(cause) = value::validate(literal.as_ref()) {
                let Triple { subject, predicate, .. } = triple;
                return Err(
                    self.error(format!("ill-typed value in {subject} {predicate} {literal}: {cause}"))
                );
            }
            triple.object = value::normalised(literal).into();
        }
        Ok(triple)
    }

    pub(super) fn rules(&self, text: &str) -> Result<Rules> {
        Rules::parse(text, &self.address, &self.address).map_err(|cause| self.error(cause))
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::Rdf { path: self.path.clone(), cause: cause.to_string() }
    }
}

impl Contents {
    fn record_header(&mut self, triple: &Triple) {
        let Term::NamedNode(object) = &triple.object else { return };
        match (triple.predicate.as_str().strip_prefix(OWL), &triple.subject) {
            (Some("imports"), _) => self.imports.push(object.as_str().to_owned()),
            (Some("versionIRI"), _) => self.names.push(object.as_str().to_owned()),
            (None, NamedOrBlankNode::NamedNode(subject))
                if triple.predicate == rdf::TYPE && object.as_str().strip_prefix(OWL) == Some("Ontology") =>
            {
                self.names.push(subject.as_str().to_owned());
            }
            _ => {}
        }
    }
}

pub(super) fn term_too_large() -> String {
    format!("a term is larger than the limit of {} MiB", limits::TERM_BYTES >> 20)
}

fn format_of(extension: &str) -> Option<RdfFormat> {
    match extension {
        "owl" | "rdfs" => Some(RdfFormat::RdfXml),
        "n3" | "turtle" => Some(RdfFormat::Turtle),
        _ => RdfFormat::from_extension(extension),
    }
}

/// Labels blank nodes by file and order of appearance, so that labels are stable and unique across files.
struct BlankNodeLabels {
    file: String,
    seen: IndexSet<BlankNode>,
}

impl BlankNodeLabels {
    fn new(address: &str) -> Self {
        Self { file: blake3::hash(address.as_bytes()).to_hex()[..12].to_owned(), seen: IndexSet::new() }
    }

    fn rename(&mut self, node: &mut BlankNode) {
        let (number, _) = self.seen.insert_full(node.clone());
        *node = BlankNode::new_unchecked(format!("f{}n{number}", self.file));
    }
}
