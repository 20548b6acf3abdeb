//! The old texts are still read, but run together, with more around them, or cut short.

use itertools::Itertools;

use crate::base::hint::quote;
use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::thresholds::{POSSIBLE, RARE, SOUGHT};
use crate::extract::verify::{Code, Evidence, TextClass};
use crate::extract::wrapper::Place;

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    for column in &pages.columns {
        let place = Some(Place::Field(column.field));
        let lists = column.pairs.iter().filter(|(old, _)| old.len() > 1);
        let mut joined = lists.clone().filter_map(|(old, new)| match new {
            [one] if !old.contains(one) && old.iter().all(|old| one.contains(old)) => Some(one),
            _ => None,
        });
        let tally = Tally::new(joined.clone().count(), lists.count(), RARE);
        let message =
            || format!("now gives its old values as one: {}", quote(joined.next().map_or("", |it| it)));
        evidence.add(Code::ValuesJoined, place, tally, message);

        let lost =
            column.lost.iter().filter(|old| TextClass::of(old) == TextClass::Text && !old.contains("://"));
        let partner = |old| {
            column.gained.iter().take(SOUGHT * 10).find(|new| is_padded(old, new) || is_shortened(old, new))
        };
        let hits = lost.take(SOUGHT).filter_map(|&old| Some((old, *partner(old)?))).collect_vec();
        let Some(&(old, new)) = hits.first() else { continue };
        // A text may honestly get longer, but only a name gets a start such as "Update:".
        let is_labelled = new.strip_suffix(old).is_some_and(|start| start.trim_end().ends_with(':'))
            && !pages.mapping.fields[column.stated].is_name();
        let honest = if is_labelled || is_shortened(old, new) { RARE } else { POSSIBLE };
        let tally = Tally::new(hits.len(), column.old.iter().unique().count().min(SOUGHT), honest);
        let how = if is_shortened(old, new) { "cut short" } else { "with more around them" };
        let message = || format!("now gives its old values {how}: {} for {}", quote(new), quote(old));
        evidence.add(Code::ValuesWrapped, place, tally, message);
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
