//! Sitemaps and sitemap indexes: pages that are nothing but links.

use super::{Link, Page};
use crate::mapping::Format;

impl Page {
    /// The page's links, if it is a sitemap. An error means that it is a broken one.
    pub fn as_sitemap(&self) -> Option<Result<Vec<Link>, String>> {
        if self.format != Format::Xml {
            return None;
        }
        let text = self.text().0;
        let mut tags = text.split('<').skip(1).filter(|tag| tag.starts_with(char::is_alphabetic));
        let root = tags.next()?.split(['>', '/', ' ', '\t', '\r', '\n']).next()?.rsplit(':').next()?;
        if !matches!(root, "urlset" | "sitemapindex") {
            return None;
        }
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
