//! Tests of selector matching, syntax errors and CSS paths.

use super::{css, first, page, xml};
use crate::base::html::{Node, Selector, name, path, text};

const SHOP: &str = "<main><dl id=facts><dt>Price&nbsp;each<dd>4<dd><b>5</b><dt>Size<dd>L</dl>\
    <ul><li>a<ul><li>b</ul><li class='x y'>c</ul><template><li>never</template>\
    <a rel=NEXT data-n=1>on</a><o:p>word</o:p><select><option>no<option selected>yes</select>\
    <svg><linearGradient xlink:href=#g>shade</linearGradient></svg></main>";

fn texts(nodes: Vec<Node>) -> String {
    let texts: Vec<_> = nodes.iter().map(|node| text(&[*node], None)).collect();
    texts.join("|")
}

#[test]
fn selectors_are_relative_to_their_scope() {
    let html = page(SHOP);
    for (scope, selector, wanted) in [
        ("main", "li", "a b|b|c"),
        ("ul", "> li", "a b|c"),
        ("ul", ":scope > li > ul > li", "b"),
        ("dl", "main dd b", "5"),
        ("dt", "+ dd", "4"),
        ("dt", "+ dd + dd b", "5"),
        ("dt", "dl > :scope + dd", "4"),
        ("dt", "~ dd", "4|5|L"),
        ("dt", "b, + dd", "4"),
        ("dt", ":scope:contains(Price)", "Price each"),
        ("main", "dt:contains('Price each') + dd", "4"),
        ("main", "dt:has(+ dd:contains(L))", "Size"),
        ("main", "dl > :nth-child(2 of dd)", "5"),
        ("main", "LI.y.x, A[REL=next][data-n=1]", "c|on"),
        ("main", "[rel=next s], .X", ""),
        ("main", "o|p, :checked", "word|yes"),
        ("main", r"o\:p, linearGradient[xlink|href='#g']", "word|shade"),
    ] {
        assert_eq!(texts(css(selector).select(first(&html, scope))), wanted, "{selector}");
    }
    assert_eq!(name(first(&html, "> *")), Some("html"));
}

#[test]
fn select_among_includes_the_given_nodes() {
    let html = page("<p>0</p><h2></h2><p>1</p><div><p>2</p></div><h3></h3><p>3</p>");
    let run: Vec<_> = first(&html, "h2").next_siblings().take(2).collect();
    assert_eq!(texts(css("p").select_among(&run)), "1|2");
    assert_eq!(texts(css("> p").select_among(&run)), "1");
}

#[test]
fn xml_names_keep_their_case_and_prefix() {
    let feed = xml("<f xmlns:dc='u'><title>a</title><dc:title>b</dc:title><Title Id='1'>c</Title></f>");
    for (selector, wanted) in [
        ("title", "a|b"),
        ("*|title", "a|b"),
        ("dc|title", "b"),
        (r"dc\:title", "b"),
        ("dc|*", "b"),
        ("|title", "a"),
        ("Title[Id]", "c"),
        ("[id]", ""),
    ] {
        assert_eq!(texts(css(selector).select(feed.tree.root())), wanted, "{selector}");
    }
}

#[test]
fn errors_have_a_message_and_an_offset() {
    let (deep, long) = (":is(".repeat(10_000), "a ".repeat(10_000));
    for (source, offset, words) in [
        ("", 0, "missing"),
        ("a >", 3, "missing"),
        ("a,,b", 2, "missing"),
        ("a)", 1, "unexpected `)`"),
        ("//div", 0, "XPath"),
        ("a[href", 1, "closing `]`"),
        ("a[href=/x]", 7, "quotes"),
        ("a[href!=x]", 6, "expected"),
        ("a:not(b", 5, "closing `)`"),
        ("a:is(b, :shiny)", 8, "`:shiny` is not supported"),
        ("li:first", 2, ":first-child"),
        ("a::text", 1, "@href"),
        ("li:nth-child(x)", 13, "position"),
        ("p.2col", 1, "digit"),
        ("p:not(> a)", 6, "combinator"),
        (&deep, 67, "nest"),
        (&long, 0, "at most"),
    ] {
        let error = Selector::parse(source).unwrap_err();
        assert!(error.message.contains(words), "{source}: {error}");
        assert_eq!(error.offset, offset, "{source}");
    }
}

/// Any of these would take minutes if it were quadratic.
#[test]
fn long_lists_are_searched_whole_and_row_by_row() {
    const ROWS: usize = 100_000;
    let html = page(&format!("<table><tr class=top><td>{}", "<tr><td>x".repeat(ROWS - 1)));
    let rows = css("tr").select(html.tree.root());
    for (source, wanted) in [
        ("tr:nth-child(odd) td", ROWS / 2),
        ("tr:nth-last-of-type(3) td", 1),
        (".top ~ tr td", ROWS - 1),
        ("tr:has(~ .top) td", 0),
        ("table:has(b) td, table:contains(y) td", 0),
    ] {
        let selector = css(source);
        assert_eq!(selector.select(html.tree.root()).len(), wanted, "{source}");
        assert_eq!(rows.iter().flat_map(|row| selector.select(*row)).count(), wanted, "{source}");
    }
    assert!(rows.iter().all(|row| path(*row).contains("tr:nth-child(")));
    let next = css("+ tr");
    assert_eq!(rows.iter().flat_map(|row| next.select(*row)).count(), ROWS - 1);
    assert_eq!(css("~ tr").select(rows[0]).len(), ROWS - 1);
}

#[test]
fn cached_positions_are_not_shared_between_pages() {
    let selector = css("li:nth-last-child(200)");
    for extra in 0..3 {
        let items: String = (0..200 + extra).map(|item| format!("<li>{item}")).collect();
        assert_eq!(texts(selector.select(page(&items).tree.root())), extra.to_string());
    }
}

#[test]
fn a_path_leads_back_to_its_element() {
    let html = page(SHOP);
    assert_eq!(path(first(&html, "b")), "dl#facts > dd:nth-child(3) > b");
    for element in css("*").select(html.tree.root()) {
        assert_eq!(css(&path(element)).select(html.tree.root()), [element]);
    }
}

#[test]
fn the_path_of_a_deep_element_is_still_a_selector() {
    let html = page(&format!("{}<b>", "<div>".repeat(100)));
    assert_eq!(first(&html, &path(first(&html, "b"))), first(&html, "b"));
}
