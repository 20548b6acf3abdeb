//! Wraps scraper's tree sink, to record the element whose name the tree builder last looked up.

use std::borrow::Cow;
use std::cell::{Cell, Ref};

use ego_tree::NodeId;
use html5ever::tendril::StrTendril;
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, QualName};
use scraper::HtmlTreeSink;

use crate::base::html::{Html, new_document};

pub struct Sink {
    inner: HtmlTreeSink,
    last_named: Cell<Option<NodeId>>,
}

impl Sink {
    pub fn new() -> Self {
        Self { inner: HtmlTreeSink::new(new_document()), last_named: Cell::new(None) }
    }

    pub fn html(&self) -> Ref<'_, Html> {
        self.inner.0.borrow()
    }

    /// The last element whose name `call` looks up.
    pub fn element_named_during<T>(&self, call: impl FnOnce() -> T) -> Option<NodeId> {
        self.last_named.set(None);
        call();
        self.last_named.get()
    }
}

/// Implements each `&self` method by calling the method of the same name on `self.inner`.
macro_rules! delegate {
    ($(fn $method:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        $(fn $method(&self, $($argument: $type),*) $(-> $result)? {
            self.inner.$method($($argument),*)
        })*
    };
}

impl TreeSink for Sink {
    type Handle = NodeId;
    type Output = Html;
    type ElemName<'a> = Ref<'a, QualName>;

    #[inline]
    fn elem_name<'a>(&'a self, target: &'a NodeId) -> Ref<'a, QualName> {
        self.last_named.set(Some(*target));
        self.inner.elem_name(target)
    }

    fn finish(self) -> Html {
        self.inner.finish()
    }

    fn parse_error(&self, _message: Cow<'static, str>) {}

    fn same_node(&self, left: &NodeId, right: &NodeId) -> bool {
        left == right
    }

    delegate! {
        fn get_document() -> NodeId;
        fn create_element(name: QualName, attrs: Vec<Attribute>, flags: ElementFlags) -> NodeId;
        fn create_comment(text: StrTendril) -> NodeId;
        fn create_pi(target: StrTendril, data: StrTendril) -> NodeId;
        fn append(parent: &NodeId, child: NodeOrText<NodeId>);
        fn append_based_on_parent_node(node: &NodeId, before: &NodeId, child: NodeOrText<NodeId>);
        fn append_doctype_to_document(name: StrTendril, public: StrTendril, system: StrTendril);
        fn get_template_contents(target: &NodeId) -> NodeId;
        fn set_quirks_mode(mode: QuirksMode);
        fn append_before_sibling(sibling: &NodeId, node: NodeOrText<NodeId>);
        fn add_attrs_if_missing(target: &NodeId, attrs: Vec<Attribute>);
        fn remove_from_parent(target: &NodeId);
        fn reparent_children(node: &NodeId, new_parent: &NodeId);
    }
}
