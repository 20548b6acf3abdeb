//! A download that stopped part-way: the page has lost its usual ending, and its last record is not whole.

use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::thresholds::NEVER;
use crate::extract::verify::{Code, Evidence};

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    let (Some(old), new) = (pages.old.map(|old| old.listing), pages.new.listing) else { return };
    let is_last_changed = old.last.0 == new.last.0 && old.last.1 != new.last.1;
    if old.is_terminated
        && !new.is_terminated
        && (is_last_changed || !new.keys().any(|key| key == old.last.0))
    {
        let message =
            "it seems to be cut off: its usual ending is missing, and its last record is changed or gone";
        evidence.add(Code::PageCut, None, Tally::new(1, 1, NEVER), || message.to_owned());
    }
}
