//! The texts by which a mapping names a column, a label or a heading.

use std::fmt;

use itertools::Itertools;

use crate::base::html;

/// What may end a label.
pub const COLONS: [char; 2] = [':', '：'];

/// Alternative names for one thing, in order of preference.
#[derive(Clone, Debug)]
pub struct Names {
    written: Vec<String>,
    keys: Vec<String>,
}

impl Names {
    /// Prepares the alternatives for matching.
    pub fn new(names: &[String]) -> Self {
        Self { written: names.to_vec(), keys: names.iter().map(|name| key(name)).collect() }
    }

    /// Whether the whole of `text` is one of the names, ignoring case, outer spaces and a final colon.
    pub fn matches(&self, text: &str) -> bool {
        self.keys.contains(&key(text))
    }

    /// The column number, from 1, if a name has the form `column 3`.
    pub fn position(&self) -> Option<usize> {
        self.keys.iter().find_map(|key| position(key))
    }

    /// The alternatives as the mapping has them.
    pub fn written(&self) -> &[String] {
        &self.written
    }

    pub fn keys(&self) -> &[String] {
        &self.keys
    }
}

impl fmt::Display for Names {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let quoted = self.written.iter().map(|name| format!("\"{name}\""));
        write!(f, "{}", quoted.format(" or "))
    }
}

/// The form in which two texts are compared.
pub fn key(text: &str) -> String {
    let text = html::tidy(text);
    let bare = text.strip_suffix(COLONS).unwrap_or(&text);
    bare.trim_end().to_lowercase().replace('’', "'")
}

/// The number in a name such as `column 3`, which is what a column with no header is called.
pub fn position(name: &str) -> Option<usize> {
    name.strip_prefix("column ")?.parse().ok().filter(|&position| position > 0)
}
