//! The values that the user has marked on the pages, and their conversion to an examples file.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use crate::tools::learn::flow;

/// Values by term.
type Values = IndexMap<String, Vec<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Marks {
    is_list: bool,
    class: Option<String>,
    /// The datatypes that the user chose. They override the ranges of the terms.
    types: IndexMap<String, String>,
    pub pages: Vec<PageMarks>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PageMarks {
    records: Vec<Values>,
    rejected: Values,
}

impl Marks {
    /// The examples file. `locations` name the pages, in their order.
    pub fn examples(&self, settings: &Map<String, Json>, locations: &[String]) -> String {
        let mut keys = settings.clone();
        keys.extend(self.class.iter().map(|class| ("a".to_owned(), json!(class))));
        keys.insert("list".to_owned(), json!(self.is_list));
        // A single marked value is the only one wanted. Several are samples of a longer list.
        let mut values = self.pages.iter().flat_map(|page| &page.records).flat_map(Values::values);
        if values.any(|values| values.len() > 1) {
            keys.insert("partial".to_owned(), json!(true));
        }
        let mut lines = vec!["# Examples for `ontoscrape learn`.".to_owned()];
        lines.extend(keys.iter().map(|(key, value)| format!("{key}: {}", flow::write(value))));
        lines.extend((!self.types.is_empty()).then(|| "properties:".to_owned()));
        for (term, datatype) in &self.types {
            lines.push(format!("  {}: {}", flow::scalar(term), flow::write(&json!({"type": datatype}))));
        }
        lines.push("pages:".to_owned());
        for (page, location) in self.pages.iter().zip(locations) {
            lines.push(format!("  - page: {}", flow::scalar(location)));
            lines.push(format!("    records:{}", if page.records.is_empty() { " []" } else { "" }));
            lines.extend(page.records.iter().map(|record| format!("      - {}", inline_yaml(record))));
            if !page.rejected.is_empty() {
                lines.push(format!("    rejected: {}", inline_yaml(&page.rejected)));
            }
        }
        lines.join("\n") + "\n"
    }
}

fn inline_yaml(values: &Values) -> String {
    let entries = values.iter().map(|(term, values)| match &values[..] {
        [only] => (term.clone(), json!(only)),
        all => (term.clone(), json!(all)),
    });
    flow::write(&entries.collect())
}
