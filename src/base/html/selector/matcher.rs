//! Matches a selector against an element, from right to left.

use std::cell::Cell;
use std::iter::successors;

use scraper::node::Element;

use super::ast::{Combinator, Complex, Counted, Name, Nth, Step, Test};
use super::memo::{Key, Memo};
use crate::base::html::element::{attribute_of, descendants, is_html, is_xml};
use crate::base::html::{Node, text};

/// A result is memoized if it took more steps than this.
const MEMO_THRESHOLD: usize = 48;

/// A move to a neighbouring node.
type Axis = for<'a> fn(Node<'a>) -> Option<Node<'a>>;

fn parent(node: Node) -> Option<Node> {
    node.parent()
}

fn previous(node: Node) -> Option<Node> {
    node.prev_siblings().find(|sibling| sibling.value().is_element())
}

fn next(node: Node) -> Option<Node> {
    node.next_siblings().find(|sibling| sibling.value().is_element())
}

/// One search from one scope.
pub struct Matcher<'a> {
    scope: Node<'a>,
    memo: Memo,
    work: Cell<usize>,
}

impl<'a> Matcher<'a> {
    pub fn new(scope: Node<'a>) -> Self {
        Self { scope, memo: Memo::new(scope), work: Cell::new(0) }
    }

    pub fn matches_any<'s>(&self, list: impl IntoIterator<Item = &'s Complex>, node: Node<'a>) -> bool {
        node.value().is_element() && list.into_iter().any(|one| self.ends_at(&one.steps, node))
    }

    /// Whether the node passes the last step, and the steps before lead to it.
    fn ends_at(&self, steps: &[Step], node: Node<'a>) -> bool {
        let Some((step, before)) = steps.split_last() else {
            return true;
        };
        if !self.passes(step, node) {
            return false;
        }
        let leads_here = |other| self.ends_at(before, other);
        match step.combinator {
            _ if before.is_empty() => true,
            Combinator::Child => parent(node).is_some_and(leads_here),
            Combinator::NextSibling => previous(node).is_some_and(leads_here),
            Combinator::Descendant => self.any_along(parent, node, step.key, leads_here),
            Combinator::LaterSibling => self.any_along(previous, node, step.key, leads_here),
        }
    }

    /// Whether the steps can be followed onwards from the node, as `:has` asks.
    fn starts_at(&self, steps: &[Step], node: Node<'a>) -> bool {
        let Some((step, after)) = steps.split_first() else {
            return true;
        };
        let goes_on = |other: Node<'a>| {
            other.value().is_element() && self.passes(step, other) && self.starts_at(after, other)
        };
        match step.combinator {
            Combinator::Child => node.children().any(goes_on),
            Combinator::NextSibling => next(node).is_some_and(goes_on),
            Combinator::LaterSibling => self.any_along(next, node, step.key, goes_on),
            Combinator::Descendant => {
                self.memoized(step.key, node, || descendants(node, usize::MAX).any(goes_on))
            }
        }
    }

    fn passes(&self, step: &Step, node: Node<'a>) -> bool {
        self.spend(1);
        match node.value().as_element() {
            Some(element) => step.tests.iter().all(|test| self.holds(test, node, element)),
            None => node == self.scope && matches!(step.tests[..], [Test::Scope]),
        }
    }

    fn holds(&self, test: &Test, node: Node<'a>, element: &Element) -> bool {
        match test {
            Test::Name(name) => is_named(element, name),
            Test::Prefix(prefix) => has_prefix(element, prefix),
            Test::Attribute(test) => attribute_of(element, &test.name)
                .is_some_and(|value| test.accepts(value.as_bytes(), !is_xml(element))),
            Test::Scope => node == self.scope,
            Test::Root => parent(node).is_some_and(|parent| parent.value().is_document()),
            Test::Empty => {
                !node.children().any(|child| child.value().is_element() || child.value().is_text())
            }
            Test::Nth(nth) => self.is_nth(nth, node, element),
            Test::Is(list) => self.matches_any(list, node),
            Test::Not(list) => !self.matches_any(list, node),
            Test::Has(list, key) => {
                self.memoized(*key, node, || list.iter().any(|one| self.starts_at(&one.steps, node)))
            }
            Test::Contains(wanted, key) => self.memoized(*key, node, || {
                let text = text(&[node], None);
                self.spend(text.len() / 4);
                text.contains(wanted)
            }),
        }
    }

    fn is_nth(&self, nth: &Nth, node: Node<'a>, element: &Element) -> bool {
        let axis: Axis = if nth.from_end { next } else { previous };
        let counts = |other: Node<'a>| match &nth.counted {
            Counted::All => true,
            Counted::SameType => other.value().as_element().is_some_and(|it| it.name == element.name),
            Counted::Matching(list) => self.matches_any(list, other),
        };
        if !counts(node) {
            return false;
        }
        if nth.step == 0 && nth.offset == 1 {
            return !successors(axis(node), |other| axis(*other)).any(counts);
        }
        // Only counted siblings are visited, so that each element type has its own numbering.
        let work = self.work.get();
        let counted = successors(Some(node), |other| axis(*other)).filter(|other| {
            self.spend(1);
            counts(*other)
        });
        let mut position = 0;
        let mut unknown = 0;
        for other in counted.clone() {
            if let Some(known) = self.memo.get(nth.key, other) {
                position = known;
                break;
            }
            unknown += 1;
        }
        position += unknown;
        if self.was_costly(work) {
            for (behind, other) in (0..unknown).zip(counted) {
                self.memo.insert(nth.key, other, position - behind);
            }
        }
        nth.includes(position.into())
    }

    /// Whether any node further along the axis passes the test.
    fn any_along(&self, axis: Axis, node: Node<'a>, key: Key, test: impl Fn(Node<'a>) -> bool) -> bool {
        let work = self.work.get();
        let (mut here, mut visited) = (node, 0);
        let found = loop {
            if let Some(known) = self.memo.get(key, here) {
                break known != 0;
            }
            visited += 1;
            match axis(here) {
                Some(other) if test(other) => break true,
                Some(other) => here = other,
                None => break false,
            }
        };
        if self.was_costly(work) {
            for other in successors(Some(node), |other| axis(*other)).take(visited) {
                self.memo.insert(key, other, found.into());
            }
        }
        found
    }

    fn memoized(&self, key: Key, node: Node<'a>, find: impl FnOnce() -> bool) -> bool {
        if let Some(known) = self.memo.get(key, node) {
            return known != 0;
        }
        let work = self.work.get();
        let found = find();
        if self.was_costly(work) {
            self.memo.insert(key, node, found.into());
        }
        found
    }

    fn spend(&self, steps: usize) {
        self.work.update(|work| work + steps);
    }

    fn was_costly(&self, work_before: usize) -> bool {
        self.work.get() - work_before > MEMO_THRESHOLD
    }
}

fn is_named(element: &Element, name: &Name) -> bool {
    if is_xml(element) {
        name.prefix.as_ref().map_or(element.name.local == name.local, |prefix| {
            element.name().rsplit(':').next() == Some(&name.local)
                && (prefix == "*" || has_prefix(element, prefix))
        })
    } else if is_html(element) {
        element.name.local == name.html
    } else {
        // The parser gives some SVG names capitals.
        element.name.local.eq_ignore_ascii_case(&name.html)
    }
}

fn has_prefix(element: &Element, prefix: &str) -> bool {
    if is_xml(element) {
        return &*element.name.ns == prefix
            || element.name.prefix.as_ref().is_some_and(|all| all.split(' ').any(|it| it == prefix));
    }
    element.name().split_once(':').map_or("", |(prefix, _)| prefix) == prefix
}
