//! Notices when a mapping or its ontology is edited.

use std::time::SystemTime;

use crate::base::error::{Error, Result};
use crate::extract::mapping::Mapping;

/// The size and time of each file.
type Stamps = Vec<Option<(u64, SystemTime)>>;

pub struct Watcher {
    /// The files at the last poll, and when they were last loaded.
    seen: Stamps,
    loaded: Stamps,
    /// Why they could not be loaded.
    failure: Option<String>,
}

impl Watcher {
    /// Files may have changed since the mapping was read, so the first poll loads it again.
    pub fn of(mapping: &Mapping) -> Self {
        Self { seen: stamps(mapping), loaded: Stamps::new(), failure: None }
    }

    /// The new version, or an error not yet reported. Files must be unchanged for two polls, so that none is half-written.
    pub fn next(&mut self, current: &Mapping) -> Option<Result<Mapping>> {
        let before = std::mem::replace(&mut self.seen, stamps(current));
        // A broken version may name files that we do not know of, so it is tried at every poll.
        if before != self.seen || (self.seen == self.loaded && self.failure.is_none()) {
            return None;
        }
        self.loaded = before;
        let edited = Mapping::load(&current.path).and_then(|edited| {
            if edited.name == current.name {
                return Ok(edited);
            }
            Err(Error::Usage(format!("to rename `{}`, `unload` it and start the server again", current.name)))
        });
        let earlier = std::mem::replace(&mut self.failure, edited.as_ref().err().map(Error::to_string));
        (edited.is_ok() || earlier != self.failure).then_some(edited)
    }
}

fn stamps(mapping: &Mapping) -> Stamps {
    let ontology = mapping.ontology.documents.iter().map(|document| &document.file.path);
    let files = [&mapping.path].into_iter().chain(ontology).map(|path| path.metadata().ok());
    files.map(|file| file.and_then(|file| Some((file.len(), file.modified().ok()?)))).collect()
}
