//! Tests of columns, labels and sections.

mod columns;
mod labels;
mod sections;
mod wikitables;

use scraper::Html;

use super::Names;
use crate::base::html::{self, Needs, Node, Selector};

fn page(markup: &str) -> Html {
    html::parse(markup, &Needs::whole()).unwrap()
}

fn select<'a>(page: &'a Html, css: &str) -> Vec<Node<'a>> {
    Selector::parse(css).unwrap().select(page.tree.root())
}

fn name(text: &str) -> Names {
    Names::new(&[text.to_owned()])
}

fn text(node: Node) -> String {
    html::text(&[node], None)
}

#[test]
fn names_match_whole_texts() {
    let names = Names::new(&["To par:".into(), "Größe".into()]);
    for text in ["to par", " TO\u{a0}PAR : ", "GRÖßE", "größe："] {
        assert!(names.matches(text), "{text}");
    }
    for text in ["par", "to par 3", ""] {
        assert!(!names.matches(text), "{text}");
    }
    assert_eq!(names.to_string(), r#""To par:" or "Größe""#);
}
