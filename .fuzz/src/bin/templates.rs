//! Fuzzes templates. The input is a template and a value.
//! The template must round-trip, and the value must not change the structure of an IRI, a form or JSON.

#![no_main]

use ontoscrape::internal::{Part, Template, fill_body, iri};
use ontoscrape_fuzz::fields;
use percent_encoding::percent_decode_str;
use serde_json::Value as Json;

/// A placeholder that has no special meaning in JSON, a form or an IRI.
const MARK: &str = "ǂ";

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [text, value] = fields(input);
    let (strict, loose) = (parse(text, false), parse(text, true).unwrap());
    if let Some(strict) = &strict {
        assert_eq!(strict.parts, loose.parts);
        assert_eq!(print(strict), text);
    }
    // An empty value counts as missing. A `%` or `\u` escape in the template could decode to the
    // placeholder.
    if !value.is_empty() && !text.contains(MARK) && !text.contains('%') && !text.contains("\\u") {
        check_iri(&loose, value);
        check_body(&loose, value);
    }
});

fn parse(text: &str, allows_braces: bool) -> Option<Template> {
    Template::parse(text, allows_braces, |name| Ok(Part::Variable(name.to_owned()))).ok()
}

fn print(template: &Template) -> String {
    let print = |part: &Part| match part {
        Part::Text(text) => text.replace('{', "{{").replace('}', "}}"),
        Part::Variable(name) => format!("{{{name}}}"),
        other => unreachable!("{other:?}"),
    };
    template.parts.iter().map(print).collect()
}

fn check_iri(template: &Template, value: &str) {
    let [marked, filled] = [MARK, value].map(|value| {
        let mut iri = "http://shop.test/".to_owned();
        for part in &template.parts {
            match part {
                Part::Text(text) => iri::push_escaped(&mut iri, text),
                _ => iri::push_part(&mut iri, value),
            }
        }
        assert!(iri::is_valid(&iri), "{iri}");
        let pieces = iri.split(['/', '?', '#', '&', '=']);
        pieces.map(|piece| percent_decode_str(piece).decode_utf8().unwrap().into_owned()).collect::<Vec<_>>()
    });
    assert!(marked.iter().map(|piece| piece.replace(MARK, value)).eq(filled));
}

fn check_body(template: &Template, value: &str) {
    let [marked, filled] =
        [MARK, value].map(|value| fill_body(template, |_| Some(value.to_owned())).unwrap());
    if !marked.trim_start().starts_with(['{', '[']) {
        let wanted = form_fields(&marked).map(|field| field.replace(MARK, value));
        assert!(wanted.eq(form_fields(&filled)), "{filled}");
    } else if let (Ok(json), Err(_)) = (marked.parse::<Json>(), value.parse::<serde_json::Number>()) {
        assert_eq!(filled.parse().ok(), Some(replaced(json, value)), "{filled}");
    }
}

fn form_fields(body: &str) -> impl Iterator<Item = String> {
    url::form_urlencoded::parse(body.as_bytes()).flat_map(|(key, value)| [key.into(), value.into()])
}

fn replaced(json: Json, value: &str) -> Json {
    match json {
        Json::String(text) => text.replace(MARK, value).into(),
        Json::Array(items) => items.into_iter().map(|item| replaced(item, value)).collect(),
        Json::Object(members) => {
            members.into_iter().map(|(key, item)| (key.replace(MARK, value), replaced(item, value))).collect()
        }
        other => other,
    }
}
