//! Tests of pruning, depth limits and encoding declarations.

use super::{css, first, page};
use crate::base::html::{
    Needs, Reach, Region, TooDeep, attribute, base_href, declared_encoding, parse, text,
};
use crate::base::{corpus, limits};

fn needs(selector: &str, reach: Reach, inner: &[&str]) -> Needs {
    let inner = inner.iter().map(|source| css(source)).collect();
    Needs::new(vec![Region { selector: css(selector), reach, inner }])
}

#[test]
fn only_what_is_needed_is_built() {
    let markup = "<body><nav><a href=x>Home</a></nav><main><p>Intro</p><h1>Tea<b>pot</b></h1></main>";
    let html = parse(markup, &needs("main h1", Reach::Subtree, &[])).unwrap();
    let wanted = "<html><head></head><body><main><h1>Tea<b>pot</b></h1></main></body></html>";
    assert_eq!(html.html(), wanted);
}

#[test]
fn a_record_is_pruned_to_its_inner_selectors() {
    let markup = "<body><b>0</b><p>Text<i>1</i><b>2</b></p><p>Empty</p>";
    let html = parse(markup, &needs("p", Reach::Attributes, &["b"])).unwrap();
    assert!(html.html().contains("<body><p><b>2</b></p><p></p></body>"));
}

/// Any of these would take minutes if it were quadratic.
#[test]
fn long_repetitions_are_read() {
    let attributes: String = (0..100_000).map(|number| format!(" a{number}")).collect();
    let repeated = ["&", "&a", "&#1", "<", "<!--", "</p>", "<meta ", "<script><!--", "\0", "<li>"];
    let pages = repeated.map(|piece| piece.repeat(200_000));
    for rest in pages.into_iter().chain([format!("<i{attributes}>")]) {
        let markup = format!("<h1>Top</h1>{rest}");
        assert_eq!(declared_encoding(markup.as_bytes()), None);
        for needs in [Needs::whole(), needs("h1", Reach::Subtree, &[])] {
            assert_eq!(text(&[first(&parse(&markup, &needs).unwrap(), "h1")], None), "Top");
        }
    }
}

#[test]
fn a_selector_that_may_match_anywhere_needs_the_whole_page() {
    for (selector, reach, inner, is_whole) in [
        ("h1", Reach::Subtree, &["td:nth-child(2) a", "+ dd"][..], false),
        ("dt:contains(Price) + dd", Reach::Subtree, &[], false),
        ("main h2", Reach::Siblings, &[], false),
        ("tr", Reach::Ancestor(css("table")), &[], false),
        ("ul > *", Reach::Subtree, &[], false),
        ("*", Reach::Attributes, &[], true),
        (":contains(Price) + dd", Reach::Subtree, &[], true),
        ("h2", Reach::Siblings, &[], true),
        ("h2", Reach::Subtree, &["+ *"], true),
    ] {
        assert_eq!(needs(selector, reach, inner).is_whole(), is_whole, "{selector}");
    }
}

#[test]
fn later_tags_that_change_what_was_skipped_are_honoured() {
    for (markup, selector, wanted) in [
        ("<body><p>Early</p><body class=late>", ".late p", "Early"),
        ("<body><p>Early</p><html class=late>", ".late p", "Early"),
        ("<p><b><b><b><b></b></p><i>Two</i>", "body > b > b > i", "Two"),
        ("<body><b><div>Moved</b>", "div > b", "Moved"),
        ("<body><p><i class=x>One<p>Two", "p + p .x", "Two"),
        ("<body><form class=x><div></form><p>In</p>", ".x p", "In"),
        ("<div>Text</div><frameset><h1>Kept</h1>", "h1", "Kept"),
    ] {
        let html = parse(markup, &needs(selector, Reach::Subtree, &[])).unwrap();
        assert_eq!(text(&[first(&html, selector)], None), wanted, "{markup}");
    }
}

#[test]
fn deep_pages_are_refused() {
    let reopened: String = (0..2000).map(|id| format!("<b id={id}>")).collect();
    for needs in [Needs::whole(), Needs::default()] {
        assert!(parse(&"<div>".repeat(limits::HTML_DEPTH - 8), &needs).is_ok());
        for markup in ["<div>".repeat(100_000), format!("<p>{reopened}{}", "<p>x".repeat(100_000))] {
            assert_eq!(parse(&markup, &needs).err(), Some(TooDeep));
        }
    }
}

#[test]
fn noscript_holds_elements() {
    let html = page("<body><noscript><img SRC=/fig.png></noscript>");
    assert_eq!(attribute(first(&html, "img"), "Src"), Some("/fig.png"));
}

#[test]
fn the_first_real_base_counts() {
    let markup = "<!--<base href=/old/>--><template><base href=/no/></template><base target=x>\
                  <body><p><base href=/new/></p><base href=/last/>";
    assert_eq!(base_href(&parse(markup, &Needs::default()).unwrap()), Some("/new/"));
    assert_eq!(base_href(&page("<p>")), None);
}

#[test]
fn a_page_declares_its_encoding() {
    let late = format!("<body>{}<meta charset=koi8-r>", "<p>text".repeat(1000));
    let scripted = format!("<script>{}'<meta charset=gbk>'</script>", "run();".repeat(200));
    for (markup, wanted) in [
        ("<META CHARSET=latin1>", Some("windows-1252")),
        ("<meta content='text/html; charset=sjis' http-equiv=Content-Type>", Some("Shift_JIS")),
        ("<meta charset=utf-16>", Some("UTF-8")),
        ("<meta charset=x-user-defined>", Some("windows-1252")),
        ("<meta charset=bogus><meta charset=gbk>", Some("GBK")),
        ("<!--<meta charset=gbk>-->", None),
        (&scripted, None),
        ("<meta name=about content='charset=gbk'>", None),
        (&late, Some("KOI8-R")),
    ] {
        assert_eq!(declared_encoding(markup.as_bytes()).map(|it| it.name()), wanted, "{markup}");
    }
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn html5lib_encoding_cases_pass() {
    let mut count = 0;
    for file in ["tests1.dat", "tests2.dat", "test-yahoo-jp.dat"] {
        let bytes = std::fs::read(corpus::path("rdf/html5lib/encoding").join(file)).unwrap();
        for case in String::from_utf8_lossy(&bytes).split("#data\n").skip(1) {
            let (markup, label) = case.split_once("#encoding\n").unwrap();
            let by_mark = encoding_rs::Encoding::for_bom(markup.as_bytes()).map(|(encoding, _)| encoding);
            let found = by_mark.or(declared_encoding(markup.as_bytes())).unwrap_or(encoding_rs::WINDOWS_1252);
            assert_eq!(Some(found), encoding_rs::Encoding::for_label(label.as_bytes()), "{markup}");
            count += 1;
        }
    }
    assert!(count > 50);
}
