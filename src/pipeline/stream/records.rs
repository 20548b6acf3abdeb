//! Records as JSON, for `--format records`.

use serde_json::{Map, Value as Json, json};

use crate::extract::mapping::Mapping;
use crate::extract::wrapper::Record;

pub fn as_json(mapping: &Mapping, record: &Record, page: Option<&str>) -> Json {
    let entity = &mapping.entities[record.entity];
    let fields = record
        .written(mapping)
        .map(|(name, values)| (name.to_owned(), values.iter().map(|value| &*value.text).collect()));
    let mut object: Map<String, Json> =
        page.map(|page| ("page".to_owned(), json!(page))).into_iter().collect();
    object.extend([
        ("entity".to_owned(), json!(entity.name)),
        ("fields".to_owned(), Json::Object(fields.collect())),
    ]);
    if !record.children.is_empty() {
        object.insert(
            "nested".to_owned(),
            record.children.iter().map(|child| as_json(mapping, child, None)).collect(),
        );
    }
    object.into()
}
