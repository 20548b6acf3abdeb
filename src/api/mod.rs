//! The library's public calls. Each one hands over to the module that does the work.

mod page;
// Unit tests are built without these methods, so that they do not compile if a layer calls one.
#[cfg(all(feature = "store", not(test)))]
mod store;

pub use self::page::{Extracted, Record, infer, read};
use crate::base::error::Result;
use crate::extract::mapping::Mapping;
use crate::tools::inspect::{self, Coverage};

impl Mapping {
    /// What each entity, field and `follow` finds on a sample of the inputs, or else of the local starts.
    ///
    /// Only a URL among the inputs is fetched, and no link is followed.
    pub fn check(&self, inputs: &[String]) -> Result<Coverage> {
        inspect::check(self, inputs)
    }
}
