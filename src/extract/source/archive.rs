//! The page archive: bodies stored by content hash, and for each mapping a journal of each address's last
//! response.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Skip;
use crate::base::bytes;
use crate::base::error::Damage;
use crate::base::error::{At, Result};
use crate::base::sync::Locked;

/// For this long after a run is interrupted, the next one reuses its pages without a request.
const RESUME_WITHIN: Duration = Duration::from_secs(3600);

/// One response. No other header is stored, so the archive holds no cookies or tokens.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fetch {
    /// Where the redirects ended.
    pub landed: String,
    pub hash: String,
    /// When this content was first seen.
    pub fetched: Timestamp,
    pub content_type: Option<String>,
    pub etag: Option<String>,
    pub last_modified: Option<String>,
    pub is_public: bool,
    /// A hash of the settings that affect the response: the mapping's headers, and rendering.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
}

/// Each address with its last response; `None` if the page was gone.
type Responses = BTreeMap<String, Option<Fetch>>;

/// Why a request gave no page.
#[derive(Clone)]
pub enum Miss {
    Failed(String),
    Skipped(Skip),
}

pub struct Archive {
    bodies: PathBuf,
    journal: PathBuf,
    earlier: Responses,
    /// The addresses that a recently interrupted run had fetched.
    resumable: HashSet<String>,
    /// The requests that have just failed or been skipped, and are not repeated.
    misses: HashMap<String, Miss>,
    current: Mutex<(Responses, Option<File>)>,
}

impl Archive {
    pub fn open(store: &Path, mapping: &str, refresh: Option<Duration>) -> Self {
        let journal = store.join("journal").join(format!("{mapping}.fetches"));
        let unfinished = journal.with_extension("unfinished");
        let (mut earlier, stopped) = (read_journal(&journal), read_journal(&unfinished));
        let modified = fs::metadata(&unfinished).and_then(|file| file.modified());
        let age = modified.ok().and_then(|time| time.elapsed().ok());
        let is_recent = age.is_some_and(|age| age < refresh.unwrap_or(RESUME_WITHIN).min(RESUME_WITHIN));
        let resumable = stopped.keys().filter(|_| is_recent).cloned().collect();
        earlier.extend(stopped);
        Self {
            bodies: store.join("archive"),
            journal,
            earlier,
            resumable,
            misses: HashMap::new(),
            current: Mutex::default(),
        }
    }

    /// Makes the next crawl reuse this one's results, including failures, without any request.
    pub fn into_replay(mut self, misses: HashMap<String, Miss>) -> Self {
        let answers = self.current.locked().0.clone();
        self.resumable.extend(answers.keys().cloned());
        self.earlier.extend(answers);
        Self { misses, ..self }
    }

    pub(super) fn miss(&self, address: &str) -> Option<Miss> {
        self.misses.get(address).cloned()
    }

    /// What the address gave last time: `Some(None)` if the page was gone.
    pub(super) fn last(&self, address: &str) -> Option<Option<&Fetch>> {
        self.earlier.get(address).map(Option::as_ref)
    }

    pub(super) fn can_resume(&self, address: &str) -> bool {
        self.resumable.contains(address)
    }

    /// A body, unless it is missing or a power cut has damaged it.
    pub(super) fn body(&self, hash: &str) -> Option<Vec<u8>> {
        read_body(&self.bodies.join(hash))
    }

    /// The bodies that do not have the hash in their name. A run fetches such a page again.
    pub fn damaged(store: &Path) -> Vec<Damage> {
        let files =
            fs::read_dir(store.join("archive")).into_iter().flatten().flatten().map(|entry| entry.path());
        let bodies =
            files.filter(|path| path.file_name().is_some_and(|name| name.len() == 2 * blake3::OUT_LEN));
        let damaged = bodies.filter(|path| read_body(path).is_none() && path.exists());
        damaged.map(|path| Damage::new(&path, "it is not the page that was fetched")).collect()
    }

    pub(super) fn add(&self, address: &str, answer: Option<&Fetch>, new_body: Option<&[u8]>) -> Result<()> {
        if let Some((fetch, body)) = answer.zip(new_body) {
            let path = self.bodies.join(&fetch.hash);
            let packed = zstd::bulk::compress(body, 1).at(&path)?;
            // Write atomically: another thread may write the same body, or a generation may rely on it.
            let write = || {
                let mut file = tempfile::NamedTempFile::new_in(&self.bodies)?;
                file.write_all(&packed)?;
                file.persist(&path).map(drop).map_err(io::Error::from)
            };
            write().or_else(|_| fs::create_dir_all(&self.bodies).and_then(|()| write())).at(&path)?;
        }
        let path = self.journal.with_extension("unfinished");
        // The newline comes first, so that a line cut short by an interruption does not corrupt the next.
        let line = format!("\n{}", serde_json::to_string(&(address, answer)).at(&path)?);
        let (answers, file) = &mut *self.current.locked();
        answers.insert(address.to_owned(), answer.cloned());
        let file = match file {
            Some(file) => file,
            None => file.insert(self.start_journal(&path).at(&path)?),
        };
        file.write_all(line.as_bytes()).at(&path)
    }

    /// Opens the unfinished journal. One that is too old to resume from is first merged into the main one.
    fn start_journal(&self, unfinished: &Path) -> io::Result<File> {
        fs::create_dir_all(unfinished.with_file_name(""))?;
        if self.resumable.is_empty() && unfinished.exists() {
            self.commit(self.earlier.iter())?;
        }
        File::options().create(true).append(true).open(unfinished)
    }

    /// Ends the run, so the next one sends requests again. Earlier responses are kept only if `is_wanted`.
    pub fn finish(&self, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
        let current = &self.current.locked().0;
        if current.is_empty() && self.resumable.is_empty() {
            return Ok(());
        }
        let earlier =
            self.earlier.iter().filter(|(address, _)| !current.contains_key(*address) && is_wanted(address));
        self.commit(earlier.chain(current)).at(&self.journal)
    }

    fn commit<'a>(&self, answers: impl Iterator<Item = (&'a String, &'a Option<Fetch>)>) -> io::Result<()> {
        let lines: Vec<String> =
            answers.map(|answer| serde_json::to_string(&answer)).collect::<Result<_, _>>()?;
        let temporary = self.journal.with_extension("new");
        fs::write(&temporary, lines.join("\n"))?;
        fs::rename(temporary, &self.journal)?;
        // A server's crawl holds no lock, so another run may have removed the file already.
        match fs::remove_file(self.journal.with_extension("unfinished")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    /// Deletes the bodies that neither a journal nor `kept` names.
    pub fn sweep(store: &Path, kept: impl FnOnce() -> Result<HashSet<String>>) -> Result<()> {
        let Ok(bodies) = fs::read_dir(store.join("archive")) else { return Ok(()) };
        let mut kept = kept()?;
        let journals =
            fs::read_dir(store.join("journal")).into_iter().flatten().flatten().map(|entry| entry.path());
        for journal in journals.filter(|path| path.extension().is_none_or(|extension| extension != "json")) {
            kept.extend(read_journal(&journal).into_values().flatten().map(|fetch| fetch.hash));
        }
        for body in bodies.flatten().filter(|body| !kept.contains(&*body.file_name().to_string_lossy())) {
            fs::remove_file(body.path()).at(&body.path())?;
        }
        Ok(())
    }
}

/// The journal is only a cache, so an unreadable line is ignored.
fn read_journal(journal: &Path) -> Responses {
    let content = fs::read(journal).unwrap_or_default();
    let lines = content.split(|&byte| byte == b'\n');
    lines.filter_map(|line| serde_json::from_slice::<(String, Option<Fetch>)>(line).ok()).collect()
}

fn read_body(path: &Path) -> Option<Vec<u8>> {
    let body = zstd::decode_all(File::open(path).ok()?).ok()?;
    path.ends_with(bytes::hash(&body)).then_some(body)
}
