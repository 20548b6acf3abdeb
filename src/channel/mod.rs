//! Runs the flow: pages to records to facts, into a knowledge base or onto a stream.

mod edits;
mod extract;
mod load;
pub(crate) mod reading;
mod replay;
mod report;
mod run;
mod schedule;
mod slugs;
mod why;

pub use self::extract::{ExtractOptions, Output, extract, extract_with};
pub(crate) use self::load::refuse_conflicts;
pub(crate) use self::replay::read_facts;
pub use self::report::{Held, PageCounts, Report};
pub use self::run::{Progress, RunOptions};
pub use self::schedule::{Activity, Event, Listener, Schedule};
pub use self::why::{Explanation, Statement};
