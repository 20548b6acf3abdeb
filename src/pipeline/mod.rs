//! Layer 5: the main job. It takes pages through extraction, verification and reasoning into a store or onto a stream.
//!
//! Arjona et al. call this a knowledge channel. `run` refreshes a store once, and `schedule` keeps
//! doing so. Both end by running the store's linkages again (`link`). `stream` needs no store.

#[cfg(feature = "store")]
mod derived;
mod duplicates;
#[cfg(feature = "store")]
pub mod link;
#[cfg(feature = "store")]
mod load;
#[cfg(feature = "store")]
mod notify;
#[cfg(feature = "store")]
mod replay;
mod report;
#[cfg(feature = "store")]
mod run;
#[cfg(feature = "cli")]
mod schedule;
mod slugs;
mod stream;
#[cfg(feature = "cli")]
mod watch;
#[cfg(feature = "store")]
mod why;

pub use self::report::{PageCounts, Report};
#[cfg(feature = "cli")]
pub use self::schedule::{Event, Listener, Schedule};
pub use self::stream::{ExtractOptions, Output, extract, extract_with};
#[cfg(feature = "store")]
pub use self::{
    derived::put_derived,
    load::{load, unload},
    replay::{copies, replay},
    run::{Inspector, Progress, RunOptions, run},
    why::{Explanation, Statement, why},
};
