//! Replaces `web` in a build without the `http` feature. A crawl that needs the web fails with an error.

use super::loader::{Loader, OnSkip};
use super::scope::Scope;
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

    pub fn fetch(&self, _: &Loader<'_>, _: &Link, _: bool, _: &Scope<'_>, _: OnSkip<'_>) -> Result<Outcome> {
        match *self.never {}
    }
}
