//! Reads the pages in WARC files (ISO 28500) as a stream.
//!
//! `record` reads one record, `response` decodes the HTTP response in it, and `captures` makes it a page.

mod captures;
mod record;
mod response;

use std::collections::BTreeMap;
use std::iter;

use itertools::Either;

use self::captures::Captures;
pub use self::record::Record;
use super::{Outcome, Request, Skip, Target};
use crate::base::limits;
use crate::extract::mapping::Mapping;

/// Replaces each WARC file among the requests with those of its captures that `takes` accepts.
///
/// Failed captures come last, because a later file may hold a successful capture of the same page.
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
        _ => Either::Right(iter::once((request, false))),
    });
    let mut waiting = BTreeMap::new();
    iter::from_fn(move || {
        for (request, is_capture) in all.by_ref() {
            let has_no_page = matches!(
                request.target,
                Target::Read(Outcome::Failed(_) | Outcome::Skipped(Skip::Unsuccessful | Skip::Revisit))
            );
            if is_capture && has_no_page && waiting.len() < limits::CRAWL_PAGES {
                waiting.entry(request.address.clone()).or_insert(request);
            } else if !is_capture || takes(&request.address) {
                waiting.remove(&request.address);
                return Some(request);
            }
        }
        iter::from_fn(|| waiting.pop_first())
            .find_map(|(address, request)| takes(&address).then_some(request))
    })
}
