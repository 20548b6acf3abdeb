//! Two fields have traded places: each one's new values are closer to the other's old values than to its own.

use itertools::{Itertools, izip};

use crate::extract::verify::comparison::{Column, Comparison};
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::thresholds::{FEW_RECORDS, POSSIBLE, RARE, SWAP_MARGIN};
use crate::extract::verify::{Code, Evidence};
use crate::extract::wrapper::Place;

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    let field = |column: &Column| &pages.mapping.fields[column.stated];
    let variety = |column: &Column| {
        let most = pages.old.and_then(|old| old.listing.variety.get(&field(column).name).copied());
        let now = column.new.iter().unique().count();
        (most.unwrap_or(now), now)
    };
    let changed = pages.columns.iter().filter(|column| column.changes().next().is_some());
    for column in changed.clone().filter(|column| column.new.len() >= FEW_RECORDS) {
        if field(column).value.datatype().is_some_and(|it| it.is_numeric()) {
            let (most, now) = variety(column);
            evidence.variety.insert(field(column).name.clone(), most.max(now));
        }
    }
    for [one, other] in changed.array_combinations().filter(|[one, other]| one.group == other.group) {
        let cells = cells(one, other);
        let numbers: Option<Vec<[f64; 4]>> =
            cells.iter().map(|cells| cells.iter().flat_map(|cell| cell.parse()).collect_array()).collect();
        let tally = match numbers {
            // Equal columns, as after a reset, are told apart by how varied they have been.
            Some(numbers) if numbers.iter().all(|[a, b, ..]| a == b) => {
                let (one, other) = (variety(one), variety(other));
                let ((plain_most, plain), (rich_most, rich)) = (one.min(other), one.max(other));
                Tally::new(usize::from(plain > plain_most.max(rich) && rich_most > plain_most), 1, RARE)
            }
            Some(numbers) => of_numbers(&numbers),
            None => {
                let changed = cells.iter().filter(|[a, b, new_a, new_b]| (a, b) != (new_a, new_b));
                let swapped = changed.clone().filter(|[a, b, new_a, new_b]| (a, b) == (new_b, new_a));
                // The two teams of a return match trade places honestly.
                let is_mixed = one.old.iter().any(|value| other.old.contains(value));
                Tally::new(swapped.count(), changed.count(), if is_mixed { POSSIBLE } else { RARE })
            }
        };
        for (column, other) in [(one, other), (other, one)] {
            let message = || format!("now gives what `{}` gave", field(other).name);
            evidence.add(Code::FieldsSwapped, Some(Place::Field(column.field)), tally.clone(), message);
        }
    }
}

/// The two old and the two new values of each record that has one of each.
fn cells<'a>(one: &Column<'a>, other: &Column<'a>) -> Vec<[&'a str; 4]> {
    let pairs = one.pairs.iter().zip(&other.pairs);
    let single = pairs.filter_map(|pairs| match pairs {
        (&([a], [new_a]), &([b], [new_b])) => Some([a, b, new_a, new_b].map(String::as_str)),
        _ => None,
    });
    single.collect()
}

/// Numbers may have moved since the old version, as a league table does after a round.
fn of_numbers(records: &[[f64; 4]]) -> Tally {
    // A step that most records share costs a quarter of one that is a record's own.
    let distances = |old: usize, new: usize| {
        let steps = records.iter().map(move |cells| cells[new] - cells[old]);
        let median = steps.clone().sorted_by(f64::total_cmp).nth(records.len() / 2).unwrap_or(0.0);
        steps.map(move |step| (step - median).abs() + median.abs() / 4.0)
    };
    let costs = izip!(distances(0, 2), distances(1, 3), distances(0, 3), distances(1, 2));
    let (own, swapped): (Vec<f64>, Vec<f64>) =
        costs.map(|(a, b, c, d)| (a + b, c + d)).filter(|(own, _)| *own > 0.0).unzip();
    // A column of last week's values honestly takes over those of another.
    let is_copied = |old: usize, new: usize| records.iter().all(|cells| cells[old] == cells[new]);
    let margin = if is_copied(0, 3) || is_copied(1, 2) { SWAP_MARGIN.1 } else { SWAP_MARGIN.0 };
    let is_better = swapped.iter().sum::<f64>() * margin < own.iter().sum();
    let hits = own.iter().zip(&swapped).filter(|(own, swapped)| is_better && swapped <= own).count();
    Tally::new(hits, own.len(), POSSIBLE)
}
