//! Notices when `slug` gives two different texts one name, as it does `C` and `C++`.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::base::hint::quote;
use crate::extract::wrapper::{Findings, Slug};

/// The first text seen for each slug of each line of the mapping.
#[derive(Default)]
pub struct Slugs(HashMap<(usize, String), String>);

impl Slugs {
    pub fn check(&mut self, page: &str, findings: &mut Findings) {
        for Slug { line, slug, original } in std::mem::take(&mut findings.slugs) {
            match self.0.entry((line, slug)) {
                Entry::Vacant(entry) => _ = entry.insert(original),
                Entry::Occupied(entry) if normalized(entry.get()) == normalized(&original) => {}
                Entry::Occupied(entry) => {
                    let message = format!(
                        "{} and {} collide: both have the slug {}",
                        quote(entry.get()),
                        quote(&original),
                        quote(&entry.key().1)
                    );
                    findings.report(page, Some(("slug".to_owned(), line)), message);
                }
            }
        }
    }
}

/// Case, spaces and hyphens are what a slug is meant to even out.
fn normalized(text: &str) -> String {
    text.to_lowercase().replace([' ', '-', '_'], "")
}
