//! Compiles the YAML tree into a [`Mapping`].
//!
//! Each file adds the methods for one part of the language to [`Compiler`]. A method that finds a mistake
//! records it and goes on, so the user sees all mistakes at once. Entities take two passes (declare, then
//! define). Fields are compiled on demand, depth first, which sorts them topologically.

mod entities;
mod facts;
mod fields;
mod nodes;
mod source;
mod steps;
mod terms;
mod typing;
mod values;

use std::path::Path;

use jiff::tz::TimeZone;

pub use self::entities::is_entity;
use self::nodes::unknown;
use super::yaml::{self, Node};
use super::{Checks, Embedded, Entity, EntityId, Field, FieldId, Mapping, Syntax, keys, needs};
use crate::base::error::{Mistake, Mistakes};
use crate::base::html::Needs;
use crate::base::iri;
use crate::base::prefixes::Prefixes;
use crate::base::project::{self, Project};
use crate::base::value::Locale;
use crate::rdf::ontology::{Ontology, Vocabulary};

/// A warning that `check` drops if the texts on the sample pages are all addresses.
pub const TEXT_AS_LINK: &str = "an object property is given text, which is a literal unless it is an address";

/// The entity from which a value's names are looked up. `None` is the page itself.
type Scope = Option<EntityId>;

pub struct Compiler<'a> {
    yaml: &'a str,
    mistakes: Vec<Mistake>,
    vocabulary: Vocabulary<'a>,
    pub prefixes: Prefixes,
    base: String,
    locale: Option<Locale>,
    timezone: Option<TimeZone>,
    missing: Vec<String>,
    /// The columns of `source.query`, and those of them that values use.
    columns: Vec<String>,
    used_columns: Vec<String>,
    entities: Vec<Entity>,
    fields: Vec<Field>,
    /// Each field's role and YAML nodes, by its id.
    declarations: Vec<fields::Declaration<'a>>,
    /// The stack of fields that are being compiled, to detect cycles.
    in_progress: Vec<FieldId>,
    /// The compiled fields, in dependency order.
    order: Vec<FieldId>,
}

pub fn compile(text: &str, path: &Path) -> Result<Mapping, Mistakes> {
    let text = text.trim_start_matches('\u{feff}');
    let mut mistakes = Vec::new();
    let root = yaml::parse(text, &mut mistakes)
        .map_err(|mistake| Mistakes::new(path.display().to_string(), text.to_owned(), vec![mistake]))?;
    compile_tree(&root, text, path, mistakes)
}

/// Compiles a tree whose nodes point into `text`. `mistakes` are those that were found in it so far.
pub fn compile_tree(
    root: &Node,
    text: &str,
    path: &Path,
    mut mistakes: Vec<Mistake>,
) -> Result<Mapping, Mistakes> {
    let report = |list| Mistakes::new(path.display().to_string(), text.to_owned(), list);
    let folder = project::absolute(path).with_file_name("");
    let project = Project::of_mapping(path);
    let ontology = read_ontology(root, &folder, &project, &mut mistakes);

    let mut compiler = Compiler::new(text, mistakes, &ontology);
    compiler.section(root, &keys::MAPPING);
    compiler.settings(root);
    let name = compiler.name(root, path);
    let embedded = root.get("embedded").and_then(|node| compiler.embedded(node));
    let checks = compiler.checks(root.get("verify"));
    let query = root.get("source").and_then(|node| compiler.query(node.get("query")?, &folder));
    let declared = compiler.declare_entities(root, embedded.is_some());
    compiler.define_entities(&declared);
    let source = root.get("source").map(|node| compiler.source(node, query, &folder)).unwrap_or_default();
    let notify = root.get("notify").and_then(|node| compiler.notify(node, &folder));
    let keeps_totals = compiler.flag(root.get("totals")).unwrap_or(false);
    let page_fields = compiler.lay_out_fields();
    compiler.mark_measures();

    let Compiler { mistakes, prefixes, base, entities, fields, .. } = compiler;
    if mistakes.iter().any(|mistake| !mistake.is_warning) {
        return Err(report(mistakes));
    }
    let mut hasher = blake3::Hasher::new();
    hasher.update(env!("CARGO_PKG_VERSION").as_bytes()).update(text.as_bytes());
    for document in &ontology.documents {
        hasher.update(document.file.hash.as_bytes());
    }
    let mut mapping = Mapping {
        name,
        path: project::absolute(path),
        project,
        hash: hasher.finalize().to_string(),
        base,
        prefixes,
        ontology,
        source,
        entities,
        fields,
        page_fields,
        embedded,
        keeps_totals,
        checks,
        notify,
        needs: Needs::whole(),
        formats: Vec::new(),
        warnings: report(mistakes),
    };
    mapping.needs = needs::of(&mapping);
    mapping.formats = needs::formats(&mapping);
    Ok(mapping)
}

/// Compiles another kind of YAML file, such as a linkage, with the checks and steps of mappings.
pub fn compile_other<T>(
    text: &str,
    path: &Path,
    prefixes: Prefixes,
    build: impl for<'a> FnOnce(&mut Compiler<'a>, &'a Node) -> Option<T>,
) -> Result<T, Mistakes> {
    let text = text.trim_start_matches('\u{feff}');
    let report = |list| Mistakes::new(path.display().to_string(), text.to_owned(), list);
    let (mut mistakes, ontology) = (Vec::new(), Ontology::default());
    let root = yaml::parse(text, &mut mistakes).map_err(|mistake| report(vec![mistake]))?;
    let mut compiler = Compiler { prefixes, ..Compiler::new(text, mistakes, &ontology) };
    let built = build(&mut compiler, &root);
    built.filter(|_| compiler.mistakes.is_empty()).ok_or_else(|| report(compiler.mistakes))
}

fn read_ontology(root: &Node, folder: &Path, project: &Project, mistakes: &mut Vec<Mistake>) -> Ontology {
    let mut ontology = Ontology::default();
    for node in root.list("ontology") {
        let cause = match node.text() {
            Some(text) if text.contains("://") => {
                "an ontology is not fetched; save it beside the mapping".to_owned()
            }
            Some(text) if !node.is_null() => {
                match ontology.add(&project::absolute(&folder.join(text)), project) {
                    Ok(()) => continue,
                    Err(error) => error.to_string(),
                }
            }
            _ => "expected the path of a file".to_owned(),
        };
        mistakes.push(Mistake::new(node.span.clone(), format!("cannot read the ontology: {cause}")));
    }
    ontology
}

impl<'a> Compiler<'a> {
    fn new(yaml: &'a str, mistakes: Vec<Mistake>, ontology: &'a Ontology) -> Self {
        let mut prefixes = Prefixes::well_known();
        // The first file is the user's own, so its prefixes win.
        for document in ontology.documents.iter().rev() {
            prefixes.extend(&document.contents.prefixes);
        }
        Self {
            yaml,
            mistakes,
            vocabulary: ontology.vocabulary(),
            prefixes,
            base: "https://example.org/".to_owned(),
            locale: None,
            timezone: None,
            missing: Vec::new(),
            columns: Vec::new(),
            used_columns: Vec::new(),
            entities: Vec::new(),
            fields: Vec::new(),
            declarations: Vec::new(),
            in_progress: Vec::new(),
            order: Vec::new(),
        }
    }

    fn settings(&mut self, root: &'a Node) {
        let base = root.get("base");
        if base.is_none() {
            self.error(root, "the mapping has no `base`")
                .help("add the start of its IRIs, such as `base: https://example.org/id/`");
        }
        if let Some(base) = base.and_then(|node| self.absolute_iri(node)) {
            self.base = if base.ends_with(['/', '#', ':']) { base.to_owned() } else { format!("{base}/") };
        }
        self.declare_prefixes(root);
        self.locale = root.get("locale").and_then(|node| self.parsed(node, Locale::new));
        self.timezone = root.get("timezone").and_then(|node| self.parsed(node, typing::timezone));
        self.missing = self.missing_texts(root);
    }

    pub fn declare_prefixes(&mut self, root: &'a Node) {
        for (prefix, _, node) in self.entries_under(root, "prefixes") {
            if let Some(namespace) = self.absolute_iri(node) {
                self.prefixes.insert(prefix.trim_end_matches(':'), namespace);
            }
        }
    }

    fn absolute_iri(&mut self, node: &'a Node) -> Option<&'a str> {
        self.parsed(node, |text| {
            let text = text.trim_matches(['<', '>']);
            let invalid = || format!("`{text}` is not an absolute IRI, such as `https://example.org/id/`");
            iri::is_valid(text).then_some(text).ok_or_else(invalid)
        })
    }

    /// The name, percent-encoded because it is the fragment of its graphs' IRIs.
    pub fn name(&mut self, root: &'a Node, path: &Path) -> String {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut name = String::new();
        iri::push_part(&mut name, root.get("name").and_then(|node| self.text(node)).unwrap_or(&stem));
        name
    }

    fn embedded(&mut self, node: &'a Node) -> Option<Embedded> {
        let mut embedded = Embedded { syntaxes: Syntax::ALL.to_vec(), types: Vec::new(), axioms: false };
        let mut syntaxes = Some(node);
        if let Some(flag) = nodes::as_flag(node) {
            return flag.then_some(embedded);
        } else if node.entries().is_some() {
            self.section(node, &keys::EMBEDDED);
            syntaxes = node.get("syntaxes");
            embedded.axioms = self.flag(node.get("axioms")).unwrap_or(false);
            let types = node.list("types").iter();
            embedded.types = types.filter_map(|node| Some(self.class(node)?.into_string())).collect();
        }
        if let Some(syntaxes) = syntaxes {
            let named = |text: &str| {
                let name = text.replace('-', "");
                let syntax = Syntax::ALL.into_iter().find(|syntax| syntax.name().eq_ignore_ascii_case(&name));
                syntax.ok_or_else(|| unknown("syntax", text, Syntax::ALL.map(Syntax::name)))
            };
            embedded.syntaxes = syntaxes.items().iter().filter_map(|node| self.parsed(node, named)).collect();
        }
        Some(embedded)
    }

    fn checks(&mut self, node: Option<&'a Node>) -> Checks {
        let all = node.and_then(nodes::as_flag);
        let section = node.filter(|node| all.is_none() && self.section(node, &keys::VERIFY));
        let mut check = |key| self.flag(section.and_then(|node| node.get(key))).or(all).unwrap_or(true);
        Checks {
            records: check("records"),
            fields: check("fields"),
            links: check("links"),
            values: check("values"),
        }
    }
}
