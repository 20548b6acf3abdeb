//! Fills and escapes the body of a request, which is JSON or form-encoded.

use crate::extract::mapping::{Part, Template};

pub(super) fn is_json(body: &str) -> bool {
    body.trim_start().starts_with(['{', '['])
}

/// Fills the template of a request's body. A value stays one JSON value, or one form field.
pub fn fill_body(template: &Template, value: impl Fn(&Part) -> Option<String>) -> Option<String> {
    template.fill(|body, part| {
        let value = value(part)?;
        if !is_json(body) {
            body.push_str(&escape_form(&value));
            return Some(());
        }
        let is_in_string = body.replace("\\\\", "").replace("\\\"", "").matches('"').count() % 2 == 1;
        body.push_str(&match (is_in_string, value.parse::<serde_json::Number>()) {
            (true, _) => escape_json(&value),
            (false, Ok(_)) => value,
            (false, Err(_)) => format!("\"{}\"", escape_json(&value)),
        });
        Some(())
    })
}

pub(super) fn escape_form(value: &str) -> String {
    url::form_urlencoded::byte_serialize(value.as_bytes()).collect()
}

/// Escapes a value for use between the quotes of a JSON string.
pub(super) fn escape_json(value: &str) -> String {
    let quoted = serde_json::Value::from(value).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}
