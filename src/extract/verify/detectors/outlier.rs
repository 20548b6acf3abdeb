//! Values are unlike those of the site: numbers far larger or smaller, or another class of text.

use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::profile::{CLASSES, Feature, MAGNITUDES};
use crate::extract::verify::thresholds::{
    FOREIGN_SHARE, NEAR_MAGNITUDES, POSSIBLE, RARE, SELDOM, SMALL_BASELINE, UNUSUAL,
};
use crate::extract::verify::{Code, Evidence};
use crate::extract::wrapper::Place;

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    for (field, new, usual) in pages.histograms() {
        // One count may soar, as that of a story's comments does.
        let is_amount = pages.mapping.fields[field].value.datatype().is_some_and(|it| it.has_fractions());
        let leap = if is_amount || usual.unit().is_some() { RARE } else { SELDOM };
        for (features, reach, honest) in [(MAGNITUDES, NEAR_MAGNITUDES, leap), (CLASSES, 0, UNUSUAL)] {
            let is_kind = |feature: Feature| features.contains(&feature);
            let Some(main) = usual.mode(is_kind) else { continue };
            let is_foreign = |feature: Feature| {
                let near = usual.sum(|other| is_kind(other) && other.abs_diff(feature) <= reach);
                is_kind(feature) && f64::from(near) < FOREIGN_SHARE * f64::from(usual.sum(is_kind))
            };
            // A new page may well be the site's first of its size.
            let honest =
                if usual.sum(is_kind) < SMALL_BASELINE || pages.old.is_none() { POSSIBLE } else { honest };
            let tally = pages.frequency(field, honest, is_foreign);
            evidence.add(Code::Outlier, Some(Place::Field(field)), tally, || {
                let class = |feature: Feature| {
                    ["numbers", "words", "signs", "links"][usize::from(feature - CLASSES.start)]
                };
                match new.mode(is_foreign).unwrap_or(main) {
                    now if reach == 0 => format!("gave {}, and now gives {}", class(main), class(now)),
                    now => format!(
                        "is now far {} than is usual on the site",
                        if now > main { "larger" } else { "smaller" }
                    ),
                }
            });
        }
    }
}
