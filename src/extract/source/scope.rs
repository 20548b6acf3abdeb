//! Where a crawl may go: the start hosts, and the folders of saved pages.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use url::Url;

use super::{Link, Location, Request, Skip, Target};
use crate::base::{iri, limits, project};
use crate::extract::mapping::Mapping;

pub struct Scope<'a> {
    mapping: &'a Mapping,
    hosts: HashSet<String>,
    folders: HashSet<PathBuf>,
    /// The start pages on disk, if links can lead to them under a web address.
    files: HashSet<PathBuf>,
}

impl<'a> Scope<'a> {
    pub fn new(mapping: &'a Mapping, requests: &[Request]) -> Self {
        let mut scope = Self {
            mapping,
            hosts: HashSet::new(),
            files: HashSet::new(),
            folders: HashSet::from([mapping.project.locate(Path::new(""))]),
        };
        for request in requests {
            match &request.target {
                Target::Web { link, .. } => {
                    scope.hosts.extend(link.url().map(|url| site(&iri::host(&url)).to_owned()))
                }
                Target::File(file) => {
                    let folder = file.parent().filter(|folder| !scope.folders.contains(*folder));
                    scope.folders.extend(folder.map(Path::to_owned));
                    scope.files.extend((!mapping.source.addresses.is_empty()).then(|| file.clone()));
                }
                _ => {}
            }
        }
        scope
    }

    pub fn admits(&self, url: &Url) -> Result<(), Skip> {
        let host = iri::host(url);
        let is_named = |name: &String| {
            name.strip_prefix("*.")
                .map_or(site(name) == site(&host), |domain| host == domain || host.ends_with(&name[1..]))
        };
        let is_allowed =
            || self.hosts.contains(site(&host)) || self.mapping.source.hosts.iter().any(is_named);
        match url.scheme() {
            "file" => Err(Skip::LocalFile),
            "http" | "https" if url.as_str().len() > limits::LINK_BYTES => Err(Skip::TooLong),
            "http" | "https" => is_allowed().then_some(()).ok_or(Skip::OtherHost),
            _ => Err(Skip::Scheme),
        }
    }

    /// The request for a link on a page.
    pub fn route(&self, link: &Link, from: &Location) -> Result<Request, Skip> {
        let url = link.url().ok_or(Skip::Scheme)?;
        if matches!(from, Location::File(_))
            && let Some(file) = self.saved_file(&url)?
        {
            // A start file already has an address. Any other file gets the address of the link.
            let is_named = url.scheme() == "file" || self.files.contains(&file);
            let address = if is_named { address_of(self.mapping, &file) } else { link.address.clone() };
            return Ok(Request { address, target: Target::File(file), root: None });
        }
        self.admits(&url)?;
        let from_public = matches!(from, Location::Web(fetch) if fetch.is_public);
        Ok(Request::web(link.clone(), from_public, None))
    }

    /// The saved page that an address stands for, if it is under saved pages at all.
    fn saved_file(&self, url: &Url) -> Result<Option<PathBuf>, Skip> {
        let file = if url.scheme() == "file" {
            let is_inside = |file: &PathBuf| file.ancestors().any(|folder| self.folders.contains(folder));
            self.mapping.project.file(url).filter(is_inside).ok_or(Skip::LocalFile)?
        } else {
            let under = |(path, address): &(PathBuf, String)| {
                let rest = url.as_str().strip_prefix(address.trim_end_matches('/'))?;
                if rest.is_empty() {
                    Some(path.clone())
                } else {
                    project::file_under(path, rest.strip_prefix('/')?)
                }
            };
            let Some(file) = self.mapping.source.addresses.iter().find_map(under) else { return Ok(None) };
            file
        };
        let file = if file.is_dir() { file.join("index.html") } else { file };
        if file.is_file() { Ok(Some(file)) } else { Err(Skip::NotSaved) }
    }
}

/// A file's web address if the mapping gives it one, else its address in the project.
pub fn address_of(mapping: &Mapping, file: &Path) -> String {
    let given =
        mapping.source.addresses.iter().find_map(|(path, address)| match file.strip_prefix(path).ok()? {
            rest if rest.as_os_str().is_empty() => Some(Link::new(Url::parse(address).ok()?, None)?.address),
            // wget saves a page's query in its file's name.
            rest => Some(
                project::address_under(&format!("{}/", address.trim_end_matches('/')), rest)
                    .replacen("%3F", "?", 1),
            ),
        });
    given.unwrap_or_else(|| mapping.project.address(file))
}

/// Sites redirect freely between `example.org` and `www.example.org`.
fn site(host: &str) -> &str {
    host.strip_prefix("www.").unwrap_or(host)
}
