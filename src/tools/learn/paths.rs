//! Generates the candidate paths from a record to a value: by selector, label, heading, column or JSONPath.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::labels::{self, LABEL_BYTES, Label};
use super::rule::{Anchor, Path};
use super::selectors::{self, Costed, costed};
use super::spec::Sample;
use crate::base::html::Boilerplate::{Dropdown, Footer, Menu, Sidebar};
use crate::base::html::{self, Node, Selector, lineage};
use crate::extract::mapping::names;
use crate::extract::wrapper::indexed::{IndexedPage, JsonLeaf, PageValue, ValueLocation, key};
use crate::tools::inspect::dom::{inner_elements, is_element, is_named};

/// How many elements after a record may still belong to it, as the second row of a listing does.
const SIBLINGS: usize = 2;

/// The candidate paths so far, each with its lowest cost.
pub struct Paths {
    costs: BTreeMap<Path, f64>,
    /// The words of the field's name. A path that contains one is more likely to be right.
    name: Vec<String>,
    /// Whether there are several example records, which can tell a label from a neighbouring value.
    has_several: bool,
    /// The labels beside which the value is an element of its own.
    marked: BTreeSet<String>,
    /// The extra cost of every path to the current spot.
    extra: f64,
}

/// The elements after a record that a selector starting with `+` can reach.
pub fn siblings<'a>(record: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    record.next_siblings().filter(is_element).take(SIBLINGS)
}

impl Paths {
    pub fn new(name: &str, has_several: bool) -> Self {
        let name = selectors::words(name).into_iter().filter(|word| word.len() > 2).collect();
        Self { costs: BTreeMap::new(), name, has_several, marked: BTreeSet::new(), extra: 0.0 }
    }

    /// The paths, cheapest first.
    pub fn ranked(self) -> Vec<(Path, f64)> {
        // The value's own element is safer than the label's whole line, which may hold more on another page.
        let is_loose = |path: &Path| path.css.is_none() && self.marked.contains(&path.names());
        let mut costs = self.costs.into_iter().collect_vec();
        costs.iter_mut().filter(|(path, _)| is_loose(path)).for_each(|(_, cost)| *cost += 1.0);
        costs.into_iter().sorted_by(|one, other| one.1.total_cmp(&other.1)).collect()
    }

    /// Whether a text contains a word of the field's name.
    fn mentions_field(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.name.iter().any(|word| text.contains(word))
    }

    fn add(&mut self, path: Path, cost: f64) {
        let cost = cost + self.extra - if self.mentions_field(&path.names()) { 0.7 } else { 0.0 };
        self.costs.entry(path).and_modify(|known| *known = known.min(cost)).or_insert(cost);
    }

    /// Adds the paths to a spot. `part` is the key of the value, if that is only a part of the spot's text.
    pub fn add_spot<'a>(
        &mut self,
        sample: &Sample<'_, 'a>,
        page_value: &PageValue<'a>,
        part: Option<&str>,
        extra: f64,
    ) {
        self.extra = extra;
        let plain = Path::default();
        match &page_value.place {
            ValueLocation::Embedded(class, leaf) => {
                self.add_json(&Path { anchor: Anchor::Embedded(class.clone()), ..plain }, leaf, 0.6);
            }
            ValueLocation::Script(node, leaf) => {
                let start = html::raw_text(*node);
                let start = start.split(['=', '(', '{']).next().unwrap_or_default().trim();
                let by_start = format!("script:contains({})", selectors::string(start));
                let by_start = (1..LABEL_BYTES).contains(&start.len()).then_some(by_start);
                let names = selectors::names(*node).into_iter().take(1).map(|name| name.css);
                for css in names.chain(by_start).chain(["script[type*=json]".to_owned()]) {
                    self.add_json(&Path::css(css), leaf, 4.5);
                }
            }
            ValueLocation::Attribute(node, name) => {
                let cost = match *name {
                    "href" | "src" | "datetime" => 0.0,
                    "content" | "title" => 1.0,
                    _ => 2.0,
                };
                self.add_node(sample, *node, &Path { attribute: Some((*name).to_owned()), ..plain }, cost);
            }
            ValueLocation::OwnText(node) => {
                self.add_node(sample, *node, &Path { without: Some("*".to_owned()), ..plain }, 1.2);
            }
            ValueLocation::Element(node) => {
                self.add_node(sample, *node, &plain, 0.0);
                let Some(part) = part else { return };
                for label in labels::inside(*node, part) {
                    self.add_label(&label, &plain, 0.0);
                }
                if let Some(Costed { css, cost }) = cheapest_without(*node, part) {
                    self.add_node(sample, *node, &Path { without: Some(css), ..plain }, 0.9 + cost / 2.0);
                }
            }
        }
    }

    fn add_json(&mut self, start: &Path, leaf: &JsonLeaf, cost: f64) {
        let cost = cost + 0.3 * leaf.general.matches(['.', '[']).count().saturating_sub(1) as f64;
        self.add(Path { json: Some(leaf.general.clone()), ..start.clone() }, cost);
        self.add(Path { json: Some(leaf.exact.clone()), ..start.clone() }, cost + 4.0);
    }

    /// Adds the paths to an element. `end` says what is read from it.
    fn add_node<'a>(&mut self, sample: &Sample<'_, 'a>, node: Node<'a>, end: &Path, cost: f64) {
        let (record, line) = (sample.record, lineage(node).collect_vec());
        let is_aside = |&node: &Node| {
            html::is_hidden(node) || html::is_boilerplate(node, &[Menu, Sidebar, Footer, Dropdown])
        };
        let cost = cost + if line.iter().any(is_aside) { 1.5 } else { 0.0 };
        let with = |anchor: Anchor, css: String| Path { anchor, css: Path::css(css).css, ..end.clone() };
        if !line.contains(&record) {
            let sibling = siblings(record).position(|next| line.contains(&next));
            let (anchor, prefix, scope, extra) = match sibling {
                Some(at) => {
                    let steps = siblings(record).take(at + 1).collect_vec();
                    let prefix = steps.iter().map(|&step| format!("+ {} ", selectors::tag(step))).join("");
                    (Anchor::Record, prefix, steps[at], 1.0)
                }
                None => (Anchor::Closest("$".to_owned()), String::new(), sample.indexed.evaluator.root, 3.0),
            };
            for found in selectors::leading_to(node, scope) {
                let css = format!("{prefix}{}", found.css).trim_end().to_owned();
                self.add(with(anchor.clone(), css), cost + extra + found.cost);
            }
            return self.add_group(record, &line, end, cost);
        }
        for found in selectors::leading_to(node, record) {
            self.add(with(Anchor::Record, found.css), cost + found.cost);
        }
        let whole = end.attribute.is_none().then(|| costed(String::new(), 0.0));
        let subjects = selectors::subjects(node).into_iter().map(|end| costed(end.css, end.cost / 2.0));
        let (labels, headings) = (labels::before(node, record), labels::headings(node, record));
        let column = column_of(sample.indexed, &line);
        let is_marked = html::name(node) == Some("a")
            || (!html::is_block(node) && html::attribute(node, "class").is_some());
        self.marked.extend(labels.first().filter(|_| is_marked).map(|label| label.text.clone()));
        for Costed { css, cost: narrowing } in whole.into_iter().chain(subjects) {
            let cost = cost + narrowing;
            for (distance, label) in labels.iter().enumerate() {
                let cost = cost + 0.3 * distance as f64;
                self.add_label(label, &with(Anchor::Record, css.clone()), cost);
            }
            for heading in &headings {
                self.add(with(Anchor::Heading(heading.clone()), css.clone()), cost + 2.4);
            }
            if let Some(column) = &column {
                self.add(with(Anchor::Column(column.clone()), css), cost + 1.1);
            }
        }
    }

    /// Adds the paths to a value that a group of records shares, such as the heading of their section.
    fn add_group(&mut self, record: Node, line: &[Node], end: &Path, cost: f64) {
        let Some(group) = record.ancestors().find(|ancestor| line.contains(ancestor)) else { return };
        let starts = selectors::subjects(group);
        for (start, found) in starts.iter().cartesian_product(selectors::subjects(line[0])) {
            let anchor = Anchor::Closest(start.css.clone());
            let cost = cost + 2.0 + start.cost + found.cost;
            self.add(Path { anchor, css: Some(found.css), ..end.clone() }, cost);
        }
    }

    fn add_label(&mut self, label: &Label, end: &Path, cost: f64) {
        // Another page may have several such links, and so the plural of the label.
        let is_countable = end.css.as_deref() == Some("a") && self.mentions_field(&label.text);
        let names = if is_countable { label.with_plural() } else { vec![label.text.clone()] };
        self.add(Path { anchor: Anchor::Label(names), ..end.clone() }, cost + label.cost(self.has_several));
    }
}

/// The cheapest `without` selector that leaves only the value in the element's text.
fn cheapest_without(node: Node, part: &str) -> Option<Costed> {
    let inner = inner_elements(node).take(12);
    let choices = inner.flat_map(selectors::subjects).sorted_by(|one, other| one.cost.total_cmp(&other.cost));
    choices.unique_by(|choice| choice.css.clone()).find(|choice| {
        Selector::parse(&choice.css).is_ok_and(|without| key(&html::text(&[node], Some(&without))) == part)
    })
}

/// The column header of the cell that contains an element. `line` is the element and its ancestors.
fn column_of<'a>(indexed: &IndexedPage<'a>, line: &[Node<'a>]) -> Option<String> {
    let cell = *line.iter().find(|&&node| is_named(node, &["td", "th"]))?;
    let table = cell.ancestors().find(|&node| html::name(node) == Some("table"))?;
    let mut headers =
        indexed.evaluator.headers(table).into_iter().filter(|name| names::position(name).is_none());
    headers.find(|name| {
        let column = Path { anchor: Anchor::Column(name.clone()), ..Path::default() }.compile();
        column.is_some_and(|column| indexed.evaluator.records(&column, cell).contains(&cell))
    })
}
