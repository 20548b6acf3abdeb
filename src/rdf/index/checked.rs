//! Bytes with a checksum for each page. A page is checked when it is first read, so opening a file costs
//! nothing and damaged bytes are never used.

use std::fs::File;
use std::io::{self, Write};
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::Mmap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::base::error::Damage;

const PAGE: usize = 4096;
const CHECKSUM: usize = size_of::<u64>();

enum Bytes {
    Mapped(Mmap),
    Owned(Vec<u8>),
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(bytes) => bytes,
            Self::Owned(bytes) => bytes,
        }
    }
}

/// The content, followed by the checksum of each of its pages.
pub struct Checked {
    /// Empty for bytes in memory.
    pub path: PathBuf,
    bytes: Bytes,
    is_sound: Vec<AtomicBool>,
}

impl Checked {
    pub fn open(path: &Path) -> Result<Self, Damage> {
        // SAFETY: the store never changes a file that it has written. It only links and unlinks them.
        #[allow(unsafe_code)]
        let mapped = File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
        Ok(Self::new(
            path.to_owned(),
            Bytes::Mapped(mapped.map_err(|cause| Damage::unreadable(path, cause))?),
        ))
    }

    pub fn in_memory(bytes: Vec<u8>) -> Self {
        Self::new(PathBuf::new(), Bytes::Owned(bytes))
    }

    fn new(path: PathBuf, bytes: Bytes) -> Self {
        let is_sound = (0..bytes.len().div_ceil(PAGE + CHECKSUM)).map(|_| AtomicBool::new(false)).collect();
        Self { path, bytes, is_sound }
    }

    pub fn len(&self) -> usize {
        self.bytes.len().saturating_sub(self.is_sound.len() * CHECKSUM)
    }

    #[inline]
    pub fn get(&self, range: Range<usize>) -> Result<&[u8], Damage> {
        if range.start > range.end || range.end > self.len() {
            return Err(self.damage("it is too short"));
        }
        for page in range.start / PAGE..range.end.div_ceil(PAGE) {
            if !self.is_sound[page].load(Relaxed) {
                self.check(page)?;
            }
        }
        Ok(&self.bytes[range])
    }

    #[inline]
    pub fn array<const N: usize>(&self, start: usize) -> Result<[u8; N], Damage> {
        Ok(self.get(start..start + N)?.try_into().expect("a slice of this length"))
    }

    #[inline]
    pub fn offset(&self, start: usize) -> Result<usize, Damage> {
        Ok(u64::from_le_bytes(self.array(start)?) as usize)
    }

    #[cold]
    fn check(&self, page: usize) -> Result<(), Damage> {
        let (content, checksums) = self.bytes.split_at(self.len());
        let bytes = &content[page * PAGE..content.len().min((page + 1) * PAGE)];
        if checksums[page * CHECKSUM..][..CHECKSUM] != checksum(bytes, page) {
            return Err(self.damage(&format!("the checksum of the page at byte {} is wrong", page * PAGE)));
        }
        self.is_sound[page].store(true, Relaxed);
        Ok(())
    }

    #[cold]
    pub fn damage(&self, cause: &str) -> Damage {
        Damage::new(&self.path, cause)
    }
}

fn checksum(bytes: &[u8], page: usize) -> [u8; CHECKSUM] {
    xxh3_64_with_seed(bytes, page as u64).to_le_bytes()
}

/// Writes what [`Checked`] reads.
pub struct CheckedWriter<'a> {
    out: &'a mut dyn Write,
    buffer: Vec<u8>,
    checksums: Vec<[u8; CHECKSUM]>,
}

impl<'a> CheckedWriter<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, buffer: Vec::new(), checksums: Vec::new() }
    }

    pub fn position(&self) -> usize {
        self.checksums.len() * PAGE + self.buffer.len()
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() < 64 * PAGE { Ok(()) } else { self.write_pages(self.buffer.len() / PAGE * PAGE) }
    }

    fn write_pages(&mut self, length: usize) -> io::Result<()> {
        for page in self.buffer[..length].chunks(PAGE) {
            self.checksums.push(checksum(page, self.checksums.len()));
        }
        self.out.write_all(&self.buffer[..length])?;
        self.buffer.drain(..length);
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.write_pages(self.buffer.len())?;
        self.out.write_all(self.checksums.as_flattened())
    }
}
