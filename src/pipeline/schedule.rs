//! Keeps mappings fresh in the background, each on a thread of its own.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use jiff::Timestamp;
use serde::Serialize;

use super::run::{Prefetched, refuse_equal_names};
use super::watch::Watcher;
use super::{Report, notify};
use crate::base::error::{Error, Result};
use crate::base::sync::Locked;
use crate::extract::mapping::Mapping;
use crate::store::KnowledgeBase;

/// How often a mapping's files are looked at.
const TICK: Duration = Duration::from_millis(250);
/// A failed run is tried again after this long, or after its `refresh` if that is shorter.
const RETRY: Duration = Duration::from_secs(300);
const RUNS_KEPT: usize = 20;
const PROBLEMS_KEPT: usize = 20;

/// What a schedule tells its listener, on the thread of the mapping.
pub enum Event<'a> {
    /// A run has ended.
    Ran(&'a Mapping, &'a Result<Report>),
    /// The mapping's file was edited, and cannot be used. The earlier version goes on.
    BrokenEdit(&'a Mapping, &'a Error),
}

pub type Listener = Arc<dyn Fn(Event<'_>) + Send + Sync>;

/// How one mapping is doing.
#[derive(Clone, Default, Serialize)]
pub struct MappingStatus {
    pub name: String,
    pub path: PathBuf,
    pub refresh_seconds: Option<f64>,
    pub is_running: bool,
    pub next_run: Option<Timestamp>,
    /// What is wrong with its file as it stands.
    pub mistake: Option<String>,
    pub succeeded: u64,
    pub failed: u64,
    pub last_success: Option<Timestamp>,
    /// Newest first.
    pub runs: VecDeque<Run>,
}

#[derive(Clone, Serialize)]
pub struct Run {
    pub started: Timestamp,
    pub seconds: f64,
    pub report: Option<Report>,
    pub error: Option<String>,
}

pub struct Schedule {
    sources: Vec<(Arc<Mutex<MappingStatus>>, Sender<()>)>,
    /// Held while a run writes. Once it is false, no run may.
    may_write: Arc<Mutex<bool>>,
}

impl Schedule {
    /// Runs each mapping now, and from then on when it is due or edited.
    pub fn start(kb: &KnowledgeBase, mappings: Vec<Mapping>, listener: &Listener) -> Result<Self> {
        refuse_equal_names(&mappings)?;
        let mut schedule = Self { sources: Vec::new(), may_write: Arc::new(Mutex::new(true)) };
        for mapping in mappings {
            let (wake, woken) = crossbeam_channel::bounded(1);
            let refresher = Refresher {
                kb: kb.clone(),
                activity: Arc::default(),
                may_write: schedule.may_write.clone(),
                listener: listener.clone(),
            };
            refresher.describe(&mapping);
            schedule.sources.push((refresher.activity.clone(), wake));
            std::thread::Builder::new()
                .stack_size(crate::base::limits::STACK_BYTES)
                .spawn(move || refresher.run_when_due(mapping, &woken))
                .map_err(Error::system("start a thread"))?;
        }
        Ok(schedule)
    }

    pub fn activities(&self) -> Vec<MappingStatus> {
        self.sources.iter().map(|(activity, _)| activity.locked().clone()).collect()
    }

    /// Has the named mapping, or every one, run as soon as it can, and gives their names.
    pub fn refresh(&self, only: Option<&str>) -> Vec<String> {
        let woken = self.sources.iter().filter_map(|(activity, wake)| {
            let name =
                Some(activity.locked().name.clone()).filter(|name| only.is_none_or(|only| only == name))?;
            // A full channel means that it has been asked already.
            let _ = wake.try_send(());
            Some(name)
        });
        woken.collect()
    }

    /// Waits for a run that is writing, and lets no other write. A crawl is resumed by the next start.
    pub fn stop(&self) {
        *self.may_write.locked() = false;
    }
}

struct Refresher {
    kb: KnowledgeBase,
    activity: Arc<Mutex<MappingStatus>>,
    may_write: Arc<Mutex<bool>>,
    listener: Listener,
}

impl Refresher {
    fn run_when_due(&self, mut mapping: Mapping, woken: &Receiver<()>) {
        let (mut watcher, mut due) = (Watcher::of(&mapping), Some(Timestamp::MIN));
        loop {
            if due.is_some_and(|due| due <= Timestamp::now()) {
                let Some(is_success) = self.run(&mapping) else { return };
                let retry = (!is_success).then_some(RETRY);
                let pause = mapping.source.refresh.into_iter().chain(retry).min();
                due = pause.and_then(|pause| Timestamp::now().checked_add(pause).ok());
                self.activity.locked().next_run = due;
            }
            match woken.recv_timeout(TICK) {
                Ok(()) => due = Some(Timestamp::MIN),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            match watcher.next(&mapping) {
                Some(Ok(edited)) => {
                    if edited.hash != mapping.hash {
                        due = Some(Timestamp::MIN);
                    }
                    mapping = edited;
                    self.describe(&mapping);
                }
                Some(Err(error)) => {
                    self.activity.locked().mistake = Some(error.without_source());
                    (self.listener)(Event::BrokenEdit(&mapping, &error));
                }
                None => {}
            }
        }
    }

    fn describe(&self, mapping: &Mapping) {
        let mut activity = self.activity.locked();
        (activity.name, activity.path) = (mapping.name.clone(), self.kb.project().relative(&mapping.path));
        activity.refresh_seconds = mapping.source.refresh.map(|pause| pause.as_secs_f64());
        activity.mistake = None;
    }

    /// Says whether the run succeeded; nothing, if the schedule has stopped.
    fn run(&self, mapping: &Mapping) -> Option<bool> {
        self.activity.locked().is_running = true;
        let (started, clock) = (Timestamp::now(), Instant::now());
        let refresh = || {
            let fetched = Prefetched::fetch(&self.kb, mapping)?;
            let may_write = self.may_write.locked();
            may_write.then(|| fetched.publish()).transpose()
        };
        let result = catch_unwind(AssertUnwindSafe(refresh))
            .unwrap_or_else(|_| {
                Err(Error::Failed("the run hit a bug in ontoscrape; please report it".to_owned()))
            })
            .transpose()?;
        let result = notify::after_run(&self.kb, std::slice::from_ref(mapping), false, result);
        (self.listener)(Event::Ran(mapping, &result));

        let error = result.as_ref().err().map(Error::without_source);
        let report = result.ok().map(|mut report| {
            report.problems.truncate(PROBLEMS_KEPT);
            report.held.truncate(PROBLEMS_KEPT);
            report
        });
        let (is_success, mut activity) = (report.is_some(), self.activity.locked());
        if is_success {
            (activity.succeeded, activity.last_success) = (activity.succeeded + 1, Some(Timestamp::now()));
        } else {
            activity.failed += 1;
        }
        activity.is_running = false;
        activity.runs.push_front(Run { started, seconds: clock.elapsed().as_secs_f64(), report, error });
        activity.runs.truncate(RUNS_KEPT);
        Some(is_success)
    }
}
