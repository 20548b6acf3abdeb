//! What a generation's files are, with the size and checksum of each, and the manifest's own checksum.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::Manifest;
use super::mirror::{self, Tables};
use crate::base::error::Damage;

/// The files of a generation, other than its manifest.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Contents {
    /// The segments of its index, and the layers of its page table with their numbers of entries. Oldest first.
    pub index: Vec<String>,
    pub pages: Vec<(String, usize)>,
    /// Those, and the files of its Oxigraph store.
    pub files: BTreeMap<String, Checksum>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Checksum {
    pub bytes: u64,
    xxh3: u64,
}

impl Contents {
    pub fn tables(&self) -> Tables {
        self.files.clone().into_iter().filter(|(name, _)| mirror::is_table(name)).collect()
    }

    /// Whether a file belongs to the Oxigraph store, which can be made again from the index.
    pub fn is_mirror(&self, name: &str) -> bool {
        !self.index.iter().chain(self.pages.iter().map(|layer| &layer.0)).any(|own| own == name)
    }
}

impl Checksum {
    pub fn of(mut content: impl Read) -> io::Result<Self> {
        let (mut hasher, mut buffer, mut bytes) = (Xxh3::new(), vec![0; 128 << 10], 0);
        while let length @ 1.. = content.read(&mut buffer)? {
            hasher.update(&buffer[..length]);
            bytes += length as u64;
        }
        Ok(Self { bytes, xxh3: hasher.digest() })
    }

    pub fn check_size(self, path: &Path) -> Result<(), Damage> {
        match path.metadata().map_err(|cause| Damage::unreadable(path, cause))?.len() {
            found if found == self.bytes => Ok(()),
            found => Err(Damage::new(path, format!("it has {found} bytes, and should have {}", self.bytes))),
        }
    }

    pub fn check(self, path: &Path) -> Result<(), Damage> {
        self.check_size(path)?;
        let found = File::open(path).and_then(Self::of).map_err(|cause| Damage::unreadable(path, cause))?;
        if found == self { Ok(()) } else { Err(Damage::new(path, "its checksum is wrong")) }
    }
}

/// The first member of a manifest, which is the checksum of the rest of its text.
fn seal(rest: &[u8]) -> String {
    format!(r#"{{"checksum":"{:016x}","#, xxh3_64(rest))
}

impl Manifest {
    pub(super) fn to_sealed_json(&self) -> serde_json::Result<Vec<u8>> {
        let json = serde_json::to_vec(self)?;
        Ok([seal(&json[1..]).as_bytes(), &json[1..]].concat())
    }

    pub(super) fn from_sealed_json(json: &[u8], path: &Path) -> Result<Self, Damage> {
        let manifest: Self = serde_json::from_slice(json).map_err(|cause| Damage::new(path, cause))?;
        let (start, rest) = json.split_at(seal(b"").len().min(json.len()));
        let is_format_1 = manifest.contents.is_none() && !start.starts_with(br#"{"checksum""#);
        if is_format_1 || start == seal(rest).as_bytes() {
            Ok(manifest)
        } else {
            Err(Damage::new(path, "its checksum is wrong"))
        }
    }
}
