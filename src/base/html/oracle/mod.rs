//! Differential checks that the tests and the fuzz targets share.
//!
//! They compare our lexer with html5ever's, the pruned tree with the full tree, and our selectors with
//! scraper's. `generate` makes random pages and selectors for them.

pub mod generate;

use std::fmt::Write;

use ego_tree::NodeId;
use ego_tree::iter::Edge;
use html5ever::TokenizerResult;
use html5ever::tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts, TreeSink};
use scraper::{ElementRef, HtmlTreeSink};

use self::generate::Random;
use crate::base::html::{Html, Needs, Node, Reach, Region, Selector, base_href, parse};

/// Checks the full tree, and the pruned trees of `mappings` random mappings. Returns how many were smaller.
pub fn check_page(markup: &str, label: &str, mappings: usize, random: &mut Random) -> usize {
    let (whole, reference) = (parse(markup, &Needs::whole()).unwrap(), parsed_by_html5ever(markup));
    let [mut ours, mut theirs] = [&whole, &reference].map(|html| format!("{:?}", html.quirks_mode));
    dump(whole.tree.root(), &mut ours);
    dump(reference.tree.root(), &mut theirs);
    assert!(ours == theirs, "the whole tree differs from html5ever's for {label:?}");

    let is_pruned = |_: &usize| {
        let regions: Vec<_> = (0..=random.below(2)).map(|_| random.region(&whole)).collect();
        check_pruning(markup, label, &whole, &regions)
    };
    (0..mappings).filter(is_pruned).count()
}

/// Checks that the regions are as in the whole tree. Returns whether anything else was left out.
pub fn check_pruning(markup: &str, label: &str, whole: &Html, regions: &[Region]) -> bool {
    let pruned = parse(markup, &Needs::new(regions.to_vec())).unwrap();
    for region in regions {
        let inner: Vec<_> = region.inner.iter().map(Selector::source).collect();
        assert!(
            dump_region(&pruned, region) == dump_region(whole, region),
            "`{}` with {inner:?} and {:?} differs for {label:?}",
            region.selector.source(),
            region.reach,
        );
    }
    pruned.tree.values().len() < whole.tree.values().len()
}

/// Checks the matches below `scope`. Returns whether scraper supports the selector, so that it was
/// compared.
pub fn check_selector(selector: &Selector, scope: Node) -> bool {
    let source = selector.source();
    let Some(theirs) = read_by_scraper(source).filter(|_| !differs_on_purpose(source, scope)) else {
        return false;
    };
    let elements = scope.descendants().skip(1).filter_map(ElementRef::wrap);
    let wanted = elements.filter(|element| theirs.matches_with_scope(element, ElementRef::wrap(scope)));
    let below = selector.select(scope).into_iter().filter(|node| node.ancestors().any(|it| it == scope));
    assert!(below.eq(wanted.map(|element| *element)), "`{source}` differs in {:?}", scope.tree());
    true
}

/// The selector as scraper parses it, if scraper supports all of it.
pub fn read_by_scraper(source: &str) -> Option<scraper::Selector> {
    // scraper ignores invalid selectors inside `:is`, but rejects them inside `:not`.
    let strict = source.to_ascii_lowercase().replace("is(", "not(").replace("where(", "not(");
    let may_hide_a_name = source.contains('\\') && source.contains('(');
    // scraper resolves prefixes to namespaces, and we compare them as text.
    let has_prefix = source.replace("|=", "").contains('|');
    scraper::Selector::parse(&strict).ok().filter(|_| !may_hide_a_name && !has_prefix)?;
    scraper::Selector::parse(source).ok()
}

/// We differ on purpose in templates, prefixes, the case of SVG names, and the document as a scope.
fn differs_on_purpose(source: &str, scope: Node) -> bool {
    let is_special = |name: &html5ever::QualName| {
        name.prefix.is_some()
            || &*name.local == "template"
            || name.local.contains(|c: char| c.is_ascii_uppercase() || c == ':')
    };
    let elements = scope.tree().values().filter_map(scraper::Node::as_element);
    let mut names = elements.flat_map(|it| it.attrs.iter().map(|(name, _)| name).chain([&it.name]));
    names.any(is_special) || (scope.value().is_document() && source.to_ascii_lowercase().contains("scope"))
}

/// html5ever lets a parse error keep the newline after `<pre>`, which the standard does not.
struct WithoutErrors(TreeBuilder<NodeId, HtmlTreeSink>);

impl TokenSink for WithoutErrors {
    type Handle = NodeId;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<NodeId> {
        match token {
            Token::ParseError(_) => TokenSinkResult::Continue,
            token => self.0.process_token(token, line),
        }
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.0.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

fn parsed_by_html5ever(markup: &str) -> Html {
    let options = TreeBuilderOpts { scripting_enabled: false, ..Default::default() };
    let builder = TreeBuilder::new(HtmlTreeSink::new(Html::new_document()), options);
    let options = TokenizerOpts { discard_bom: false, ..Default::default() };
    let tokenizer = Tokenizer::new(WithoutErrors(builder), options);
    let input = BufferQueue::default();
    input.push_back(markup.strip_prefix('\u{feff}').unwrap_or(markup).into());
    while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
    tokenizer.end();
    tokenizer.sink.0.sink.finish()
}

fn describe(node: Node, out: &mut String) {
    match node.value() {
        scraper::Node::Element(element) => write!(out, "{}{element:?}", element.name.ns),
        other => write!(out, "{other:?}"),
    }
    .unwrap();
}

fn dump(root: Node, out: &mut String) {
    for edge in root.traverse() {
        match edge {
            Edge::Open(node) => describe(node, out),
            Edge::Close(_) => out.push(')'),
        }
    }
}

/// A dump of everything that must be the same in the pruned tree and the full tree.
fn dump_region(html: &Html, region: &Region) -> String {
    let mut out = format!("{:?}", base_href(html));
    for found in region.selector.select(html.tree.root()).into_iter().take(200) {
        let ancestry = || std::iter::once(found).chain(found.ancestors());
        ancestry().for_each(|node| describe(node, &mut out));
        let reached = match &region.reach {
            Reach::Attributes => Vec::new(),
            Reach::Subtree => vec![found],
            Reach::Siblings => std::iter::once(found).chain(found.next_siblings()).take(20).collect(),
            Reach::Ancestor(selector) => Vec::from_iter(ancestry().find(|node| selector.matches(*node))),
        };
        let inner = region.inner.iter().flat_map(|selector| selector.select(found).into_iter().take(20));
        reached.into_iter().chain(inner).for_each(|node| dump(node, &mut out));
        out.push('\n');
    }
    out
}
