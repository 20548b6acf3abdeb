//! Our lexer against html5ever's, the pruned tree against the whole, our selectors against scraper's.

use std::fmt::Write;

use ego_tree::NodeId;
use ego_tree::iter::Edge;
use html5ever::TokenizerResult;
use html5ever::tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts, TreeSink};
use scraper::HtmlTreeSink;

use super::generate::Random;
use super::{css, page};
use crate::corpus;
use crate::html::{Html, Needs, Node, Reach, Region, base_href, parse};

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

/// All that a region promises about a tree.
fn promised(html: &Html, region: &Region) -> String {
    let mut out = format!("{:?}", base_href(html));
    for found in region.selector.select(html.tree.root()).into_iter().take(200) {
        let lineage = || std::iter::once(found).chain(found.ancestors());
        lineage().for_each(|node| describe(node, &mut out));
        let reached = match &region.reach {
            Reach::Attributes => Vec::new(),
            Reach::Subtree => vec![found],
            Reach::Siblings => std::iter::once(found).chain(found.next_siblings()).take(20).collect(),
            Reach::Ancestor(selector) => Vec::from_iter(lineage().find(|node| selector.matches(*node))),
        };
        let inner = region.inner.iter().flat_map(|selector| selector.select(found).into_iter().take(20));
        reached.into_iter().chain(inner).for_each(|node| dump(node, &mut out));
        out.push('\n');
    }
    out
}

/// Returns for how many of the generated mappings the tree was pruned.
fn check(markup: &str, label: &str, mappings: usize, random: &mut Random) -> usize {
    let (whole, reference) = (page(markup), parsed_by_html5ever(markup));
    let [mut ours, mut theirs] = [&whole, &reference].map(|html| format!("{:?}", html.quirks_mode));
    dump(whole.tree.root(), &mut ours);
    dump(reference.tree.root(), &mut theirs);
    assert!(ours == theirs, "the whole tree differs from html5ever's for {label:?}");

    let is_pruned = |_: &usize| {
        let regions: Vec<_> = (0..=random.below(2)).map(|_| random.region(&whole)).collect();
        let needs = Needs::new(regions.clone());
        if needs.is_whole() {
            return false;
        }
        let pruned = parse(markup, &needs).unwrap();
        for region in &regions {
            let inner: Vec<_> = region.inner.iter().map(|inner| inner.source()).collect();
            assert!(
                promised(&pruned, region) == promised(&whole, region),
                "`{}` with {inner:?} and {:?} differs for {label:?}",
                region.selector.source(),
                region.reach,
            );
        }
        pruned.tree.values().len() < whole.tree.values().len()
    };
    (0..mappings).filter(is_pruned).count()
}

/// `ONTOSCRAPE_CASES` asks for a longer run.
fn cases() -> u64 {
    std::env::var("ONTOSCRAPE_CASES").map_or(2000, |cases| cases.parse().unwrap())
}

#[test]
fn broken_markup_gives_the_same_results() {
    let mut pruned = 0;
    for seed in 0..cases() {
        let mut random = Random(seed);
        let markup = random.markup();
        pruned += check(&markup, &markup, 4, &mut random) as u64;
        let cut = &markup[..markup.floor_char_boundary(random.below(markup.len()))];
        check(cut, cut, 1, &mut random);
    }
    assert!(pruned > cases(), "only {pruned} trees were pruned");
}

#[test]
fn selectors_find_what_scraper_finds() {
    let mut compared = 0;
    for seed in 0..cases() {
        let mut random = Random(seed);
        // We differ on purpose in templates, prefixed attributes and the case of SVG names.
        let markup = ["template", "xlink:", "foreignObject"]
            .iter()
            .fold(random.markup(), |markup, word| markup.replace(word, "g"));
        let html = page(&markup);
        let source = random.region(&html).selector.source().to_owned();
        let Ok(theirs) = scraper::Selector::parse(&source) else {
            continue;
        };
        // scraper takes what it cannot read inside `:is` to match nothing.
        if source.contains(":is(") && ["contains", " of ", ":has("].iter().any(|it| source.contains(it)) {
            continue;
        }
        let all = html.tree.root().descendants().filter_map(scraper::ElementRef::wrap);
        let wanted: Vec<_> = all.filter(|element| theirs.matches(element)).map(|element| *element).collect();
        assert!(css(&source).select(html.tree.root()) == wanted, "`{source}` on {markup:?}");
        compared += 1;
    }
    assert!(compared > cases() / 2);
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn html5lib_cases_give_the_same_results() {
    let (mut random, mut count) = (Random(1), 0);
    for file in corpus::path("rdf/html5lib/tree-construction").read_dir().unwrap() {
        let text = String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).into_owned();
        for case in text.split("#data\n").skip(1) {
            let markup = case.split("\n#errors").next().unwrap();
            check(markup, markup, 30, &mut random);
            count += 1;
        }
    }
    assert!(count > 1000, "only {count} cases");
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn real_pages_give_the_same_results() {
    const MAPPINGS: usize = 6;
    let (mut random, mut pages, mut pruned) = (Random(2), 0, 0);
    for entry in walkdir::WalkDir::new(corpus::path("pages")).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "html" || extension == "htm") {
            let markup = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
            pruned += check(&markup, &path.to_string_lossy(), MAPPINGS, &mut random);
            pages += 1;
        }
    }
    assert!(pruned > pages * MAPPINGS / 2, "{pruned} pruned trees for {pages} pages");
}
