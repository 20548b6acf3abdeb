//! The pages in WARC files, one at a time.

mod captures;
mod record;
mod response;

use std::collections::BTreeMap;

use itertools::Either;

use self::captures::Captures;
pub use self::record::Record;
use super::{Outcome, Request, Skip, Target};
use crate::base::limits;
use crate::extract::mapping::Mapping;

/// The requests, with the captures that `takes` wants in place of each WARC file.
///
/// Captures that give no page come after all the files, since a second try may follow in any of them.
pub fn unpack(
    mapping: &Mapping,
    requests: Vec<Request>,
    takes: impl Fn(&str) -> bool + Send,
) -> impl Iterator<Item = Request> + Send {
    let mut all = requests.into_iter().flat_map(move |request| match &request.target {
        Target::Warc(path) => Either::Left(
            Captures::open(mapping, path.clone(), request.address, request.root)
                .map(|capture| (capture, true)),
        ),
        _ => Either::Right(std::iter::once((request, false))),
    });
    let mut waiting = BTreeMap::new();
    std::iter::from_fn(move || {
        for (request, is_capture) in all.by_ref() {
            let is_void = matches!(
                request.target,
                Target::Read(Outcome::Failed(_) | Outcome::Skipped(Skip::Unsuccessful | Skip::Revisit))
            );
            if is_capture && is_void && waiting.len() < limits::CRAWL_PAGES {
                waiting.entry(request.address.clone()).or_insert(request);
            } else if !is_capture || takes(&request.address) {
                waiting.remove(&request.address);
                return Some(request);
            }
        }
        std::iter::from_fn(|| waiting.pop_first())
            .find(|(address, _)| takes(address))
            .map(|(_, request)| request)
    })
}
