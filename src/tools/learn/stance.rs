//! How an element stands in its record, to compare it with the elements of the examples.

use itertools::Itertools;

use super::rule::Rule;
use crate::base::html::{self, Node};

/// How many elements, from this one outwards, are compared.
const LEVELS: usize = 4;
/// How many nodes beside an element, and in it, are counted.
const COUNTED: usize = 200;

pub struct Stance {
    /// From the element outwards: each tag, its classes, and how many siblings have that tag.
    line: Vec<(String, String, usize)>,
    /// How many elements it holds.
    pub parts: usize,
}

impl Stance {
    pub fn of<'a>(node: Node<'a>, record: Node<'a>) -> Self {
        let shared = record.parent();
        let line = std::iter::once(node).chain(node.ancestors()).take(LEVELS);
        let line = line.take_while(|&outer| outer != record && Some(outer) != shared).map(|outer| {
            let classes = html::attribute(outer, "class").unwrap_or_default().split_whitespace();
            // A class with a digit is about one record, or about its value.
            let classes = classes.filter(|class| !class.contains(char::is_numeric)).sorted().join(" ");
            let siblings = outer.parent().filter(|&parent| Some(parent) != shared).into_iter();
            let namesakes = siblings.flat_map(|parent| parent.children().take(COUNTED));
            let namesakes = namesakes.filter(|&sibling| html::name(sibling) == html::name(outer)).count();
            (html::name(outer).unwrap_or_default().to_owned(), classes, namesakes)
        });
        let parts =
            node.descendants().skip(1).take(COUNTED).filter(|inner| inner.value().is_element()).count();
        Self { line: line.collect(), parts }
    }

    /// Whether the two have the same tags and classes.
    pub fn is_like(&self, other: &Self) -> bool {
        self.has_tags_of(other) && self.line.iter().zip(&other.line).all(|(own, other)| own.1 == other.1)
    }

    /// Whether the two agree in what the rule relies on: a bare tag may be anything, and a position may shift.
    pub fn suits(&self, example: &Self, rule: &Rule) -> bool {
        let css = rule.path.css.as_deref().unwrap_or_default();
        let is_named = css.rsplit(' ').next().is_some_and(|subject| subject.contains(['.', '#', ']', ')']))
            && !css.contains("-of-type");
        let is_counted = rule.cut.is_first || css.contains("-of-type");
        let agrees =
            self.line.first().zip(example.line.first()).is_none_or(|(own, other)| {
                is_named || (own.1 == other.1 && (!is_counted || own.2 == other.2))
            });
        self.has_tags_of(example) && agrees
    }

    fn has_tags_of(&self, other: &Self) -> bool {
        self.line.iter().map(|level| &level.0).eq(other.line.iter().map(|level| &level.0))
    }
}
