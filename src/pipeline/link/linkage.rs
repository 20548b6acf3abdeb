//! A linkage file: which entities to compare, and by what. The mapping compiler reads and checks it.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use oxigraph::model::NamedNode;

use super::matcher::ValueKind;
use crate::base::error::Result;
use crate::base::prefixes::Prefixes;
use crate::base::project;
use crate::base::vocab::owl;
use crate::extract::mapping::yaml::Node;
use crate::extract::mapping::{Compiler, Step, compile_other, keys, read_text};
use crate::rdf::sparql;

const MAX_WEIGHT: f64 = 100.0;

pub struct Linkage {
    pub name: String,
    pub path: PathBuf,
    pub prefixes: Prefixes,
    /// The SPARQL patterns that bind `?entity` on the left and on the right.
    pub sides: [String; 2],
    pub comparisons: Vec<Comparison>,
    pub predicate: NamedNode,
    pub threshold: Option<f64>,
    pub one_to_one: bool,
    pub reference: Option<PathBuf>,
    pub decisions: Option<PathBuf>,
}

pub struct Comparison {
    /// A SPARQL property path for each side.
    pub paths: [String; 2],
    pub kind: Option<ValueKind>,
    pub steps: Vec<Step>,
    pub weight: f32,
    pub line: usize,
}

impl Linkage {
    /// Reads a linkage file, which may use `prefixes` without declaring them.
    pub fn load(path: &Path, prefixes: Prefixes) -> Result<Self> {
        let text = read_text(path, "linkage")?;
        Ok(compile_other(&text, path, prefixes, |compiler, root| compile(compiler, root, path))?)
    }

    /// Whether it looks for duplicates within one set.
    pub fn is_within_one_set(&self) -> bool {
        self.sides[0] == self.sides[1]
    }
}

fn compile<'a>(compiler: &mut Compiler<'a>, root: &'a Node, path: &Path) -> Option<Linkage> {
    compiler.section(root, &keys::LINKAGE).then_some(())?;
    compiler.declare_prefixes(root);
    let left = required(compiler, root, "left").and_then(|node| entity_set(compiler, node));
    let right = root.get("right").map_or_else(|| left.clone(), |node| entity_set(compiler, node));
    let compared = required(compiler, root, "compare").map_or(&[][..], Node::items);
    let [reference, decisions] = ["reference", "decisions"].map(|key| {
        root.get(key).and_then(|node| compiler.text(node)).map(|file| path.with_file_name("").join(file))
    });
    let predicate =
        root.get("predicate").and_then(|node| compiler.text(node).and_then(|text| compiler.term(node, text)));
    Some(Linkage {
        name: compiler.name(root, path),
        path: project::absolute(path),
        prefixes: compiler.prefixes.clone(),
        comparisons: compared.iter().filter_map(|node| comparison(compiler, node)).collect(),
        predicate: predicate.unwrap_or_else(|| owl::SAME_AS.into()),
        threshold: root.get("threshold").and_then(|node| positive(compiler, node, 1.0)),
        one_to_one: compiler.flag(root.get("one_to_one")).unwrap_or(left != right),
        reference,
        decisions,
        sides: [left?, right?],
    })
}

fn required<'a>(compiler: &mut Compiler<'a>, node: &'a Node, key: &str) -> Option<&'a Node> {
    let value = node.get(key).filter(|value| !value.items().is_empty());
    compiler.or_report(node, value.ok_or_else(|| format!("`{key}` is missing here")))
}

fn positive<'a>(compiler: &mut Compiler<'a>, node: &'a Node, max: f64) -> Option<f64> {
    compiler.parsed(node, |text| {
        let number = text.parse().ok().filter(|number| *number > 0.0 && *number <= max);
        number.ok_or_else(|| format!("expected a number above 0, and at most {max}"))
    })
}

/// The SPARQL pattern for a class, or for a map with `a` and `where`.
fn entity_set<'a>(compiler: &mut Compiler<'a>, node: &'a Node) -> Option<String> {
    let is_map = node.entries().is_some() && compiler.section(node, &keys::ENTITY_SET);
    let classes = if is_map { node.get("a").map_or(&[][..], Node::items) } else { node.items() };
    let iris = classes.iter().filter_map(|class| compiler.class(class));
    let mut pattern = iris.map(|class| format!("?entity a {class} .\n")).join("");
    if let Some(written) = node.get("where") {
        pattern += compiler.text(written)?;
        let variables = variables_of(compiler, &pattern);
        let variables = compiler.or_report(written, variables)?;
        if !variables.iter().any(|variable| variable == "entity") {
            compiler.error(written, "the pattern does not bind `?entity`");
        }
    } else if classes.is_empty() {
        compiler.error(node, "say which entities are meant, with `a` or `where`");
    }
    Some(pattern)
}

fn variables_of(compiler: &Compiler<'_>, pattern: &str) -> Result<Vec<String>, String> {
    let query = sparql::Query::parse(&format!("SELECT * {{ {pattern}\n}}"), &compiler.prefixes);
    Ok(query.map_err(|error| error.to_string())?.columns().unwrap_or_default())
}

fn comparison<'a>(compiler: &mut Compiler<'a>, node: &'a Node) -> Option<Comparison> {
    let is_map = node.entries().is_some() && compiler.section(node, &keys::COMPARISON);
    let left = if is_map { required(compiler, node, "left") } else { Some(node) }
        .and_then(|node| property_path(compiler, node));
    let right = node.get("right").map_or_else(|| left.clone(), |node| property_path(compiler, node));
    let kind = node.get("as").and_then(|node| compiler.choice(node, keys::KINDS));
    Some(Comparison {
        kind: keys::KINDS.iter().position(|name| Some(*name) == kind).map(|at| ValueKind::ALL[at]),
        steps: compiler.steps(node),
        weight: node.get("weight").and_then(|node| positive(compiler, node, MAX_WEIGHT)).unwrap_or(1.0)
            as f32,
        line: node.line,
        paths: [left?, right?],
    })
}

fn property_path<'a>(compiler: &mut Compiler<'a>, node: &'a Node) -> Option<String> {
    let text = compiler.text(node)?;
    match variables_of(compiler, &format!("?entity ({text}) ?value")) {
        Ok(_) => Some(text.to_owned()),
        // It may still be an IRI without its angle brackets.
        Err(_) => Some(compiler.term(node, text)?.to_string()),
    }
}
