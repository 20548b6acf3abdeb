//! Measures the precision and recall of any mapping on labelled examples.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::{Examples, Unexplained};
use crate::base::error::{Error, Result};
use crate::base::project;
use crate::extract::mapping::{Mapping, Part};
use crate::extract::source::{Location, Page};
use crate::extract::wrapper::ParsedPage;
use crate::extract::wrapper::indexed::IndexedPage;
use crate::tools::assessment::{Assessment, DataSet, Metric};

/// A mapping's values, measured against the examples'.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// Of the values that it reads in the labelled records, the share that is right.
    pub precision: f64,
    /// Of the examples' values, the share that it reads.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
    /// Whether the mapping was made from one of these pages, which makes the figures optimistic.
    pub on_training_data: bool,
    /// The values on which the two differ.
    pub unexplained: Vec<Unexplained>,
    /// The same figures, in the form that a knowledge base records.
    #[serde(skip)]
    pub assessment: Assessment,
}

impl Examples {
    /// Runs a mapping on the example pages. A page that its `source.start` names counts as training data.
    pub fn score(&self, mapping: &Mapping) -> Result<Score> {
        self.refuse_unreachable_terms(mapping)?;
        let pages = self.read_pages(mapping)?;
        let parsed: Vec<ParsedPage> = pages.iter().map(|page| self.parse_page(page)).try_collect()?;
        let indexes = parsed.iter().map(|parsed| IndexedPage::new(parsed.evaluator())).collect_vec();
        let unexplained = self.evaluate(mapping, &pages.iter().collect_vec(), &indexes)?.unexplained;

        let wanted = self.records().flat_map(|record| record.values().flatten()).count();
        let extra = unexplained.iter().filter(|value| value.is_false_positive()).count();
        let right = wanted.saturating_sub(unexplained.len() - extra);
        let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        let (precision, recall, f1) =
            (share(right, right + extra), share(right, wanted), share(2 * right, wanted + right + extra));

        let content = self.pages.iter().zip(&pages);
        let content = content.map(|(example, page)| format!("{} {}", page.hash, json!(example.records)));
        let data = DataSet::new(format!("{wanted} example values"), content.sorted());
        let on_training_data = pages.iter().any(|page| is_start(mapping, page));
        let figures = [(Metric::Precision, precision), (Metric::Recall, recall), (Metric::F1, f1)];
        let assessment = Assessment::of_mapping(mapping, &data, on_training_data, &figures);
        Ok(Score { precision, recall, f1, on_training_data, unexplained, assessment })
    }

    /// Examples are flat records, so a value elsewhere in the mapping would wrongly count as missed.
    fn refuse_unreachable_terms(&self, mapping: &Mapping) -> Result<()> {
        let properties = mapping.fields.iter().filter(|field| field.predicate.is_some());
        let (outer, nested): (Vec<_>, Vec<_>) = properties
            .filter(|field| self.terms.contains_key(&field.name))
            .partition(|field| mapping.entities[field.entity].parent.is_none());
        let complaint = match nested.iter().find(|field| outer.iter().all(|other| other.name != field.name)) {
            Some(field) => format!("`{}` is in a nested entity", field.name),
            None if outer.is_empty() => "none of them is".to_owned(),
            None => return Ok(()),
        };
        Err(Error::Usage(format!(
            "the examples' terms must be `properties` of the mapping's outermost entities, and {complaint}"
        )))
    }
}

fn is_start(mapping: &Mapping, page: &Page) -> bool {
    mapping.source.starts.iter().any(|start| match (&start.location.parts[..], &page.location) {
        ([Part::Text(path)], Location::File(file)) => {
            project::absolute(&mapping.path.with_file_name(path)) == *file
        }
        ([Part::Text(address)], _) => *address == page.address,
        _ => false,
    })
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { precision, recall, f1, on_training_data, unexplained, .. } = self;
        unexplained.iter().try_for_each(|value| writeln!(out, "{value}"))?;
        let caveat = if *on_training_data { " (on pages that the mapping was made from)" } else { "" };
        writeln!(out, "precision: {precision:.3}; recall: {recall:.3}; F1: {f1:.3}{caveat}")
    }
}
