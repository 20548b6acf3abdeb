//! Describes the markup around an element, so that it can be compared with that of the examples.

use itertools::Itertools;

use super::rule::Rule;
use crate::base::html::{self, Node, lineage};
use crate::tools::inspect::dom::{classes, is_element};

/// How many elements, from this one outwards, are compared.
const LEVELS: usize = 4;
/// The most siblings and descendants that are counted.
const COUNTED: usize = 200;

pub struct Placement {
    /// From the element outwards: each tag, its classes, and how many siblings have that tag.
    line: Vec<(String, String, usize)>,
    /// How many elements it contains.
    pub parts: usize,
}

impl Placement {
    pub fn of<'a>(node: Node<'a>, record: Node<'a>) -> Self {
        let shared = record.parent();
        let line = lineage(node).take(LEVELS);
        let line = line.take_while(|&outer| outer != record && Some(outer) != shared).map(|outer| {
            // A class with a digit usually identifies one record or its value.
            let classes = classes(outer).filter(|class| !class.contains(char::is_numeric)).sorted().join(" ");
            let siblings = outer.parent().filter(|&parent| Some(parent) != shared).into_iter();
            let namesakes = siblings.flat_map(|parent| parent.children().take(COUNTED));
            let namesakes = namesakes.filter(|&sibling| html::name(sibling) == html::name(outer)).count();
            (html::name(outer).unwrap_or_default().to_owned(), classes, namesakes)
        });
        let parts = node.descendants().skip(1).take(COUNTED).filter(is_element).count();
        Self { line: line.collect(), parts }
    }

    /// Whether the two have the same tags and classes.
    pub fn is_like(&self, other: &Self) -> bool {
        self.has_tags_of(other) && self.line.iter().zip(&other.line).all(|(own, other)| own.1 == other.1)
    }

    /// Whether the two agree in what the rule relies on. A bare tag or a position needs a closer match.
    pub fn suits(&self, example: &Self, rule: &Rule) -> bool {
        let css = rule.path.css.as_deref().unwrap_or_default();
        let is_named = css.rsplit(' ').next().is_some_and(|subject| subject.contains(['.', '#', ']', ')']))
            && !css.contains("-of-type");
        let is_counted = rule.cut.is_first || css.contains("-of-type");
        let first = self.line.first().zip(example.line.first());
        let agrees = first.is_none_or(|(own, other)| own.1 == other.1 && (!is_counted || own.2 == other.2));
        self.has_tags_of(example) && (is_named || agrees)
    }

    fn has_tags_of(&self, other: &Self) -> bool {
        self.line.iter().map(|level| &level.0).eq(other.line.iter().map(|level| &level.0))
    }
}
