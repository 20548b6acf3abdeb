//! Tests of visible text.

use super::{css, first, page, xml};
use crate::base::html::{markup_to_text, raw_text, text, tidy};

#[test]
fn text_is_what_a_reader_sees() {
    for (markup, wanted) in [
        ("Dock 4<br>12 Quay Lane", "Dock 4 12 Quay Lane"),
        ("<b>Tea</b>pot", "Teapot"),
        ("<p>One</p><p>Two</p>Three", "One Two Three"),
        ("<td>1</td><td>2</td>", "1 2"),
        ("<style>b{top:0}</style>Kettle<script>n=1</script>", "Kettle"),
        ("a<i hidden>b</i><p style='color:red; DISPLAY : none !important'>c</p>d", "ad"),
        ("<i style='display:none;display:inline'>shown</i>", "shown"),
        ("12<sup>3</sup>4 m<sup>2</sup> H<sub>2</sub>O 1<sup>st</sup>", "12 3 4 m2 H2O 1st"),
        (" Green&nbsp;\n Tea&#x2003;", "Green Tea"),
        ("under <5 kg\0", "under <5 kg"),
        ("e<b>\u{301}</b>", "é"),
        ("<svg><title>Icon</title></svg>Save", "Save"),
        ("a</template>b", "a b"),
    ] {
        assert_eq!(markup_to_text(markup).unwrap(), wanted, "{markup}");
    }
}

#[test]
fn a_hidden_element_asked_for_alone_gives_its_text() {
    let html = page("<p hidden>a<i hidden>b</i></p><script> x  <y </script>");
    let (hidden, script) = (first(&html, "p"), first(&html, "script"));
    assert_eq!(text(&[hidden], None), "a");
    assert_eq!(text(&[script], None), "x <y");
    assert_eq!(text(&[hidden, script], None), "");
    assert_eq!(raw_text(script), " x  <y ");
}

#[test]
fn descendants_can_be_left_out() {
    let html = page("<div>a<sup>[1]</sup><p>b<sup>[2]</sup></p>c</div>");
    let block = first(&html, "div");
    assert_eq!(text(&[block], Some(&css("sup"))), "a b c");
    assert_eq!(text(&[block], Some(&css("> sup"))), "a b[2] c");
    assert_eq!(text(&Vec::from_iter(block.children()), Some(&css("p"))), "a[1] c");
}

#[test]
fn xml_fields_are_separate_words_and_marked_up_prose_is_not() {
    let record = xml("<r><title>Dune</title><year hidden=''>1965</year><p><i>Sand</i>worms</p></r>");
    assert_eq!(text(&[record.tree.root()], None), "Dune 1965 Sandworms");
}

#[test]
fn tidy_removes_invisible_characters() {
    for (raw, wanted) in [
        ("\u{feff}co\u{ad}op\u{200b}\u{7} \t x\u{a0}", "coop x"),
        ("A\u{30a}", "Å"),
        ("می\u{200c}رود", "می\u{200c}رود"),
        (" \n", ""),
    ] {
        assert_eq!(tidy(raw), wanted);
    }
}
