//! The pages that a path or a glob stands for.

use std::path::{Path, PathBuf};

use url::Url;

use super::{Outcome, Page, Request, Root, Skip, Target, format, scope, sitemap};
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
    let passed_over =
        |file: &Path| Request { root: None, ..request(file, Target::Read(Outcome::Skipped(Skip::Format))) };
    let mut requests = Vec::new();
    for found in matches(mapping, folder, location)?.iter().map(|found| project::absolute(found)) {
        if let Some(links) = sitemap_links(mapping, &found) {
            requests.extend(
                links
                    .map_err(|cause| Error::NoInput { path: found.clone(), cause })?
                    .into_iter()
                    .map(|link| Request::web(link, false, Some(root.clone()))),
            );
            continue;
        }
        let is_visible = |entry: &walkdir::DirEntry| {
            let is_store = || entry.file_type().is_dir() && crate::base::project::is_store(entry.path());
            entry.depth() == 0 || !(entry.file_name().to_string_lossy().starts_with('.') || is_store())
        };
        for entry in walkdir::WalkDir::new(&found)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_visible)
        {
            // What cannot be listed is asked for all the same, and fails as one page.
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
                requests.extend((!format::is_file_extension(&extension)).then(|| passed_over(&file)));
            } else if file.to_str().is_none() {
                requests.push(request(
                    &file,
                    Target::Read(Outcome::Failed("the file's name is not UTF-8".to_owned())),
                ));
            } else {
                requests.push(request(
                    &file,
                    if extension == "warc" { Target::Warc(file.clone()) } else { Target::File(file.clone()) },
                ));
            }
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
        let help = if location.contains("www.") || location.contains("://") {
            "; a URL starts with http:// or https://"
        } else {
            ""
        };
        Err(Error::NoInput { path, cause: format!("there is no such file or folder{help}") })
    }
}

/// A sitemap that the user saved and named gives start pages, unless it stands among saved pages.
fn sitemap_links(mapping: &Mapping, file: &Path) -> Option<Result<Vec<super::Link>, String>> {
    if !matches!(&*bytes::extension(file), "xml" | "txt") || !mapping.source.addresses.is_empty() {
        return None;
    }
    let start = bytes::read_at_most(std::io::Read::take(bytes::open(file).ok()?, 4096), 4096, 0).ok()?;
    match (sitemap::is_xml(&start) || sitemap::is_text(&start))
        .then(|| Page::from_file(mapping, &mapping.project.address(file), file))?
        .ok()?
    {
        Outcome::Page(page) => page.as_sitemap(mapping),
        _ => None,
    }
}
