//! A `follow` finds nothing any more, although its links are still there, or were all that the page was for.

use super::Tree;
use crate::base::iri;
use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::thresholds::{FEW_RECORDS, NEVER};
use crate::extract::verify::{Code, Evidence};
use crate::extract::wrapper::{Form, Place};

pub fn detect(pages: &Comparison, tree: Tree, evidence: &mut Evidence) {
    let (Some(old), new) = (pages.old, pages.new) else { return };
    let is_lost = |link: &String| {
        [old.links, new.links].map(|links| links.iter().any(|known| known.address == *link)) == [true, false]
    };
    for (index, follow) in pages.mapping.source.follows.iter().enumerate() {
        let applies = follow.pages.as_ref().is_none_or(|only| only.is_match(&pages.page.address));
        let is_idle = applies && !new.profile.follows.contains_key(&index);
        let Some(&count) = old.profile.follows.get(&index).filter(|_| is_idle) else { continue };
        let standing = tree.as_ref().and_then(|tree| {
            let hrefs = tree.page_values(tree.evaluator.root).iter().filter(|it| it.value.form == Form::Href);
            hrefs.filter_map(|it| iri::resolve(tree.evaluator.base, &it.value.text)).find(is_lost)
        });
        let message = match standing {
            Some(link) => format!("finds no link, but the link to {link} is still on the page"),
            None if count >= FEW_RECORDS && new.profile.records == 0 => {
                format!("found {count} links, and now finds none")
            }
            None => continue,
        };
        evidence.add(Code::LinksUnread, Some(Place::Follow(index)), Tally::new(1, 1, NEVER), || message);
    }
}
