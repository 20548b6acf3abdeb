//! The `embedded` key: which of a page's own structured data becomes facts.

#[derive(Debug)]
pub struct Embedded {
    pub syntaxes: Vec<Syntax>,
    pub types: Vec<String>,
    pub axioms: bool,
}

/// A way to put data into a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// `<script type="application/ld+json">`
    JsonLd,
    /// `itemscope` and `itemprop`
    Microdata,
    /// `typeof` and `property`
    Rdfa,
    /// `<meta property="og:title">`
    OpenGraph,
}

impl Syntax {
    pub const ALL: [Self; 4] = [Self::JsonLd, Self::Microdata, Self::Rdfa, Self::OpenGraph];

    /// Its name in a mapping.
    pub fn name(self) -> &'static str {
        match self {
            Self::JsonLd => "jsonld",
            Self::Microdata => "microdata",
            Self::Rdfa => "rdfa",
            Self::OpenGraph => "opengraph",
        }
    }

    /// A selector for the parts of a page that the syntax needs: `html` for all of it.
    pub fn regions(self) -> &'static str {
        match self {
            Self::JsonLd => r#"script[type*="ld+json" i]"#,
            Self::OpenGraph => "meta",
            // These inherit a language or a vocabulary, and refer to other elements.
            Self::Microdata | Self::Rdfa => "html",
        }
    }
}
