//! A mapping or a linkage as plain YAML: the files that it names, and a copy without secrets.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use crate::base::error::{Error, Result};
use crate::base::project;
use crate::extract::mapping::{read_text, yaml};
use crate::tools::learn::flow;

/// The keys that make the compiler read a file. Not `source.start`: a bundle's pages are in WARC files.
const PATH_KEYS: [&str; 4] = ["/ontology", "/source/query", "/reference", "/decisions"];

pub struct Recipe {
    path: PathBuf,
    text: String,
    tree: Json,
    is_changed: bool,
}

impl Recipe {
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path, "file")?;
        let root = yaml::parse(text.trim_start_matches('\u{feff}'), &mut Vec::new())
            .map_err(|mistake| Error::Failed(format!("{}: {}", path.display(), mistake.message)))?;
        Ok(Self { path: project::absolute(path), tree: flow::read(&root), text, is_changed: false })
    }

    /// The absolute paths of the files that it names.
    pub fn files(&self) -> Vec<PathBuf> {
        let named = PATH_KEYS.iter().filter_map(|&key| Some((key, self.tree.pointer(key)?)));
        let written =
            named.flat_map(|(key, value)| items(value).iter().filter_map(move |item| path_in(key, item)));
        written.map(|path| project::absolute(&self.path.with_file_name(path))).collect()
    }

    /// Removes request headers and bodies, which may hold secrets. Returns whether there were any.
    pub fn drop_secrets(&mut self) -> bool {
        let Some(Json::Object(source)) = self.tree.get_mut("source") else { return false };
        let mut had_any = source.shift_remove("headers").is_some();
        for key in ["start", "follow"] {
            let all = source.get(key).map_or(&[][..], items);
            let plain: Vec<Json> =
                all.iter().filter(|request| request.get("body").is_none()).cloned().collect();
            if plain.len() < all.len() {
                had_any = true;
                source[key] = plain.into();
            }
        }
        self.is_changed |= had_any;
        had_any
    }

    /// Rewrites the paths that would break when `root` is moved.
    pub fn make_portable(&mut self, root: &Path) {
        let folder = self.path.with_file_name("");
        let depth = folder.components().count() - root.components().count();
        for key in PATH_KEYS {
            let paths = match self.tree.pointer_mut(key) {
                Some(Json::Array(items)) => &mut items[..],
                other => other.map(std::slice::from_mut).unwrap_or_default(),
            };
            for item in paths {
                let Some(path) = path_in(key, item) else { continue };
                let file = project::absolute(&folder.join(&path));
                let escapes = Path::new(&path).is_absolute() || path.matches("../").count() > depth;
                if let (true, Ok(rest)) = (escapes, file.strip_prefix(root)) {
                    *item = format!("{}{}", "../".repeat(depth), rest.display()).into();
                    self.is_changed = true;
                }
            }
        }
    }

    /// A changed file is serialised again, since its comments and anchors may repeat what was removed.
    pub fn into_text(self) -> String {
        let (true, Json::Object(mut entries)) = (self.is_changed, self.tree) else { return self.text };
        entries.retain(|key, _| !key.starts_with("x-"));
        let mut text =
            "# Written anew by `pack`: with relative paths, and with no headers or request bodies.\n"
                .to_owned();
        write_block(&entries, "", &mut text);
        text
    }
}

fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The path in a value, unless the value is an inline query.
fn path_in(key: &str, item: &Json) -> Option<String> {
    let text = item.as_str().map_or_else(|| item.to_string(), str::to_owned);
    (!key.ends_with("query") || !text.contains('{')).then_some(text)
}

fn write_block(entries: &serde_json::Map<String, Json>, indent: &str, text: &mut String) {
    for (key, value) in entries {
        text.extend([indent, &flow::scalar(key), ":"]);
        match value.as_object().filter(|entries| !entries.is_empty()) {
            Some(entries) => {
                text.push('\n');
                write_block(entries, &format!("{indent}  "), text);
            }
            None => text.extend([" ", &flow::write(value), "\n"]),
        }
    }
}
