//! A page that gave records or links now gives nothing, as an outage page or a login form does.

use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::thresholds::NEVER;
use crate::extract::verify::{Code, Evidence};

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    let (mapping, address, new) = (pages.mapping, &pages.page.address, pages.new.profile);
    let Some(old) = pages.old.map(|old| old.profile).filter(|_| new.records == 0) else { return };
    // An edit may have taken the page out of the mapping on purpose.
    let is_read = mapping.embedded.is_some()
        || mapping.entities.iter().any(|it| it.parent.is_none() && it.applies_to(address));
    let is_followed =
        mapping.source.follows.iter().any(|it| it.pages.as_ref().is_none_or(|pages| pages.is_match(address)));
    let mut lost = |code, count: usize, what| {
        let plural = if count == 1 { "" } else { "s" };
        evidence.add(code, None, Tally::new(1, 1, NEVER), || {
            format!("it had {count} {what}{plural}, and now has none")
        });
    };
    if is_read && old.records > 0 {
        lost(Code::NoRecords, old.records, "record");
    } else if is_followed && old.links > 0 && new.links == 0 {
        lost(Code::LinksUnread, old.links, "link");
    }
}
