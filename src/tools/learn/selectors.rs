//! Generates CSS selectors for an element. Each has a cost that estimates its risk of failing on another
//! page: meaningful names are cheap, and generated names, styling classes and positions are expensive.

use itertools::Itertools;

use crate::base::html::{self, Node};
use crate::tools::inspect::dom::is_element;

/// How many ancestors are tried as the start of a selector.
const ANCESTORS: usize = 10;
/// How many of an element's names are tried in combination with others.
const NAMES: usize = 3;
/// The most steps in a chain of `>` combinators.
const PATH_STEPS: usize = 7;
const STEP: f64 = 0.5;
const POSITION: f64 = 2.5;
const GENERATED: f64 = 5.0;
/// Attributes whose value names the role of an element.
const ROLES: [&str; 10] = [
    "itemprop",
    "property",
    "name",
    "rel",
    "role",
    "data-testid",
    "data-test",
    "data-qa",
    "data-cy",
    "data-field",
];
/// The words that class names for layout and styling are made of.
const STYLING: &str = "col row grid flex left right center top bottom clear clearfix float pull hidden visible \
    block inline bold small large big xs sm md lg xl font color bg border active selected first last odd even \
    mb mt ml mr mx my pb pt pl pr px py m p w h d u is has js no";

#[derive(Clone, Debug)]
pub struct Costed {
    pub css: String,
    pub cost: f64,
}

pub fn costed(css: String, cost: f64) -> Costed {
    Costed { css, cost }
}

pub fn tag(node: Node) -> String {
    html::escaped(html::name(node).unwrap_or("*"))
}

pub fn string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The lower-case words of a name such as `productTitle` or `product-title`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, character) in std::iter::once(' ').chain(name.chars()).tuple_windows() {
        spaced.extend((before.is_lowercase() && character.is_uppercase()).then_some(' '));
        spaced.push(if character.is_alphanumeric() { character } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether a part of a name is a serial number or a hash.
fn is_generated(part: &str) -> bool {
    let digits = part.chars().filter(char::is_ascii_digit).count();
    let is_mixed =
        part.len() >= 5 && part.trim_end_matches(|end: char| end.is_ascii_digit()).contains(char::is_numeric);
    digits >= 2 || is_mixed || (part.len() <= 8 && words(part).len() >= 3)
}

fn name_cost(name: &str) -> f64 {
    let is_styling = |word: &String| STYLING.split_whitespace().any(|styling| styling == word);
    let is_odd = name.contains(|character: char| !character.is_alphabetic() && !"-_".contains(character));
    match words(name) {
        _ if name.split(['-', '_']).any(is_generated) => GENERATED,
        words if words.iter().any(is_styling) => 1.5,
        _ if is_odd => 0.8,
        _ => 0.0,
    }
}

/// Whether a name repeats the element's text, and so would change with it, as `in-stock` does.
fn repeats_text(node: Node, name: &str) -> bool {
    node.descendants().nth(6).is_none() && words(&html::raw_text(node)).concat() == words(name).concat()
}

/// Selectors for the parts of a generated name that people wrote, as in `Card_title__x9Qz1`.
fn stems(attribute: &str, name: &str) -> Vec<String> {
    let parts = name.split_inclusive(['-', '_']).collect_vec();
    let is_written = |part: &&&str| !is_generated(part.trim_end_matches(['-', '_']));
    let head: String = parts.iter().take_while(is_written).copied().collect();
    let tail: String = parts[parts.len() - parts.iter().rev().take_while(is_written).count()..].concat();
    let stems = [head, tail].into_iter().filter(|stem| stem.len() >= 6 && stem != name);
    stems.map(|stem| format!("[{attribute}*={}]", string(&stem))).collect()
}

/// Selectors for the element alone, other than its bare tag. Cheapest first.
pub fn names(node: Node) -> Vec<Costed> {
    let (tag, mut names) = (tag(node), Vec::new());
    let attribute = |name| html::attribute(node, name).unwrap_or_default();
    let classes = attribute("class").split_whitespace().map(|class| ("class", '.', class));
    for (kind, sign, name) in classes.chain(attribute("id").split_whitespace().map(|id| ("id", '#', id))) {
        let cost = 1.5 + name_cost(name) + if repeats_text(node, name) { 1.5 } else { 0.0 };
        names.push(costed(format!("{sign}{}", html::escaped(name)), cost));
        if kind == "class" {
            names.push(costed(format!("{tag}.{}", html::escaped(name)), cost + 0.2));
        }
        names.extend(stems(kind, name).into_iter().map(|css| costed(css, 2.8)));
    }
    for role in ROLES.into_iter().filter(|role| (1..60).contains(&attribute(role).len())) {
        let cost = if role == "itemprop" { 1.2 } else { 1.7 + name_cost(attribute(role)) };
        let tag = if tag == "meta" { "meta" } else { "" };
        names.push(costed(format!("{tag}[{role}={}]", string(attribute(role))), cost));
    }
    for part in link_parts(attribute("href")) {
        names.push(costed(format!("{tag}[href*={}]", string(&part)), 2.6));
    }
    match &*tag {
        "h1" => names.push(costed(tag, 1.0)),
        "main" | "article" | "address" | "time" | "title" => names.push(costed(tag, 2.2)),
        _ => {}
    }
    names.sort_by(|one, other| one.cost.total_cmp(&other.cost));
    names
}

/// The parts of a URL that show what kind of page it links to: its folders, query keys and scheme.
fn link_parts(href: &str) -> impl Iterator<Item = String> {
    let (path, query) = href.split_once('?').unwrap_or((href, ""));
    let is_word = |word: &&str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    let folders = path.rsplit('/').skip(1).filter(is_word).take(2).map(|folder| format!("/{folder}/"));
    let keys = query.split('&').filter_map(|pair| Some(pair.split_once('=')?.0)).filter(is_word);
    let scheme = ["mailto:", "tel:"].into_iter().filter(|scheme| href.starts_with(scheme));
    folders.chain(keys.take(2).map(|key| format!("{key}="))).chain(scheme.map(str::to_owned))
}

/// Candidates for the last step of a selector: the element's cheapest names, and its tag.
pub fn subjects(node: Node) -> Vec<Costed> {
    let mut subjects = names(node);
    subjects.truncate(NAMES + 1);
    subjects.push(costed(tag(node), 0.8));
    subjects
}

/// The tag as a child of its parent, by the parent's best name.
pub fn as_child(node: Node) -> Option<Costed> {
    let parent = names(node.parent()?).into_iter().next()?;
    Some(costed(format!("{} > {}", parent.css, tag(node)), parent.cost + 2.0 * STEP))
}

/// Selectors by position, if a sibling has the same tag.
fn positions(node: Node) -> Vec<Costed> {
    let is_namesake = |other: &Node| html::name(*other) == html::name(node);
    let (before, tag) = (node.prev_siblings().filter(is_namesake).count(), tag(node));
    let after = node.next_siblings().filter(is_namesake).take(3).count();
    let by = |position: &str, cost| costed(format!("{tag}:{position}"), cost);
    if before == 0 {
        return Vec::from_iter((after > 0).then(|| by("first-of-type", POSITION - 0.5)));
    }
    let nth = by(&format!("nth-of-type({})", before + 1), POSITION + 0.1 * before.min(10) as f64);
    // An optional sibling, such as a badge, may come before the element as well as after it.
    match after {
        0 => vec![nth, by("last-of-type", POSITION + 0.3)],
        1 | 2 => vec![nth, by(&format!("nth-last-of-type({})", after + 1), POSITION + 2.0)],
        _ => vec![nth],
    }
}

/// Selectors that match `node` inside `scope`. The selector for the scope itself is empty.
pub fn leading_to<'a>(node: Node<'a>, scope: Node<'a>) -> Vec<Costed> {
    if node == scope {
        return vec![costed(String::new(), 1.0)];
    }
    let is_in_record = scope.parent().is_some();
    let subjects = subjects(node);
    let mut found = names(node);
    found.push(costed(tag(node), if is_in_record { 1.8 } else { 3.5 }));
    found.extend(after_sibling(node));
    let line = node.ancestors().take_while(|&ancestor| ancestor != scope).collect_vec();
    for (distance, &ancestor) in line.iter().enumerate().take(ANCESTORS) {
        let mut starts = names(ancestor).into_iter().take(NAMES).collect_vec();
        starts.extend(after_sibling(ancestor).into_iter().filter(|_| distance < 3));
        starts.extend((distance < 2).then(|| costed(tag(ancestor), if is_in_record { 1.0 } else { 3.0 })));
        for start in starts.iter().filter(|start| !start.css.is_empty()) {
            let cost = start.cost + 0.1 * distance as f64;
            let below = |end: &Costed| costed(format!("{} {}", start.css, end.css), cost + end.cost);
            found.extend(subjects.iter().map(below));
            if distance < PATH_STEPS {
                found.extend(paths(node, &line[..distance]).map(|path| below(&path)));
            }
        }
    }
    if is_in_record && line.len() < PATH_STEPS {
        found.extend(paths(node, &line).map(|path| Costed { cost: path.cost + 1.5, ..path }));
    }
    // The last resort, for pages with no names at all.
    found.push(costed(html::path(node), 14.0));
    found
}

/// Chains of `>` steps to `node` through `between`: with no position, with one, and with all.
fn paths(node: Node, between: &[Node]) -> impl Iterator<Item = Costed> {
    let nodes = between.iter().rev().copied().chain([node]).collect_vec();
    let plain = nodes.iter().map(|&node| costed(tag(node), 0.0)).collect_vec();
    let (mut variants, mut all) = (vec![plain.clone()], plain.clone());
    for (at, &node) in nodes.iter().enumerate() {
        for position in positions(node).into_iter().rev() {
            let mut steps = plain.clone();
            (steps[at], all[at]) = (position.clone(), position);
            variants.push(steps);
        }
    }
    variants.push(all);
    variants.into_iter().map(|steps| {
        let cost = steps.iter().map(|step| step.cost + STEP).sum::<f64>() + STEP;
        costed(steps.iter().map(|step| format!("> {}", step.css)).join(" "), cost)
    })
}

/// Selectors that use the previous sibling: its name, or its text if that is as short as a label.
fn after_sibling(node: Node) -> Vec<Costed> {
    let Some(before) = node.prev_siblings().find(is_element) else { return Vec::new() };
    let mut starts = names(before).into_iter().take(1).collect_vec();
    if before.descendants().nth(4).is_none() {
        let text = html::text(&[before], None);
        if (3..40).contains(&text.len()) && !text.contains(char::is_numeric) {
            starts.push(costed(format!("{}:contains({})", tag(before), string(&text)), 2.0));
        }
    }
    let own = tag(node);
    starts.iter().map(|start| costed(format!("{} + {own}", start.css), start.cost + 1.6)).collect()
}
