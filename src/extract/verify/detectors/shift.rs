//! Rows have gained or lost a cell, and a field that is picked by its position now gives other values.

use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::thresholds::{SIMILAR_NUMBERS, UNUSUAL};
use crate::extract::verify::{Code, Evidence, Profile};
use crate::extract::wrapper::Place;

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    let Some(old) = pages.old else { return };
    for column in
        pages.columns.iter().filter(|column| pages.mapping.fields[column.field].value.is_positional())
    {
        let label = &pages.mapping.entities[pages.mapping.fields[column.field].entity].label;
        let width = |profile: &Profile| {
            let coverage = profile.entities.get(label).filter(|coverage| coverage.cells > 0)?;
            Some(coverage.cells as f64 / coverage.records as f64)
        };
        let Some((before, now)) = width(old.profile).zip(width(pages.new.profile)) else { continue };
        if (before - now).abs() > 0.5 {
            let neighbours = pages.columns.iter().filter(|other| other.group == column.group);
            let is_moved = |&(at, pair): &(usize, &(&[String], &[String]))| match *pair {
                ([old], [new]) if old != new => {
                    !is_similar(old, new) || neighbours.clone().any(|it| it.pairs[at].0 == pair.1)
                }
                _ => false,
            };
            let hits = column.pairs.iter().enumerate().filter(is_moved).count();
            let message =
                || format!("has other values since its rows went from {before:.0} cells to {now:.0}");
            let tally = Tally::new(hits, column.pairs.len(), UNUSUAL);
            evidence.add(Code::ColumnsShifted, Some(Place::Field(column.field)), tally, message);
        }
    }
}

fn is_similar(old: &str, new: &str) -> bool {
    let ratio = old.parse::<f64>().ok().zip(new.parse::<f64>().ok()).map(|(old, new)| new / old);
    ratio.is_some_and(|ratio| (1.0 / SIMILAR_NUMBERS..SIMILAR_NUMBERS).contains(&ratio))
}
