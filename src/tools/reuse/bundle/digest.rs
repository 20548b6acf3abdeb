//! SHA-256, which is what RO-Crate, WARC and RDFC-1.0 tools expect.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use itertools::Itertools;
use sophia_c14n::hash::{HashFunction, Sha256};

use crate::base::error::{At, Result};

pub fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::initialize();
    parts.into_iter().for_each(|part| hasher.update(part));
    hex(hasher)
}

pub fn of_file(path: &Path) -> Result<String> {
    let (mut hasher, mut reader) = (Sha256::initialize(), BufReader::new(File::open(path).at(path)?));
    while let chunk @ [_, ..] = reader.fill_buf().at(path)? {
        let length = chunk.len();
        hasher.update(chunk);
        reader.consume(length);
    }
    Ok(hex(hasher))
}

fn hex(hasher: Sha256) -> String {
    format!("{:02x}", hasher.finalize().iter().format(""))
}
