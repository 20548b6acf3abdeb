//! Sitemaps and sitemap indexes: pages that are nothing but links.

use super::{Link, Page};
use crate::mapping::{Format, Mapping};

/// Goes by the root element, since servers label sitemaps as anything.
pub(super) fn is_sitemap(body: &[u8]) -> bool {
    let mut tags = body[..body.len().min(2048)].split(|&byte| byte == b'<').skip(1);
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
        if self.format != Format::Xml || !is_sitemap(self.bytes()) || reads_sitemaps(mapping) {
            return None;
        }
        let text = self.text().0;
        let document = roxmltree::Document::parse(text.trim_start())
            .map_err(|cause| format!("this sitemap is not XML: {cause}"));
        Some(document.map(|document| {
            // Images and videos have a `loc` too, one level further down.
            let entries = document.root_element().children().flat_map(|entry| entry.children());
            let locations =
                entries.filter(|node| node.tag_name().name() == "loc").filter_map(|node| node.text());
            locations.filter_map(|location| Link::new(self.base.join(location.trim()).ok()?, None)).collect()
        }))
    }
}
