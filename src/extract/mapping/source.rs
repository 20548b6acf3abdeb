//! The compiled `source` section: where the pages come from.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use super::{EntityId, Template, Value};
use crate::base::html::Selector;
use crate::base::limits;

/// `${NAME}`, as a mapping writes it.
pub static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{(\w+)\}").expect("a valid regex"));

#[derive(Debug, Default)]
pub struct Source {
    pub starts: Vec<Start>,
    pub follows: Vec<Follow>,
    /// Absolute paths of saved pages, with their web addresses; the longest path first.
    pub addresses: Vec<(PathBuf, String)>,
    pub format: Option<Format>,
    pub separator: Option<u8>,
    pub header_row: HeaderRow,
    /// The names of the sheets to read, or `*`.
    pub sheets: Vec<String>,
    /// Whether the records of a file of rows are its columns.
    pub is_transposed: bool,
    pub query: Option<String>,
    /// The query's columns that values use. They are appended to each page's address.
    pub used_columns: Vec<String>,
    pub hosts: Vec<String>,
    pub headers: Vec<Header>,
    /// The time between two requests to one host.
    pub interval: Option<Duration>,
    pub timeout: Option<Duration>,
    pub max_pages: Option<usize>,
    pub render: Option<Render>,
    pub refresh: Option<Duration>,
    /// A page on which this finds something has failed, whatever its status.
    pub error: Option<Value>,
}

/// Whether a file of rows has a header.
#[derive(Debug, Default)]
pub enum HeaderRow {
    /// It has none if the mapping picks all columns by position.
    #[default]
    Unknown,
    Present,
    /// With the names that the mapping gives to the columns, if any.
    Absent(Vec<String>),
}

/// Which events are posted to a webhook.
#[derive(Debug)]
pub struct Notify {
    /// Still with its `${NAME}` references.
    pub url: String,
    pub held: bool,
    pub failed: bool,
    /// The name and text of each query whose new rows are an event.
    pub queries: Vec<(String, String)>,
}

/// An address or a path. Its placeholders are ranges, or columns of `source.query`.
#[derive(Debug)]
pub struct Start {
    pub location: Template,
    /// Makes the request a POST.
    pub body: Option<Template>,
}

#[derive(Debug)]
pub struct Follow {
    pub value: Value,
    pub pages: Option<Regex>,
    /// Links are not followed from a page that has a record of this entity.
    pub unless: Option<EntityId>,
    /// The address, with `{}` for the value. Without it the value is the address, or else fills the body.
    pub address: Option<Template>,
    /// Makes the request a POST.
    pub body: Option<Template>,
    pub line: usize,
}

#[derive(Debug)]
pub struct Header {
    /// With `None`, the header goes to the hosts of `start`.
    pub host: Option<String>,
    pub name: String,
    /// Still with its `${NAME}` references.
    pub value: String,
}

#[derive(Debug)]
pub struct Render {
    pub wait: Option<Selector>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Html,
    Json,
    JsonLines,
    Xml,
    Csv,
    /// An Excel or OpenDocument workbook.
    Sheet,
    ICalendar,
}

impl Format {
    /// The format that a file extension, or the `format` key, names.
    pub fn from_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "html" | "htm" | "xhtml" | "shtml" => Self::Html,
            "json" | "jsonld" | "geojson" => Self::Json,
            "jsonl" | "ndjson" | "jl" => Self::JsonLines,
            "xml" | "rss" | "atom" => Self::Xml,
            "csv" | "tsv" | "tab" => Self::Csv,
            "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => Self::Sheet,
            "ics" | "ical" => Self::ICalendar,
            _ => return None,
        })
    }

    pub fn from_media_type(media_type: &mime::Mime) -> Option<Self> {
        match media_type.subtype().as_str() {
            "x-ndjson" | "jsonlines" | "x-jsonlines" => Some(Self::JsonLines),
            "calendar" => Some(Self::ICalendar),
            "tab-separated-values" => Some(Self::Csv),
            _ if media_type.type_() == mime::IMAGE => None,
            subtype => {
                Self::from_extension(subtype).or_else(|| Self::from_extension(media_type.suffix()?.as_str()))
            }
        }
    }

    /// Whether a page is a series of small documents.
    pub fn has_rows(self) -> bool {
        self.is_streamed() || self == Self::Sheet
    }

    /// Whether its rows need not be in memory together.
    pub fn is_streamed(self) -> bool {
        matches!(self, Self::JsonLines | Self::Csv)
    }
}

/// The values of `1..50`, `01..12` or `0..100..20`, if the name is such a range.
pub fn range(name: &str) -> Result<Option<Vec<String>>, String> {
    let texts: Vec<&str> = name.split("..").collect();
    let (first, last, step) = match texts.iter().map(|text| text.parse::<usize>().ok()).collect::<Vec<_>>()[..]
    {
        [Some(first), Some(last)] => (first, last, 1),
        [Some(first), Some(last), Some(step @ 1..)] => (first, last, step),
        _ => return Ok(None),
    };
    let count = first.abs_diff(last) / step;
    if count >= limits::CRAWL_PAGES {
        return Err(format!("the range gives more than the limit of {} addresses", limits::CRAWL_PAGES));
    }
    let width = if texts[0].starts_with('0') { texts[0].len() } else { 0 };
    let numbers =
        (0..=count).map(|index| if first <= last { first + index * step } else { first - index * step });
    Ok(Some(numbers.map(|number| format!("{number:0width$}")).collect()))
}
