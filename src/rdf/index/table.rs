//! A sorted table of keys, each of which is four ids.
//!
//! It is stored in blocks of 128 keys. In a block, each column is bit-packed as its distances from its least
//! value. A directory at the end has the first key and the offset of each block.

use std::io;

use bitpacking::{BitPacker, BitPacker4x};
use serde::{Deserialize, Serialize};

use super::checked::{Checked, CheckedWriter};
use crate::base::error::Damage;

/// Four ids, of which the first is the most significant.
pub type Key = u128;

const BLOCK: usize = BitPacker4x::BLOCK_LEN;
const DIRECTORY_ENTRY: usize = size_of::<Key>() + size_of::<u64>();
/// A column's least value and its width in bits.
const COLUMN_HEADER: usize = 5;

/// The place of a table in its file.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Table {
    pub rows: usize,
    directory: usize,
}

/// The keys that have `value` in the bits of `mask`.
#[derive(Clone, Copy, Default)]
pub struct KeyPattern {
    pub mask: Key,
    pub value: Key,
}

impl KeyPattern {
    /// The least matching key that is not below this one. With it, a scan skips what cannot match.
    fn ceiling(self, key: Key) -> Option<Key> {
        let Some(top) = ((key ^ self.value) & self.mask).checked_ilog2() else { return Some(key) };
        let low = Key::MAX >> (Key::BITS - 1 - top);
        if self.value >> top & 1 == 1 {
            return Some(key & !low | self.value & low);
        }
        // The key is past the value here, so the free bits above must count up.
        Some((key | self.mask | low).checked_add(1)? & !self.mask | self.value)
    }

    fn is_prefix(self) -> bool {
        self.mask.leading_ones() == self.mask.count_ones()
    }

    /// The same pattern without what follows its first free column.
    pub fn prefix(self) -> Self {
        let mask = !Key::MAX.checked_shr(self.mask.leading_ones()).unwrap_or(0);
        Self { mask, value: self.value & mask }
    }
}

pub struct TableWriter<'a, 'b> {
    out: &'a mut CheckedWriter<'b>,
    block: Vec<Key>,
    directory: Vec<u8>,
    rows: usize,
}

impl<'a, 'b> TableWriter<'a, 'b> {
    pub fn new(out: &'a mut CheckedWriter<'b>) -> Self {
        Self { out, block: Vec::with_capacity(BLOCK), directory: Vec::new(), rows: 0 }
    }

    /// Adds keys, which must be sorted and come after the earlier ones.
    pub fn extend(&mut self, mut keys: &[Key]) -> io::Result<()> {
        self.rows += keys.len();
        while let Some((rest_of_block, later)) = keys.split_at_checked(BLOCK - self.block.len()) {
            self.block.extend_from_slice(rest_of_block);
            self.write_block()?;
            keys = later;
        }
        self.block.extend_from_slice(keys);
        Ok(())
    }

    fn write_block(&mut self) -> io::Result<()> {
        self.directory.extend(self.block[0].to_le_bytes());
        self.directory.extend((self.out.position() as u64).to_le_bytes());
        let (packer, mut packed) = (BitPacker4x::new(), [0; BLOCK * size_of::<u32>()]);
        for shift in [96, 64, 32, 0] {
            let column: [u32; BLOCK] = std::array::from_fn(|row| (self.block[row] >> shift) as u32);
            let least = column.into_iter().min().unwrap_or_default();
            let distances = column.map(|id| id - least);
            let width = packer.num_bits(&distances);
            let length = packer.compress(&distances, &mut packed, width);
            [&least.to_le_bytes(), &[width][..], &packed[..length]]
                .into_iter()
                .try_for_each(|bytes| self.out.write(bytes))?;
        }
        self.block.clear();
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<Table> {
        if let Some(&last) = self.block.last() {
            self.block.resize(BLOCK, last);
            self.write_block()?;
        }
        let directory = self.out.position();
        self.out.write(&self.directory)?;
        Ok(Table { rows: self.rows, directory })
    }
}

/// Reads one table. It keeps its last block, so searches for nearby keys are cheap.
pub struct Cursor<'a> {
    bytes: &'a Checked,
    table: Table,
    block: usize,
    keys: Vec<Key>,
    /// The first key of the next block.
    next: Option<Key>,
    pattern: KeyPattern,
    /// The least match that may still be unread.
    from: Option<Key>,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a Checked, table: Table) -> Self {
        let pattern = KeyPattern::default();
        Self { bytes, table, block: 0, keys: Vec::new(), next: None, pattern, from: None }
    }

    pub fn start(&mut self, pattern: KeyPattern) {
        (self.pattern, self.from) = (pattern, (self.table.rows > 0).then_some(pattern.value));
    }

    /// Reads nothing below this key from now on.
    pub fn skip_to(&mut self, key: Key) {
        self.from = self.from.and_then(|from| self.pattern.ceiling(from.max(key)));
    }

    /// Fills an empty buffer with the next matches. It stays empty at the end.
    pub fn read(&mut self, out: &mut Vec<Key>) -> Result<(), Damage> {
        let KeyPattern { mask, value } = self.pattern;
        while let Some(from) = self.from.filter(|_| out.is_empty()) {
            self.load(from)?;
            self.from = self.next.and_then(|next| self.pattern.ceiling(next));
            let keys = &self.keys[self.keys.partition_point(|&key| key < from)..];
            let keys = &keys[..keys.partition_point(|&key| key <= value | !mask)];
            if self.pattern.is_prefix() {
                out.extend_from_slice(keys);
            } else {
                out.extend(keys.iter().filter(|&&key| key & mask == value));
            }
        }
        Ok(())
    }

    /// How many keys share the pattern's prefix.
    pub fn count(&mut self, pattern: KeyPattern) -> Result<usize, Damage> {
        let KeyPattern { mask, value } = pattern.prefix();
        let start = self.rank(value)?;
        Ok((value | !mask).checked_add(1).map_or(Ok(self.table.rows), |end| self.rank(end))? - start)
    }

    fn rank(&mut self, key: Key) -> Result<usize, Damage> {
        if self.table.rows > 0 {
            self.load(key)?;
        }
        Ok(self.block * BLOCK + self.keys.partition_point(|&other| other < key))
    }

    fn first_key(&self, block: usize) -> Result<Key, Damage> {
        self.bytes.array(self.table.directory + block * DIRECTORY_ENTRY).map(Key::from_le_bytes)
    }

    /// Decodes the block in which the key would be.
    fn load(&mut self, key: Key) -> Result<(), Damage> {
        let is_after_start = self.keys.first().is_some_and(|&first| first <= key || self.block == 0);
        if is_after_start && self.next.is_none_or(|next| key < next) {
            return Ok(());
        }
        let blocks = self.table.rows.div_ceil(BLOCK);
        let (mut low, mut high) = (if is_after_start { self.block + 1 } else { 0 }, blocks);
        // A scan wants the next block, so that is tried first.
        let mut middle = if is_after_start { low + 1 } else { high / 2 };
        while high - low > 1 {
            *(if self.first_key(middle)? <= key { &mut low } else { &mut high }) = middle;
            middle = low.midpoint(high);
        }
        self.decode(low)?;
        self.next = (low + 1 < blocks).then(|| self.first_key(low + 1)).transpose()?;
        Ok(())
    }

    fn decode(&mut self, block: usize) -> Result<(), Damage> {
        let mut offset =
            self.bytes.offset(self.table.directory + block * DIRECTORY_ENTRY + size_of::<Key>())?;
        let (packer, mut columns) = (BitPacker4x::new(), [[0; BLOCK]; 4]);
        for column in &mut columns {
            let [least @ .., width] = self.bytes.array::<COLUMN_HEADER>(offset)?;
            let (start, width) = (offset + COLUMN_HEADER, width.min(32));
            offset = start + BitPacker4x::compressed_block_size(width);
            packer.decompress(self.bytes.get(start..offset)?, column, width);
            column.iter_mut().for_each(|id| *id = id.wrapping_add(u32::from_le_bytes(least)));
        }
        let [a, b, c, d] = &columns;
        let key = |row: usize| {
            Key::from(a[row]) << 96 | Key::from(b[row]) << 64 | Key::from(c[row]) << 32 | Key::from(d[row])
        };
        self.keys.clear();
        self.keys.extend((0..BLOCK).map(key));
        self.keys.truncate(self.table.rows - block * BLOCK);
        self.block = block;
        Ok(())
    }
}

/// Appends the keys that are in just one of two sorted lists.
pub fn symmetric_difference<'a>(mut long: &'a [Key], mut short: &'a [Key], out: &mut Vec<Key>) {
    if long.len() < short.len() {
        (long, short) = (short, long);
    }
    for key in short {
        let (before, rest) = long.split_at(long.iter().take_while(|&other| other < key).count());
        out.extend_from_slice(before);
        long = rest.strip_prefix(&[*key]).unwrap_or_else(|| {
            out.push(*key);
            rest
        });
    }
    out.extend_from_slice(long);
}
