//! Detects a page's format and encoding from its extension, its media type and its first bytes.

use encoding_rs::Encoding;
use mime::Mime;

use super::sitemap;
use crate::extract::mapping::{Format, Mapping};

const ASSETS: &str = "md pdf doc docx zip tar css js map png jpg jpeg gif webp avif svg ico mp3 mp4 webm woff woff2 ttf yaml yml ttl rq";

/// What a lower-case extension says of a file.
#[derive(Clone, Copy, PartialEq)]
enum FileKind {
    Page(Format),
    /// A program on a server, which may give any format.
    Script,
    Text,
    /// Common on the web, and never a page.
    Asset,
    Unknown,
}

fn file_kind(extension: &str) -> FileKind {
    match extension {
        _ if let Some(format) = Format::from_extension(extension) => FileKind::Page(format),
        "php" | "asp" | "aspx" | "jsp" | "cfm" | "cgi" => FileKind::Script,
        "txt" => FileKind::Text,
        _ if ASSETS.split(' ').any(|asset| asset == extension) => FileKind::Asset,
        _ => FileKind::Unknown,
    }
}

/// Whether a lower-case word is the extension of a kind of file that is common on the web.
pub fn is_file_extension(extension: &str) -> bool {
    file_kind(extension) != FileKind::Unknown
}

/// Whether text only looks like a relative path, as `n/a` and a host without its scheme do.
pub fn only_looks_like_path(text: &str) -> bool {
    let first = text.split(['/', '?', '#']).next().unwrap_or_default().to_ascii_lowercase();
    let is_domain = |(_, end): (&str, &str)| {
        end.len() > 1 && end.chars().all(char::is_alphabetic) && !is_file_extension(end)
    };
    let is_host = first.starts_with("www.") || first.rsplit_once('.').is_some_and(is_domain);
    is_host && !first.contains(':') || text.eq_ignore_ascii_case("n/a")
}

/// Whether a file that stands in a folder of pages is worth opening.
pub fn may_be_page(mapping: &Mapping, extension: &str) -> bool {
    match (file_kind(extension), mapping.source.format) {
        (FileKind::Page(format), Some(wanted)) => {
            format == wanted || (format, wanted) == (Format::Json, Format::JsonLines)
        }
        (FileKind::Page(format), None) => mapping.formats.contains(&format),
        (FileKind::Script, _) | (FileKind::Text, Some(_)) => true,
        _ => matches!(extension, "" | "warc"),
    }
}

/// The format in which the mapping reads a body, if it reads it at all.
pub fn of_page(
    mapping: &Mapping,
    content_type: Option<&str>,
    extension: &str,
    body: &[u8],
) -> Option<Format> {
    // Servers send HTML and CSV under the name of a workbook, so only the bytes tell one.
    if is_workbook(body) {
        return mapping.formats.contains(&Format::Sheet).then_some(Format::Sheet);
    }
    let named = [content_type.and_then(of_content_type), Format::from_extension(extension)];
    let named = named.map(|format| format.filter(|&format| format != Format::Sheet));
    let is_rows = named.into_iter().chain([mapping.source.format]).any(|format| format == Some(Format::Csv));
    // Every mapping reads sitemaps. A text sitemap is labelled XML too, as `Page::as_sitemap` expects.
    if sitemap::is_xml(body) || (!is_rows && sitemap::is_text(body)) {
        return Some(Format::Xml);
    }
    let is_unnamed = named == [None, None];
    let sniffed = sniff(body).filter(|&format| {
        if is_unnamed { file_kind(extension) != FileKind::Asset } else { format != Format::Csv }
    });
    let readable = |format: &Format| mapping.formats.contains(format) || *format == Format::Xml;
    let text_as_html = (sniffed == Some(Format::Csv)).then_some(Format::Html);
    mapping
        .source
        .format
        .or_else(|| named.into_iter().chain([sniffed, text_as_html]).flatten().find(readable))
}

/// The format that a `Content-Type` names.
pub fn of_content_type(content_type: &str) -> Option<Format> {
    Format::from_media_type(&media_type(content_type)?)
}

/// Whether a `Content-Type` names something that is not worth downloading.
pub fn is_media(content_type: &str) -> bool {
    media_type(content_type).is_some_and(|media_type| {
        Format::from_media_type(&media_type).is_none()
            && (matches!(media_type.type_().as_str(), "image" | "audio" | "video" | "font")
                || matches!(media_type.subtype().as_str(), "pdf" | "zip"))
    })
}

/// Drops the parameters, because the `mime` crate rejects white space that HTTP allows in them.
fn media_type(content_type: &str) -> Option<Mime> {
    content_type.split([';', ',']).next()?.trim().parse().ok()
}

/// The encoding that a `Content-Type` names.
pub fn charset(content_type: &str) -> Option<&'static Encoding> {
    let mut parameters = content_type.split([';', ',']).filter_map(|parameter| parameter.split_once('='));
    let (_, label) = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
    Encoding::for_label(label.trim().trim_matches('"').as_bytes())
}

/// Whether it is a ZIP or compound file that has the main part of a workbook.
fn is_workbook(body: &[u8]) -> bool {
    let parts: &[&[u8]] = match body {
        [b'P', b'K', 3, 4, ..] => &[b"xl/workbook.", b"opendocument.spreadsheet"],
        [0xD0, 0xCF, 0x11, 0xE0, ..] => &[b"W\0o\0r\0k\0b\0o\0o\0k\0", b"B\0o\0o\0k\0"],
        _ => &[],
    };
    parts.iter().any(|part| memchr::memmem::find(body, part).is_some())
}

/// The format that the first bytes suggest. Text that is neither markup nor JSON may be rows.
fn sniff(body: &[u8]) -> Option<Format> {
    let mut start = body.iter().take(1024).filter(|byte| byte.is_ascii_graphic());
    match (start.next(), start.next()) {
        (Some(b'<'), Some(b'?')) => Some(Format::Xml),
        (Some(b'<'), _) => Some(Format::Html),
        (Some(b'{' | b'['), _) => Some(Format::Json),
        _ if memchr::memmem::find(&body[..body.len().min(32)], b"BEGIN:VCALENDAR").is_some() => {
            Some(Format::ICalendar)
        }
        _ if Encoding::for_bom(body).is_none() && body.iter().take(1024).any(|&byte| byte == 0) => None,
        _ => Some(Format::Csv),
    }
}

/// The label in `<?xml … encoding="…"?>`. If it could be read as ASCII, the text is not UTF-16.
pub fn xml_encoding(body: &[u8]) -> Option<&'static Encoding> {
    let declaration = body.trim_ascii_start().strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let rest = &declaration[memchr::memmem::find(declaration, b"encoding")?..];
    Encoding::for_label(rest.split(|byte| b"\"'".contains(byte)).nth(1)?).map(Encoding::output_encoding)
}
