//! Stands in for `web` in a build without the `http` feature: a crawl that needs the web is refused.

use super::scope::Scope;
use super::supply::{Skipping, Supply};
use super::{Link, Outcome, Request};
use crate::base::error::{Error, Result};
use crate::extract::mapping::Source;

pub struct Web<'a> {
    pub variant: Option<String>,
    never: &'a std::convert::Infallible,
}

impl Web<'_> {
    pub fn new(_: &Source, _: &[Request]) -> Result<Self> {
        Err(Error::Usage(
            "fetching a page needs ontoscrape's `http` feature; turn it on, or read saved pages".to_owned(),
        ))
    }

    pub fn fetch(
        &self,
        _: &Supply<'_>,
        _: &Link,
        _: bool,
        _: &Scope<'_>,
        _: Skipping<'_>,
    ) -> Result<Outcome> {
        match *self.never {}
    }
}
