//! Finds the public test corpus for the tests that are marked `#[ignore]`.

use std::path::PathBuf;

/// A path inside the folder that `ONTOSCRAPE_CORPUS` names.
pub fn path(relative: &str) -> PathBuf {
    let root = std::env::var_os("ONTOSCRAPE_CORPUS").expect("set ONTOSCRAPE_CORPUS to the corpus");
    PathBuf::from(root).join(relative)
}
