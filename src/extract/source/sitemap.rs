//! Reads the links of sitemaps and sitemap indexes, in XML or text.

use super::{Link, Page};
use crate::base::iri;
use crate::extract::mapping::{Format, Mapping};

/// How many bytes are inspected to tell a sitemap from a page.
const START: usize = 2048;

/// Whether each line is a web address.
pub(super) fn is_text(body: &[u8]) -> bool {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    let mut lines = body[..body.len().min(START)].split(|&byte| byte == b'\n');
    if body.len() > START {
        lines.next_back();
    }
    let mut lines = lines.map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()).peekable();
    lines.peek().is_some()
        && lines.all(|line| line.starts_with(b"http") && address(&String::from_utf8_lossy(line)).is_some())
}

fn address(line: &str) -> Option<Link> {
    Link::new(iri::web_address(line).ok().filter(|_| !line.contains(['\t', '<']))?, None)
}

/// Checks the root element, because servers send sitemaps with all kinds of media types.
pub(super) fn is_xml(body: &[u8]) -> bool {
    let mut tags = body[..body.len().min(START)].split(|&byte| byte == b'<').skip(1);
    let root = tags.find(|tag| tag.first().is_some_and(u8::is_ascii_alphabetic)).unwrap_or_default();
    let name = root.split(|byte| b">/ \t\r\n".contains(byte)).next().unwrap_or_default();
    name.ends_with(b"urlset") || name.ends_with(b"sitemapindex")
}

/// Whether the mapping wants a sitemap's own entries as its records.
fn reads_sitemaps(mapping: &Mapping) -> bool {
    let selectors = mapping.entities.iter().filter_map(|entity| entity.each.as_ref()?.pick()?.css.as_ref());
    selectors
        .flat_map(|selector| selector.source().split([' ', '>', ',']))
        .any(|name| matches!(name, "url" | "urlset" | "sitemap" | "loc"))
}

impl Page {
    /// The page's links, if it is a sitemap. An error means that it is a broken one.
    pub fn as_sitemap(&self, mapping: &Mapping) -> Option<Result<Vec<Link>, String>> {
        match self.format {
            Format::Xml if is_text(self.bytes()) => Some(self.text_links()),
            Format::Xml if is_xml(self.bytes()) && !reads_sitemaps(mapping) => Some(self.xml_links()),
            _ => None,
        }
    }

    fn text_links(&self) -> Result<Vec<Link>, String> {
        let text = self.text().0;
        let lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
        let invalid = |number| format!("line {number} of this sitemap is not a web address");
        lines.map(|(line, number)| address(line).ok_or_else(|| invalid(number))).collect()
    }

    fn xml_links(&self) -> Result<Vec<Link>, String> {
        let text = self.text().0;
        let document = roxmltree::Document::parse(text.trim_start())
            .map_err(|cause| format!("this sitemap is not XML: {cause}"))?;
        // Images and videos have a `loc` too, one level further down.
        let entries = document.root_element().children().flat_map(|entry| entry.children());
        let locations = entries.filter(|node| node.tag_name().name() == "loc").filter_map(|node| node.text());
        Ok(locations.filter_map(|location| Link::new(self.base.join(location.trim()).ok()?, None)).collect())
    }
}
