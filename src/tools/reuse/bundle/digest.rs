//! SHA-256, which is what RO-Crate, WARC and RDFC-1.0 tools expect.

use std::fs::File;
use std::io::{self, Write};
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
    struct Hashing(Sha256);
    impl Write for Hashing {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.update(bytes);
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut hashing = Hashing(Sha256::initialize());
    File::open(path).and_then(|mut file| io::copy(&mut file, &mut hashing)).at(path)?;
    Ok(hex(hashing.0))
}

fn hex(hasher: Sha256) -> String {
    format!("{:02x}", hasher.finalize().iter().format(""))
}
