//! A cache of expensive match results, so that each row of a list does not visit the same siblings again.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};

use ego_tree::NodeId;
use rustc_hash::FxHashMap;
use scraper::node::Comment;

use crate::base::html::{Html, Node};

type Cache = FxHashMap<(u64, NodeId), u32>;

thread_local! {
    /// The serial number of the last document that was searched, and its cached results.
    static LAST_DOCUMENT: RefCell<(u64, Cache)> = RefCell::default();
}

fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// An empty document for which selectors cache their results between calls.
///
/// Build it completely before selecting in it.
pub fn new_document() -> Html {
    let mut html = Html::new_document();
    // The next document may reuse this memory address, so a detached node holds a serial number as
    // identity.
    let comment = next_serial().to_string().into();
    html.tree.orphan(scraper::Node::Comment(Comment { comment }));
    html
}

fn serial_of(node: Node) -> Option<u64> {
    let stamp = node.tree().nodes().nth(1).filter(|stamp| stamp.parent().is_none())?;
    stamp.value().as_comment()?.parse().ok()
}

/// Identifies one test of one selector in the cache.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    serial: u64,
    depends_on_scope: bool,
}

impl Key {
    pub fn new(depends_on_scope: bool) -> Self {
        Self { serial: next_serial(), depends_on_scope }
    }
}

/// The cached results that one search can use.
pub struct Memo {
    /// The results that are valid only for this search's scope.
    own: RefCell<Cache>,
    document: Option<u64>,
}

impl Memo {
    pub fn new(scope: Node) -> Self {
        Self { own: RefCell::default(), document: serial_of(scope) }
    }

    pub fn get(&self, key: Key, node: Node) -> Option<u32> {
        self.with(key, |cache| cache.get(&(key.serial, node.id())).copied())
    }

    pub fn insert(&self, key: Key, node: Node, answer: u32) {
        self.with(key, |cache| cache.insert((key.serial, node.id()), answer));
    }

    fn with<T>(&self, key: Key, action: impl FnOnce(&mut Cache) -> T) -> T {
        let Some(document) = self.document.filter(|_| !key.depends_on_scope) else {
            return action(&mut self.own.borrow_mut());
        };
        LAST_DOCUMENT.with_borrow_mut(|last| {
            if last.0 != document {
                *last = (document, Cache::default());
            }
            action(&mut last.1)
        })
    }
}
