//! Streams the rows of a JSON Lines file.

use std::io::{BufRead, BufReader, Read};

use serde_json::Value as Json;

use super::Visit;
use crate::base::bytes::describe_json_error;
use crate::base::limits;
use crate::extract::wrapper::embedded::as_slice;
use crate::extract::wrapper::reader::Item;

pub fn for_each(text: impl Read, visit: Visit) -> Result<(), String> {
    let (mut text, mut chunk, mut number) = (BufReader::new(text), String::new(), 0);
    let mut is_first = true;
    loop {
        chunk.clear();
        let mut rest = text.by_ref().take(limits::PAGE_BYTES);
        rest.read_line(&mut chunk).map_err(|cause| cause.to_string())?;
        let is_indented = is_first && matches!(chunk.trim(), "[" | "{");
        if is_indented {
            rest.read_to_string(&mut chunk).map_err(|cause| cause.to_string())?;
        }
        if rest.limit() == 0 {
            let limit = limits::PAGE_BYTES >> 20;
            return Err(format!("line {} is past the limit of {limit} MiB", number + 1));
        } else if chunk.is_empty() {
            return Ok(());
        } else if is_indented {
            return indented(&chunk, number + 1, visit);
        }
        for line in chunk.trim_end().split('\r') {
            number += 1;
            match serde_json::from_str(line) {
                Ok(json) => {
                    is_first = false;
                    visit(Ok((number, Item::Json(&json))))?;
                }
                Err(_) if line.trim().is_empty() => {}
                Err(cause) => visit(Err(format!(
                    "line {number} {}",
                    describe_json_error(&cause).replace("at line 1 ", "at ")
                )))?,
            }
        }
    }
}

/// Reads multi-line JSON values, as `jq` writes them. Each item of an array is a row.
fn indented(text: &str, mut line: u64, visit: Visit) -> Result<(), String> {
    let (mut values, mut start) = (serde_json::Deserializer::from_str(text).into_iter::<Json>(), 0);
    while let Some(json) = values.next() {
        let json = json.map_err(|cause| format!("this {}", describe_json_error(&cause)))?;
        let written = &text[start..values.byte_offset()];
        let first_line =
            line + written[..written.len() - written.trim_start().len()].matches('\n').count() as u64;
        for row in as_slice(&json) {
            visit(Ok((first_line, Item::Json(row))))?;
        }
        (line, start) = (line + written.matches('\n').count() as u64, values.byte_offset());
    }
    Ok(())
}
