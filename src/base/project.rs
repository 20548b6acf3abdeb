//! Addresses for local files that stay the same when a project moves.

use std::path::{Component, Path, PathBuf};

use url::Url;

use crate::base::iri;

const ROOT: &str = "file://project/";
/// The file that marks a folder as a knowledge base.
pub const STORE_SETTINGS: &str = "ontoscrape.json";

/// The folder whose files are addressed as `file://project/PATH`.
#[derive(Clone, Debug)]
pub struct Project {
    root: PathBuf,
}

impl Project {
    /// A mapping's project: its folder, or that folder's parent if it is named `mappings`.
    pub fn of_mapping(mapping: &Path) -> Self {
        let folder = Self::around(mapping);
        if folder.root.ends_with("mappings") { Self::around(&folder.root) } else { folder }
    }

    /// The project whose folder holds this file or store.
    pub fn around(path: &Path) -> Self {
        let mut root = absolute(path);
        root.pop();
        Self { root }
    }

    /// The address of a file, inside the project or not.
    pub fn address(&self, file: &Path) -> String {
        let relative = self.relative(file);
        if relative.is_absolute() { Self::outside(file) } else { address_under(ROOT, &relative) }
    }

    /// The address of a file that belongs to no project.
    pub fn outside(file: &Path) -> String {
        address_under("file:///", &absolute(file))
    }

    /// The file that a `file:` address stands for.
    pub fn file(&self, address: &Url) -> Option<PathBuf> {
        let rest = address[..url::Position::AfterPath].strip_prefix(ROOT);
        rest.map_or_else(|| address.to_file_path().ok(), |rest| file_under(&self.root, rest))
    }

    /// The path from the project's folder, or the absolute path of a file outside it.
    pub fn relative(&self, file: &Path) -> PathBuf {
        let file = absolute(file);
        file.strip_prefix(&self.root).map_or_else(|_| file.clone(), Path::to_owned)
    }

    /// Undoes [`Self::relative`].
    pub fn locate(&self, relative: &Path) -> PathBuf {
        self.root.join(relative)
    }
}

/// The address that a relative path has under another address.
pub fn address_under(root: &str, relative: &Path) -> String {
    let names = relative.components().filter_map(|part| match part {
        Component::Normal(name) => {
            Some(name.to_string_lossy().replace('%', "%25").replace('#', "%23").replace('?', "%3F"))
        }
        _ => None,
    });
    let mut address = root.to_owned();
    iri::push_escaped(&mut address, &itertools::join(names, "/"));
    // Links to the file are normalized as URLs, so its own address must be normalized in the same way.
    Url::parse(&address).ok().and_then(|url| iri::from_url(&url)).unwrap_or(address)
}

/// The file that the rest of an address names, unless it would leave the folder.
pub fn file_under(folder: &Path, rest: &str) -> Option<PathBuf> {
    let file = absolute(&folder.join(&*percent_encoding::percent_decode_str(rest).decode_utf8().ok()?));
    file.starts_with(folder).then_some(file)
}

/// Whether a folder holds a knowledge base.
pub fn is_store(folder: &Path) -> bool {
    folder.join(STORE_SETTINGS).exists()
}

/// Whether `known` still exists, and is not the file at `path`.
pub fn is_other_file(known: &Path, path: &Path) -> bool {
    known.canonicalize().is_ok_and(|known| path.canonicalize().ok() != Some(known))
}

/// The absolute path with `.` and `..` removed. Symbolic links are not resolved.
pub fn absolute(path: &Path) -> PathBuf {
    let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    let mut folded = PathBuf::new();
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if part == Component::ParentDir {
            folded.pop();
        } else {
            folded.push(part);
        }
    }
    folded
}
