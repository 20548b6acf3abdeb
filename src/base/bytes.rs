//! Opens, decompresses, hashes and decodes files and pages. All input goes through these functions.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::base::limits;

const GZIP: &[u8] = b"\x1f\x8b";
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";

/// Opens a file, compressed or not.
pub fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    decompressed(BufReader::new(File::open(path)?))
}

pub fn is_compressed(start: &[u8]) -> bool {
    start.starts_with(GZIP) || start.starts_with(ZSTD)
}

pub fn decompressed<'a>(mut reader: impl BufRead + Send + 'a) -> io::Result<Box<dyn Read + Send + 'a>> {
    Ok(match reader.fill_buf()? {
        start if start.starts_with(GZIP) => Box::new(flate2::bufread::MultiGzDecoder::new(reader)),
        start if start.starts_with(ZSTD) => Box::new(zstd::Decoder::with_buffer(reader)?),
        _ => Box::new(reader),
    })
}

/// The extension in lower case, looking past `.gz` and `.zst`.
pub fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // wget saves `item.php?id=3` under that name, and may add `.html`.
    let path =
        Path::new(name.split_once('?').filter(|_| !name.ends_with(".html")).map_or(&*name, |(name, _)| name));
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if matches!(&*extension, "gz" | "zst") {
        self::extension(Path::new(path.file_stem().unwrap_or_default()))
    } else {
        extension
    }
}

/// Reads to the end, and fails as soon as `limit` bytes are exceeded. `expected` is the announced size.
pub fn read_at_most(reader: impl Read, limit: u64, expected: u64) -> io::Result<Vec<u8>> {
    if expected > limit {
        return Err(too_large(limit));
    }
    let mut bytes = Vec::with_capacity(usize::try_from(expected).unwrap_or(0));
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

pub fn too_large(limit: u64) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than the limit of {} MiB", limit >> 20))
}

pub fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}

pub fn hash_file(path: &Path) -> io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().to_string())
}

/// The declared encoding, or else a guess. Valid UTF-8 skips the detector, which would give the same
/// answer.
pub fn encoding(bytes: &[u8], label: Option<&'static Encoding>) -> &'static Encoding {
    label.unwrap_or_else(|| {
        if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
            return UTF_8;
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Allow)
    })
}

/// Decodes bytes that have no declared encoding. A byte-order mark takes priority.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding(bytes, None).decode(bytes).0
}

/// The first non-ASCII lines of a stream. Only those help to detect its encoding.
pub fn non_ascii_sample(reader: impl Read) -> io::Result<Vec<u8>> {
    const SAMPLE: usize = 64 << 10;
    let (mut reader, mut sample) = (BufReader::new(reader), Vec::new());
    while sample.len() < SAMPLE {
        let before = sample.len();
        if reader.by_ref().take(limits::PAGE_BYTES).read_until(b'\n', &mut sample)? == 0 {
            break;
        } else if sample[before..].is_ascii() {
            sample.truncate(before);
        }
    }
    Ok(sample)
}

/// Converts a stream to UTF-8. With no encoding, it is converted only if it has a byte-order mark.
pub fn decoding(reader: impl Read, encoding: Option<&'static Encoding>) -> impl Read {
    DecodeReaderBytesBuilder::new().encoding(encoding).bom_override(true).strip_bom(true).build(reader)
}

/// Describes a JSON error as the end of a sentence, such as "is not JSON: …".
pub fn describe_json_error(cause: &serde_json::Error) -> String {
    match cause.to_string().strip_prefix("recursion limit exceeded") {
        Some(place) => format!("is nested more than {} deep{place}", limits::JSON_DEPTH),
        None => format!("is not JSON: {cause}"),
    }
}
