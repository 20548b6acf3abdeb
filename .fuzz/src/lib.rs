//! The parsers of ontoscrape, mounted by path: they are private, and the rest of it takes long to build.

#![allow(dead_code, unused_imports, reason = "their callers are not mounted")]

// The mounted modules take only RDF's terms from Oxigraph.
extern crate self as oxigraph;
use oxrdf as model;

#[path = "../../src/source/body.rs"]
pub mod body;
#[path = "../../src/html/mod.rs"]
pub mod html;
#[path = "../../src/iri.rs"]
pub mod iri;
#[path = "../../src/limits.rs"]
mod limits;
#[path = "../../src/prefixes.rs"]
mod prefixes;
#[path = "../../src/value/mod.rs"]
pub mod value;

#[path = "../../src/html/tests"]
pub mod html_tests {
    pub mod generate;
    pub mod oracle;
}

#[path = "../../src/mapping"]
pub mod mapping {
    pub mod atom;
    mod template;

    pub use template::{Part, Template};
    type FieldId = usize;
}

#[path = "../../src/wrapper"]
pub mod wrapper {
    pub mod rows;

    pub mod layout {
        mod headers;
        mod names;

        pub use headers::Headers;
        pub use names::Names;
    }
}

pub mod reading;

/// The first fields of an input, which tabs set apart. The last one takes all that is left.
pub fn fields<const N: usize>(input: &str) -> [&str; N] {
    let mut fields = input.splitn(N, '\t');
    std::array::from_fn(|_| fields.next().unwrap_or_default())
}
