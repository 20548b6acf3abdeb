//! The JSON Schema with which editors complete and check a mapping.

use serde_json::{Map, Value, json};

use super::keys::{self, Section, Shape};

/// The JSON Schema of a mapping file.
pub fn json_schema() -> Value {
    of_file(&keys::MAPPING, &keys::SECTIONS, &["base"])
}

/// The JSON Schema of a linkage file.
pub fn linkage_schema() -> Value {
    of_file(&keys::LINKAGE, &keys::LINKAGE_SECTIONS, &["left", "compare"])
}

fn of_file(top: &Section, sections: &[&Section], required: &[&str]) -> Value {
    let definitions: Map<_, _> =
        sections.iter().map(|section| (section.name.to_owned(), of_section(section))).collect();
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": format!("ontoscrape {}", top.name),
        "allOf": [of_shape(&Shape::Section(top.name))],
        "required": required,
        "definitions": definitions,
    })
}

fn of_section(section: &Section) -> Value {
    let described = section.keys().map(|key| {
        let mut schema = of_shape(&key.shape);
        schema["description"] = key.description.into();
        (key.name.to_owned(), schema)
    });
    let mut schema = json!({"type": "object", "properties": described.collect::<Map<_, _>>(), "additionalProperties": false});
    if section.is_file() {
        schema["patternProperties"] = json!({"^x-": {}});
    }
    schema
}

fn of_shape(shape: &Shape) -> Value {
    match shape {
        Shape::Text => json!({"type": ["string", "number", "boolean"]}),
        Shape::Flag => json!({"type": "boolean"}),
        Shape::Number => json!({"type": "integer", "minimum": 1}),
        Shape::Choice(choices) => json!({"enum": choices}),
        Shape::Section(name) => json!({"$ref": format!("#/definitions/{name}")}),
        Shape::List(item) => json!({"anyOf": [of_shape(item), {"type": "array", "items": of_shape(item)}]}),
        Shape::Named(value) => json!({"type": "object", "additionalProperties": of_shape(value)}),
        Shape::Either(shapes) => json!({"anyOf": shapes.iter().map(of_shape).collect::<Vec<_>>()}),
    }
}
