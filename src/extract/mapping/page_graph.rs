//! The names of the graphs that hold a page's facts.

use std::fmt;

const KEPT: &str = "/kept";

/// `PAGE#MAPPING`, or `PAGE#MAPPING/kept`. A page's address has no fragment, and a mapping's name no slash.
#[derive(Clone, Copy)]
pub struct PageGraph<'a> {
    pub page: &'a str,
    pub mapping: &'a str,
    /// Whether it holds the facts of `keep` entities, which stay when the page changes or is removed.
    pub is_kept: bool,
}

impl<'a> PageGraph<'a> {
    pub fn new(page: &'a str, mapping: &'a str) -> Self {
        Self { page, mapping, is_kept: false }
    }

    pub fn kept(self) -> Self {
        Self { is_kept: true, ..self }
    }

    /// `None` for a graph of another kind.
    pub fn parse(name: &'a str) -> Option<Self> {
        let (page, rest) = name.split_once('#')?;
        Some(rest.strip_suffix(KEPT).map_or(Self::new(page, rest), |mapping| Self::new(page, mapping).kept()))
    }
}

impl fmt::Display for PageGraph<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}#{}{}", self.page, self.mapping, if self.is_kept { KEPT } else { "" })
    }
}
