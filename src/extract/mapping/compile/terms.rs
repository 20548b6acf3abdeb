//! Expands the names of classes and properties, and checks them against the ontology.

use oxigraph::model::NamedNode;

use super::Compiler;
use crate::base::{hint, iri};
use crate::extract::mapping::yaml::Node;

impl<'a> Compiler<'a> {
    /// A prefixed name or a whole IRI, as an IRI.
    pub(super) fn expand(&self, text: &str) -> Result<String, String> {
        let bare = text.trim_matches(['<', '>']);
        let expanded = match (self.prefixes.expand(text), bare.split_once(':')) {
            (Some(expanded), _) => expanded,
            (None, Some((scheme, rest))) if bare != text || scheme == "urn" || rest.starts_with("//") => {
                bare.to_owned()
            }
            (None, Some((prefix, _))) => {
                let near = hint::nearest(prefix, self.prefixes.iter().map(|(known, _)| known));
                let help = near.map(|near| format!("did you mean `{near}:`?"));
                let help = help.as_deref().unwrap_or("declare it under `prefixes`");
                return Err(format!("unknown prefix `{prefix}:`; {help}"));
            }
            (None, None) => {
                return Err(format!(
                    "`{text}` has no prefix; write a term such as `schema:{text}`, or a whole IRI"
                ));
            }
        };
        if iri::is_valid(&expanded) { Ok(expanded) } else { Err(format!("`{text}` is not a valid IRI")) }
    }

    /// Expands a term, and records a mistake if its namespace is the ontology's but it is not defined there.
    pub fn term(&mut self, node: &Node, text: &str) -> Option<NamedNode> {
        let term = self.or_report(node, self.expand(text))?;
        if self.vocabulary.is_unknown(&term) {
            let help = match self.vocabulary.nearest(&term) {
                Some(near) => format!("did you mean `{}`?", self.short(&near)),
                None => "add it to the ontology, or use one of its terms".to_owned(),
            };
            self.error(node, format!("`{text}` is not in the ontology")).help(help);
        }
        Some(NamedNode::new_unchecked(term))
    }

    pub fn class(&mut self, node: &'a Node) -> Option<NamedNode> {
        let text = self.text(node)?;
        self.class_named(node, text)
    }

    pub(super) fn class_named(&mut self, node: &Node, text: &str) -> Option<NamedNode> {
        let class = self.term(node, text)?;
        if self.vocabulary.is_property(class.as_str()) && !self.vocabulary.is_class(class.as_str()) {
            self.error(node, format!("`{text}` is a property, but a class is expected here"));
        }
        Some(class)
    }

    pub(super) fn property(&mut self, node: &Node, text: &str) -> Option<NamedNode> {
        let property = self.term(node, text)?;
        if self.vocabulary.is_class(property.as_str()) && !self.vocabulary.is_property(property.as_str()) {
            self.error(node, format!("`{text}` is a class, but a property is expected here"));
        }
        Some(property)
    }

    /// Records a mistake for each class that is disjoint with the property's `domain` or `range`.
    pub(super) fn check_classes(
        &mut self,
        node: &Node,
        property: &NamedNode,
        relation: &'static str,
        classes: &[NamedNode],
    ) {
        for class in classes {
            if let Some(other) =
                self.vocabulary.conflicting_class(property.as_str(), relation, class.as_str())
            {
                let [property, other, class] =
                    [property.as_str(), other, class.as_str()].map(|term| self.short(term));
                let message =
                    format!("the {relation} of `{property}` is `{other}`, which is disjoint with `{class}`");
                self.error(node, message).help("every record would contradict the ontology");
            }
        }
    }

    pub(super) fn short(&self, iri: &str) -> String {
        self.prefixes.shorten(iri).unwrap_or_else(|| format!("<{iri}>"))
    }
}
