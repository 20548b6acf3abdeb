//! A record has an added value that stands in another kind of place than its others, as "Share this" does.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::Tree;
use crate::base::hint::quote;
use crate::base::html;
use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::thresholds::{RARE, SOUGHT};
use crate::extract::verify::{Code, Evidence};
use crate::extract::wrapper::Place;
use crate::extract::wrapper::indexed::{PageValue, ValueLocation, key};

pub fn detect(pages: &Comparison, tree: Tree, evidence: &mut Evidence) {
    for column in &pages.columns {
        let parted = column
            .pairs
            .iter()
            .map(|(old, new)| new.iter().partition::<Vec<_>, _>(|value| old.contains(value)));
        let grown =
            parted.filter(|(kept, added)| !kept.is_empty() && !added.is_empty()).take(SOUGHT).collect_vec();
        let Some(tree) = grown.first().and_then(|_| tree.as_ref()) else { continue };
        let values = tree.page_values(tree.evaluator.root).iter();
        let by_key = values.into_group_map_by(|it| it.plain_key().unwrap_or(it.key.clone()));
        let strays = grown.iter().filter_map(|(kept, added)| stray(&by_key, kept, added)).collect_vec();
        let message =
            || format!("now also gives {}, which does not stand with its other values", quote(strays[0]));
        evidence.add(
            Code::StrayValue,
            Some(Place::Field(column.field)),
            Tally::new(strays.len(), grown.len(), RARE),
            message,
        );
    }
}

/// An added value whose places are all unlike those of the kept values, or that the page's own data lacks.
fn stray<'v>(
    by_key: &HashMap<String, Vec<&PageValue>>,
    kept: &[&String],
    added: &[&'v String],
) -> Option<&'v String> {
    let places = |text: &String| {
        by_key.get(&key(text)).into_iter().flatten().map(|it| outline(it)).collect::<BTreeSet<_>>()
    };
    let kept = kept.iter().take(SOUGHT).map(|text| places(text)).collect_vec();
    let usual: BTreeSet<&String> = kept.iter().flatten().collect();
    let is_list = |place: &&&String| {
        kept.len() > 1 && place.starts_with('$') && kept.iter().all(|it| it.contains(**place))
    };
    let lists = usual.iter().filter(is_list).collect_vec();
    added.iter().copied().take(SOUGHT).find(|text| {
        let places = places(text);
        let is_foreign = !usual.is_empty() && places.iter().all(|place| !usual.contains(place));
        let is_unlisted = !lists.is_empty() && lists.iter().all(|list| !places.contains(**list));
        !places.is_empty() && (is_foreign || is_unlisted)
    })
}

/// The tags that lead to a value, and its first class. Embedded data starts with `$`.
fn outline(value: &PageValue) -> String {
    match &value.place {
        ValueLocation::Embedded(class, leaf) => format!("{} {class}", leaf.general),
        ValueLocation::Script(_, leaf) => format!("script {}", leaf.general),
        ValueLocation::Element(node) | ValueLocation::OwnText(node) | ValueLocation::Attribute(node, _) => {
            let class = html::attribute(*node, "class").and_then(|classes| classes.split_whitespace().next());
            html::lineage(*node).filter_map(html::name).chain(class).join(" ")
        }
    }
}
