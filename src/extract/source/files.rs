//! Expands a path or a glob into requests for files.

use std::io::Read;
use std::path::{Path, PathBuf};

use url::Url;
use walkdir::{DirEntry, WalkDir};

use super::{Link, Outcome, Page, Request, Root, Skip, Target, format, scope, sitemap};
use crate::base::error::{At, Error, Result};
use crate::base::{bytes, project};
use crate::extract::mapping::Mapping;

/// The requests for a location, which is relative to `folder`.
pub fn requests(mapping: &Mapping, folder: &Path, location: &str, root: &Root) -> Result<Vec<Request>> {
    let request = |file: &Path, target| Request {
        address: scope::address_of(mapping, file),
        target,
        root: Some(root.clone()),
    };
    let skipped =
        |file: &Path| Request { root: None, ..request(file, Target::Read(Outcome::Skipped(Skip::Format))) };
    let mut requests = Vec::new();
    for found in matches(mapping, folder, location)?.iter().map(|found| project::absolute(found)) {
        if let Some(links) = sitemap_links(mapping, &found) {
            let links = links.map_err(|cause| Error::NoInput { path: found.clone(), cause })?;
            requests.extend(links.into_iter().map(|link| Request::web(link, false, Some(root.clone()))));
            continue;
        }
        let is_visible = |entry: &DirEntry| {
            let is_store = || entry.file_type().is_dir() && project::is_store(entry.path());
            entry.depth() == 0 || !(entry.file_name().to_string_lossy().starts_with('.') || is_store())
        };
        let entries = WalkDir::new(&found).follow_links(true).sort_by_file_name();
        for entry in entries.into_iter().filter_entry(is_visible) {
            // A file that cannot be listed is still requested, so that it fails as a single page.
            let file = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) => entry.into_path(),
                Err(error) if error.path().is_some_and(|path| !path.is_dir()) => {
                    error.path().unwrap_or(&found).to_owned()
                }
                Err(error) => return Err(error).at(&found),
            };
            let extension = bytes::extension(&file);
            if file != found && !format::may_be_page(mapping, &extension) {
                // Images and styles are expected beside saved pages; anything else is counted.
                requests.extend((!format::is_file_extension(&extension)).then(|| skipped(&file)));
                continue;
            }
            let target = match file.to_str() {
                None => Target::Read(Outcome::Failed("the file's name is not UTF-8".to_owned())),
                Some(_) if extension == "warc" => Target::Warc(file.clone()),
                Some(_) => Target::File(file.clone()),
            };
            requests.push(request(&file, target));
        }
    }
    if requests.iter().all(|request| request.root.is_none()) {
        let cause = "there is no page here that the mapping could read".to_owned();
        return Err(Error::NoInput { path: folder.join(location), cause });
    }
    Ok(requests)
}

fn matches(mapping: &Mapping, folder: &Path, location: &str) -> Result<Vec<PathBuf>> {
    let path = Url::parse(location)
        .ok()
        .and_then(|url| mapping.project.file(&url))
        .unwrap_or_else(|| folder.join(location));
    if path.exists() {
        Ok(vec![path])
    } else if location.contains(['*', '?', '[']) {
        let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(location);
        let found = glob::glob(&pattern.to_string_lossy())
            .map_err(|cause| Error::Usage(format!("`{location}`: {cause}")))?;
        found.map(|found| found.at(&path)).collect()
    } else {
        let is_url = location.contains("www.") || location.contains("://");
        let help = if is_url { "; a URL starts with http:// or https://" } else { "" };
        Err(Error::NoInput { path, cause: format!("there is no such file or folder{help}") })
    }
}

/// The links of a sitemap file, which become start pages. With `source.address`, it is just a saved page.
fn sitemap_links(mapping: &Mapping, file: &Path) -> Option<Result<Vec<Link>, String>> {
    if !matches!(&*bytes::extension(file), "xml" | "txt") || !mapping.source.addresses.is_empty() {
        return None;
    }
    let start = bytes::read_at_most(bytes::open(file).ok()?.take(4096), 4096, 0).ok()?;
    if !sitemap::is_xml(&start) && !sitemap::is_text(&start) {
        return None;
    }
    match Page::from_file(mapping, &mapping.project.address(file), file).ok()? {
        Outcome::Page(page) => page.as_sitemap(mapping),
        _ => None,
    }
}
