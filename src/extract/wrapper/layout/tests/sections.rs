//! Headings, and runs of siblings.

use itertools::Itertools;

use super::{name, page, select};
use crate::base::html::{self, Selector};
use crate::extract::wrapper::layout::{section, until};

#[test]
fn a_section_runs_to_the_next_heading_of_its_rank() {
    let edit = "<span class=mw-editsection>[<a href=e>edit</a>]</span>";
    let wrapped = format!("<div><h2>A</h2>{edit}</div><p>1</p><div><h2>B</h2>{edit}</div><p>2");
    #[rustfmt::skip]
    let cases = [
        ("<h2>A</h2><p>1<h3>Sub</h3>2<h2>B</h2>3", "1 Sub 2"),
        ("<h3>A</h3>1<h2>B</h2>2<h2>A</h2>3", "1|3"),
        (&wrapped, "1"),
        ("<h2>A [edit]</h2>1", "1"),
        ("<h2>A<a href=#a>#</a></h2>1<h2>A#</h2>2", "1"),
        ("<h2><a href=#a>A</a></h2>1", "1"),
        ("<section><header><h2>A</h2><p>by me</header>1</section><footer>2", "1"),
        ("<div><h2>A</h2>1</div>2", "1"),
        ("<h2>A</h2><div><p>1<h2>B</h2>2</div>3", "1"),
        ("<div><h2>A</h2></div><div><h2>B</h2>2</div>", ""),
        ("<div role=heading aria-level=3>A</div>1<h3>B</h3>", "1"),
    ];
    for (markup, expected) in cases {
        let page = page(markup);
        let runs = section(&[page.tree.root()], &name("A"));
        let found = runs.iter().map(|run| html::text(run, None)).join("|");
        assert_eq!(found, expected, "{markup}");
    }
}

#[test]
fn a_section_stays_inside_its_scope() {
    let page = page("<div><h2>A</h2></div><p>other");
    assert_eq!(section(&select(&page, "div"), &name("A")), [[]]);
}

#[test]
fn until_stops_before_the_match() {
    let page = page("<h2>A</h2>1<p>2</p><hr><p>3");
    let run = until(select(&page, "h2")[0], &Selector::parse("hr").unwrap());
    assert_eq!(html::text(&run, None), "1 2");
}
