//! The old texts are still read, but with more around them, or cut short.

use itertools::Itertools;

use crate::base::hint::quote;
use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::thresholds::{POSSIBLE, RARE, SOUGHT};
use crate::extract::verify::{Code, Evidence, TextClass};
use crate::extract::wrapper::Place;

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    for column in &pages.columns {
        let lost =
            column.lost.iter().filter(|old| TextClass::of(old) == TextClass::Text && !old.contains("://"));
        let partner = |old| {
            column.gained.iter().take(SOUGHT * 10).find(|new| is_padded(old, new) || is_shortened(old, new))
        };
        let hits = lost.take(SOUGHT).filter_map(|&old| Some((old, *partner(old)?))).collect_vec();
        let Some(&(old, new)) = hits.first() else { continue };
        // A name may honestly get longer, but not get a label.
        let is_labelled = new.strip_suffix(old).is_some_and(|start| start.trim_end().ends_with(':'));
        let honest = if is_labelled || is_shortened(old, new) { RARE } else { POSSIBLE };
        let tally = Tally::new(hits.len(), column.old.iter().unique().count().min(SOUGHT), honest);
        let how = if is_shortened(old, new) { "cut short" } else { "with more around them" };
        let message = || format!("now gives its old values {how}: {} for {}", quote(new), quote(old));
        evidence.add(Code::ValuesWrapped, Some(Place::Field(column.field)), tally, message);
    }
}

fn is_padded(old: &str, new: &str) -> bool {
    new.split_once(old).is_some_and(|(_, after)| !after.starts_with(char::is_numeric))
}

fn is_shortened(old: &str, new: &str) -> bool {
    let start = new.strip_suffix('…').or_else(|| new.strip_suffix("...")).map(str::trim_end);
    start.is_some_and(|start| {
        !start.is_empty()
            && old.len() > new.len()
            && old.starts_with(start)
            && !old.ends_with('…')
            && !old.ends_with("...")
    })
}
