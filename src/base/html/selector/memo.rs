//! Answers that took long to find, kept so that the next row does not walk the same siblings again.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};

use ego_tree::NodeId;
use rustc_hash::FxHashMap;
use scraper::node::Comment;

use crate::base::html::{Html, Node};

type Answers = FxHashMap<(u64, NodeId), u32>;

thread_local! {
    /// The serial number of the document last searched, and what is known about it.
    static LAST_DOCUMENT: RefCell<(u64, Answers)> = RefCell::default();
}

fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// An empty document in which selectors remember sibling positions from one call to the next.
///
/// Build it completely before selecting in it.
pub fn new_document() -> Html {
    let mut html = Html::new_document();
    // An address can be used again by the next document, so a detached node holds a serial number.
    let comment = next_serial().to_string().into();
    html.tree.orphan(scraper::Node::Comment(Comment { comment }));
    html
}

fn serial_of(node: Node) -> Option<u64> {
    let stamp = node.tree().nodes().nth(1).filter(|stamp| stamp.parent().is_none())?;
    stamp.value().as_comment()?.parse().ok()
}

/// Names one question that a selector asks about elements.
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

/// The answers that one search can use.
pub struct Memo {
    /// Those that hold only for this search's scope.
    own: RefCell<Answers>,
    document: Option<u64>,
}

impl Memo {
    pub fn new(scope: Node) -> Self {
        Self { own: RefCell::default(), document: serial_of(scope) }
    }

    pub fn get(&self, key: Key, node: Node) -> Option<u32> {
        self.with(key, |answers| answers.get(&(key.serial, node.id())).copied())
    }

    pub fn insert(&self, key: Key, node: Node, answer: u32) {
        self.with(key, |answers| answers.insert((key.serial, node.id()), answer));
    }

    fn with<T>(&self, key: Key, action: impl FnOnce(&mut Answers) -> T) -> T {
        let Some(document) = self.document.filter(|_| !key.depends_on_scope) else {
            return action(&mut self.own.borrow_mut());
        };
        LAST_DOCUMENT.with_borrow_mut(|last| {
            if last.0 != document {
                *last = (document, Answers::default());
            }
            action(&mut last.1)
        })
    }
}
