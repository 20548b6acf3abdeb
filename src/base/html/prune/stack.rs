//! Reads the tree builder's state back after an irregular token.

use std::borrow::Cow;

use scraper::node::Element;

use super::Plan;
use super::context::{Context, Flags, Mode, flags_inside};
use super::filter::FilterSet;
use crate::base::html::Node;
use crate::base::html::category::Category::{self, Cell, Form, Formatting, Link, Other};
use crate::base::html::element::is_html;
use crate::base::html::tree::{Builder, Handles};

/// An open element, or the document.
#[derive(Default)]
pub struct OpenElement<'a> {
    /// The name of its end tag, if that tag closes it and has no other effect.
    pub name: Option<Cow<'a, [u8]>>,
    pub context: Context,
    /// The filters that it or an ancestor passes.
    pub seen: FilterSet,
    /// Whether everything in it is needed.
    pub is_kept: bool,
    /// If it was deferred: its index among the deferred tags, and its offset in the page.
    pub deferred: Option<(usize, usize)>,
}

/// Fills `stack` with the document and the open elements.
pub fn read(builder: &Builder, plan: &Plan, stack: &mut Vec<OpenElement>) {
    let Handles { open, others } = builder.handles();
    let html = builder.html();
    let node = |id: &ego_tree::NodeId| html.tree.get(*id);
    let open: Vec<Node> = open.iter().filter_map(node).collect();
    let off_stack = off_stack_flags(&open, others.iter().filter_map(node));

    stack.clear();
    stack.push(OpenElement::default());
    let (mut context, mut seen, mut outer) = (Context::default(), 0, None);
    for (depth, node) in open.into_iter().enumerate() {
        let Some(element) = node.value().as_element() else {
            continue;
        };
        // A misplaced `</form>` or `<a>` takes an ancestor off the stack and leaves it in the tree.
        let between = node.ancestors().take_while(|ancestor| Some(*ancestor) != outer);
        for ancestor in between.chain([node]).filter_map(|node| node.value().as_element()) {
            seen |= plan.filters.passed_by(ancestor);
        }
        outer = Some(node);
        context = context.inside_element(element, depth);
        let known = off_stack.map_or_else(Context::default, |flags| context.with_off_stack(flags));
        let closes_simply = known.mode != Mode::Unknown && !is_tracked_off_stack(element);
        stack.push(OpenElement {
            name: closes_simply.then(|| Cow::Owned(element.name().into())),
            context: known,
            seen,
            is_kept: plan.keeps_all(seen),
            deferred: None,
        });
    }
}

/// The filters that `<html>` or `<body>` passes, if it exists yet.
pub fn seen_at_root(builder: &Builder, plan: &Plan, name: &[u8]) -> Option<FilterSet> {
    let html = builder.html();
    let open = builder.handles().open;
    let mut outermost = open.iter().take(2).filter_map(|id| html.tree.get(*id)?.value().as_element());
    let element = outermost.find(|element| element.name().as_bytes() == name)?;
    Some(plan.filters.passed_by(element))
}

/// The flags for the form pointer and the active formatting elements. Returns `None` if the next text or
/// tag will reopen a formatting element.
fn off_stack_flags<'a>(open: &[Node], handles: impl Iterator<Item = Node<'a>>) -> Option<Flags> {
    let marker = open.iter().rev().find(|node| node.value().as_element().is_some_and(is_marker));
    let mut flags = 0;
    for node in handles {
        let name = node.value().as_element()?.name();
        match name {
            "head" => continue,
            "form" => {}
            // Ids increase in order of creation. Formatting elements from before a marker do not apply
            // after it.
            _ if marker.is_some_and(|marker| node.id() < marker.id()) => continue,
            _ if !open.iter().rev().any(|other| other.id() == node.id()) => return None,
            "nobr" => continue,
            _ => {}
        }
        flags = flags_inside(flags, Category::of(name.as_bytes()));
    }
    Some(flags)
}

fn is_marker(element: &Element) -> bool {
    is_html(element) && matches!(element.name(), "td" | "th" | "caption" | "object" | "marquee" | "applet")
}

/// Whether closing the element changes more than the stack.
fn is_tracked_off_stack(element: &Element) -> bool {
    matches!(Category::of(element.name().as_bytes()), Link | Formatting | Form | Cell | Other)
}
