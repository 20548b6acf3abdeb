//! A linkage file, read with the same checks and steps as a mapping.

use std::path::Path;

use itertools::Itertools;
use oxigraph::model::NamedNode;

use super::Compiler;
use crate::link::Kind;
use crate::mapping::yaml::{self, Node};
use crate::mapping::{Comparison, Linkage, Mistakes, keys};
use crate::ontology::Ontology;
use crate::prefixes::Prefixes;
use crate::{project, sparql};

const SAME_AS: &str = "http://www.w3.org/2002/07/owl#sameAs";
const HEAVIEST: f64 = 100.0;

pub fn linkage(text: &str, path: &Path, prefixes: Prefixes) -> Result<Linkage, Mistakes> {
    let text = text.trim_start_matches('\u{feff}');
    let report = |list| Mistakes::new(path.display().to_string(), text.to_owned(), list);
    let (mut mistakes, ontology) = (Vec::new(), Ontology::default());
    let root = yaml::parse(text, &mut mistakes).map_err(|mistake| report(vec![mistake]))?;
    let mut compiler = Compiler { prefixes, ..Compiler::new(text, mistakes, &ontology) };
    let linkage = compiler.linkage(&root, path);
    linkage.filter(|_| compiler.mistakes.is_empty()).ok_or_else(|| report(compiler.mistakes))
}

impl<'a> Compiler<'a> {
    fn linkage(&mut self, root: &'a Node, path: &Path) -> Option<Linkage> {
        self.section(root, &keys::LINKAGE).then_some(())?;
        self.declare_prefixes(root);
        let left = self.required(root, "left").and_then(|node| self.entity_set(node));
        let right = root.get("right").map_or_else(|| left.clone(), |node| self.entity_set(node));
        let compared = self.required(root, "compare").map_or(&[][..], Node::items);
        let [reference, decisions] = ["reference", "decisions"].map(|key| {
            root.get(key).and_then(|node| self.text(node)).map(|file| path.with_file_name("").join(file))
        });
        let predicate = root.get("predicate").and_then(|node| self.parsed_term(node));
        Some(Linkage {
            name: self.name(root, path),
            path: project::absolute(path),
            prefixes: self.prefixes.clone(),
            comparisons: compared.iter().filter_map(|node| self.comparison(node)).collect(),
            predicate: predicate.unwrap_or_else(|| NamedNode::new_unchecked(SAME_AS)),
            threshold: root.get("threshold").and_then(|node| self.positive(node, 1.0)),
            one_to_one: self.flag(root.get("one_to_one")).unwrap_or(left != right),
            reference,
            decisions,
            sides: [left?, right?],
        })
    }

    fn required(&mut self, node: &'a Node, key: &str) -> Option<&'a Node> {
        let value = node.get(key).filter(|value| !value.items().is_empty());
        self.noted(node, value.ok_or_else(|| format!("`{key}` is missing here")))
    }

    fn parsed_term(&mut self, node: &'a Node) -> Option<NamedNode> {
        let text = self.text(node)?;
        self.term(node, text)
    }

    fn positive(&mut self, node: &'a Node, most: f64) -> Option<f64> {
        self.parsed(node, |text| {
            let number = text.parse().ok().filter(|number| *number > 0.0 && *number <= most);
            number.ok_or_else(|| format!("expected a number above 0, and at most {most}"))
        })
    }

    /// The pattern for a class, or for a map with `a` and `where`.
    fn entity_set(&mut self, node: &'a Node) -> Option<String> {
        let is_map = node.entries().is_some() && self.section(node, &keys::ENTITY_SET);
        let classes = if is_map { node.get("a").map_or(&[][..], Node::items) } else { node.items() };
        let mut pattern = classes
            .iter()
            .filter_map(|class| self.class(class))
            .map(|class| format!("?entity a {class} .\n"))
            .join("");
        if let Some(written) = node.get("where") {
            pattern += self.text(written)?;
            let variables = self.noted(written, self.variables_of(&pattern))?;
            if !variables.iter().any(|variable| variable == "entity") {
                self.error(written, "the pattern does not bind `?entity`");
            }
        } else if classes.is_empty() {
            self.error(node, "say which entities are meant, with `a` or `where`");
        }
        Some(pattern)
    }

    fn variables_of(&self, pattern: &str) -> Result<Vec<String>, String> {
        let query = sparql::Query::parse(&format!("SELECT * {{ {pattern}\n}}"), &self.prefixes);
        Ok(query.map_err(|error| error.to_string())?.columns().unwrap_or_default())
    }

    fn comparison(&mut self, node: &'a Node) -> Option<Comparison> {
        let is_map = node.entries().is_some() && self.section(node, &keys::COMPARISON);
        let left = if is_map { self.required(node, "left") } else { Some(node) }
            .and_then(|node| self.property_path(node));
        let right = node.get("right").map_or_else(|| left.clone(), |node| self.property_path(node));
        let kind = node.get("as").and_then(|node| self.choice(node, keys::KINDS));
        Some(Comparison {
            kind: keys::KINDS
                .iter()
                .zip(Kind::ALL)
                .find(|(name, _)| Some(**name) == kind)
                .map(|(_, kind)| kind),
            steps: self.steps(node),
            weight: node.get("weight").and_then(|node| self.positive(node, HEAVIEST)).unwrap_or(1.0) as f32,
            line: node.line,
            paths: [left?, right?],
        })
    }

    fn property_path(&mut self, node: &'a Node) -> Option<String> {
        let text = self.text(node)?;
        match self.variables_of(&format!("?entity ({text}) ?value")) {
            Ok(_) => Some(text.to_owned()),
            // It may still be an IRI without its angle brackets.
            Err(_) => Some(self.term(node, text)?.to_string()),
        }
    }
}
