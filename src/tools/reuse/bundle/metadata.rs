//! `ro-crate-metadata.json`: the role and hash of each file in a bundle, and the hash of its facts.

use std::path::Path;

use itertools::Itertools;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::base::{project, vocab};

pub const METADATA: &str = "ro-crate-metadata.json";
const RESULT: &str = "#result";

/// Whether a folder has a bundle's metadata file.
pub fn is_bundle(folder: &Path) -> bool {
    folder.join(METADATA).exists()
}

pub struct Metadata {
    /// Linkages are in the order in which they ran.
    pub parts: Vec<Part>,
    /// The folder that held the store. The addresses of loaded files are relative to it.
    pub home: String,
    /// The RDFC-1.0 hash of the facts.
    pub hash: String,
}

#[derive(Serialize, Deserialize)]
pub struct Part {
    /// The path in the bundle.
    #[serde(rename = "name")]
    pub path: String,
    pub sha256: String,
    #[serde(flatten)]
    pub role: Role,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Role {
    /// With the path of its pages, and the hash that identifies it in statements.
    Mapping {
        pages: String,
        program_hash: String,
    },
    Linkage,
    Pages,
    /// Loaded as it is.
    Data,
    Statements,
    /// Named by another file: an ontology, an import, a query, or a linkage's reference or decisions.
    Support,
}

impl Metadata {
    pub fn to_json(&self) -> Json {
        let id = |part: &Part| {
            project::address_under("file:///", Path::new(&part.path)).replacen("file:///", "", 1)
        };
        let references = self.parts.iter().map(|part| json!({"@id": id(part)})).collect_vec();
        let mut graph = vec![
            json!({
                "@id": METADATA, "@type": "CreativeWork",
                "conformsTo": {"@id": "https://w3id.org/ro/crate/1.1"}, "about": {"@id": "./"},
            }),
            json!({
                "@id": "./", "@type": "Dataset", "name": "A repeatable extraction",
                "description": "Mappings with the pages that they read. `ontoscrape pack --verify` repeats the extraction.",
                "datePublished": format!("{:.0}", jiff::Timestamp::now()),
                "license": "Each page is under its publisher's terms.",
                "hasPart": references, "mentions": {"@id": "#extraction"},
            }),
            json!({
                "@id": "#extraction", "@type": "CreateAction", "name": "Extract, reason and link",
                "instrument": {"@id": "#ontoscrape"}, "object": references, "result": {"@id": RESULT},
            }),
            json!({"@id": "#ontoscrape", "@type": "SoftwareApplication", "name": "ontoscrape", "version": env!("CARGO_PKG_VERSION")}),
            json!({
                "@id": RESULT, "@type": "CreativeWork", "name": "The default graph, in the canonical form of RDFC-1.0",
                "sha256": self.hash, "home": self.home,
            }),
        ];
        for part in &self.parts {
            let mut file = json!(part);
            (file["@id"], file["@type"]) = (id(part).into(), "File".into());
            graph.push(file);
        }
        let own = ["role", "pages", "programHash", "home"].map(|term| (term, vocab::own(term).into_string()));
        let terms: Json =
            own.into_iter().chain([("sha256", "http://schema.org/sha256".to_owned())]).collect();
        json!({"@context": ["https://w3id.org/ro/crate/1.1/context", terms], "@graph": graph})
    }

    pub fn from_json(json: &Json) -> Result<Self, String> {
        let entities = json["@graph"].as_array().map_or(&[][..], Vec::as_slice);
        let result = entities.iter().find(|entity| entity["@id"] == RESULT);
        let text = |key| Some(result?[key].as_str()?.to_owned());
        let (hash, home) = text("sha256")
            .zip(text("home"))
            .ok_or("it has no `#result` entry, so `ontoscrape pack` did not write it")?;
        let part = |entity: &Json| {
            let part = Part::deserialize(entity).map_err(|cause| format!("{}: {cause}", entity["@id"]))?;
            // Other RO-Crate tools use the id, and must see the same file.
            let id = percent_decode_str(entity["@id"].as_str().unwrap_or_default()).decode_utf8_lossy();
            let name = &part.path;
            if id == *name { Ok(part) } else { Err(format!("`@id` is `{id}`, but `name` is `{name}`")) }
        };
        let parts = entities.iter().filter(|entity| entity.get("role").is_some()).map(part);
        Ok(Self { parts: parts.try_collect()?, home, hash })
    }
}
