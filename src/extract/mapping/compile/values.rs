//! Compiles a value: where it moves in the page, and what it picks there or takes from elsewhere.

use serde_json_path::JsonPath;

use super::typing::{Hints, Target};
use super::{Compiler, Scope};
use crate::base::html::Selector;
use crate::base::iri;
use crate::base::limits::SELECTOR_DEPTH;
use crate::base::value::{Datatype, Reader};
use crate::extract::mapping::yaml::{Node, NodeKind};
use crate::extract::mapping::{
    Beside, Compute, Move, Names, Origin, Pick, Step, TEXT_AS_LINK, Typing, Value, View, keys, names,
};

const PICKS: [&str; 8] = ["column", "label", "css", "variable", "json", "as", "embedded", "without"];
const TAKES: [&str; 7] = ["field", "template", "value", "entity", "any", "zip", "compute"];

impl<'a> Compiler<'a> {
    /// A list of values gives all of them.
    pub(super) fn values(
        &mut self,
        nodes: impl IntoIterator<Item = &'a Node>,
        scope: Scope,
        target: &Target,
    ) -> Value {
        let mut values: Vec<Value> =
            nodes.into_iter().map(|node| self.value(node, scope, target, Hints::default())).collect();
        if values.len() == 1 {
            values.remove(0)
        } else {
            Value { origin: Origin::All(values), typing: Typing::Raw, ..Value::default() }
        }
    }

    pub(super) fn value(&mut self, node: &'a Node, scope: Scope, target: &Target, outer: Hints<'a>) -> Value {
        let mut value = Value { missing: self.missing.clone(), ..Value::default() };
        let mut hints = Hints::of(node).or(outer);
        if node.entries().is_some() {
            self.section(node, if *target == Target::Follow { &keys::FOLLOW } else { &keys::VALUE });
            value.missing.extend(self.missing_texts(node));
            value.moves = self.moves(node, scope);
            value.steps = self.steps(node);
        }
        let has_steps = value.steps.iter().any(|step| !matches!(step, Step::First));
        let mut takes = TAKES.into_iter().chain(PICKS).filter_map(|key| Some((key, node.get(key)?)));
        value.origin = match takes.next().filter(|(key, _)| TAKES.contains(key)) {
            None => Origin::Pick(self.pick(node, target)),
            Some((key, taken)) => {
                if let Some((other, place)) = takes.next() {
                    self.error(place, format!("`{other}` cannot be combined with `{key}`"))
                        .help("a value has one source; use `any` for alternatives");
                }
                if key == "any" && !has_steps {
                    // Each alternative is typed by itself, so that it may have its own format.
                    let alternatives =
                        taken.items().iter().map(|item| self.value(item, scope, target, hints)).collect();
                    return Value { origin: Origin::Any(alternatives), typing: Typing::Raw, ..value };
                }
                self.take(key, taken, scope, target).unwrap_or_default()
            }
        };
        let is_link = match &value.origin {
            Origin::Pick(pick) => matches!(pick.attribute.as_deref(), Some("href" | "src")) && !has_steps,
            Origin::Field(field) => {
                hints = hints.or(self.reading_hints(*field));
                self.gives_iris(*field) && !has_steps
            }
            _ => false,
        };
        value.typing = self.typing(node, hints, scope, target, is_link);
        if matches!(value.typing, Typing::Link) && !has_steps {
            self.make_link(node, &mut value, scope, hints);
        }
        self.check_constants(node, &value);
        value
    }

    /// Where an IRI is expected, a template becomes an IRI template, and an element's text gets a warning.
    fn make_link(&mut self, node: &'a Node, value: &mut Value, scope: Scope, hints: Hints<'a>) {
        match (&value.origin, node.get("template")) {
            (Origin::Template(_), Some(template)) => {
                let template = self.iri_template(template, scope, false).unwrap_or_default();
                value.origin = Origin::Iri { template, is_id: false };
            }
            (Origin::Pick(Pick { attribute: None, json: None, .. }), _) if !hints.names_type() => {
                self.warn(node, TEXT_AS_LINK)
                    .help("take a link with `@href`, mint an IRI with `iri: 'thing/{}'`, nest an entity, or confirm with `type: iri`");
            }
            _ => {}
        }
    }

    fn check_constants(&mut self, node: &'a Node, value: &Value) {
        let (Origin::Constant(constants), []) = (&value.origin, &value.steps[..]) else { return };
        for constant in constants {
            match &value.typing {
                Typing::Read(reader) => {
                    if let Err(cause) = reader.read_exact(constant).or_else(|_| reader.read(constant)) {
                        let datatype = reader.datatype().name();
                        self.error(node, format!("`{constant}` is not a valid {datatype}: {cause}"));
                    }
                }
                Typing::Link if constant.contains(' ') => {
                    self.error(node, format!("an object property is given the literal `{constant}`"))
                        .help("write an IRI, or a path relative to `base`");
                }
                Typing::Link => {
                    let iri = self.or_report(node, iri::of_constant(constant, &self.base, &self.prefixes));
                    if iri.is_some_and(|iri| !iri.starts_with(&self.base))
                        && self.prefixes.expand(constant).is_some()
                    {
                        self.term(node, constant);
                    }
                }
                _ => {}
            }
        }
    }

    fn take(&mut self, key: &str, node: &'a Node, scope: Scope, target: &Target) -> Option<Origin> {
        Some(match key {
            "field" => {
                let name = self.text(node)?;
                let field = self.field_named(name, scope);
                Origin::Field(self.or_report(node, field)?)
            }
            "template" => Origin::Template(self.template(node, scope, false)?),
            "value" => Origin::Constant(self.texts(node)),
            "any" => {
                let target = if *target == Target::Follow { target } else { &Target::Record };
                let items = node.items().iter();
                Origin::Any(items.map(|item| self.value(item, scope, target, Hints::default())).collect())
            }
            "zip" => {
                if *target != Target::Record {
                    self.error(node, "`zip` gives records, so it belongs under `each`");
                }
                let lists = self.entries(node).into_iter();
                Origin::Zip(
                    lists
                        .map(|(name, _, list)| (names::key(name), self.values(list.items(), scope, target)))
                        .collect(),
                )
            }
            "compute" => {
                let text = self.text(node)?;
                Origin::Compute(self.expression(node, text, scope)?)
            }
            _ => {
                self.error(node, "`entity` can only be the value of a property");
                return None;
            }
        })
    }

    pub(super) fn expression(&mut self, node: &Node, text: &str, scope: Scope) -> Option<Compute> {
        let (prefixes, number) =
            (self.prefixes.clone(), Reader::new(Datatype::Decimal, self.locale.as_ref(), None));
        let compute = number
            .and_then(|number| Compute::parse(text, &prefixes, number, |name| self.field_named(name, scope)));
        self.or_report(node, compute)
    }

    fn moves(&mut self, node: &'a Node, scope: Scope) -> Vec<Move> {
        let outer =
            node.get("in").map(|node| Move::In(self.values(node.items(), scope, &Target::Record).into()));
        let preceding = node.get("preceding").and_then(|node| self.selector(node)).map(Move::Preceding);
        let closest = node.get("closest").and_then(|node| match node.text() {
            Some("$") => Some(Move::Document),
            _ => self.selector(node).map(Move::Closest),
        });
        let until = node.get("until").and_then(|node| self.selector(node)).map(Move::Until);
        let heading = node.get("heading").map(|node| Move::Heading(Names::new(&self.texts(node))));
        [outer, closest, preceding, until, heading].into_iter().flatten().collect()
    }

    fn pick(&mut self, node: &'a Node, target: &Target) -> Pick {
        let mut pick = Pick { wants_link: *target == Target::Follow, ..Pick::default() };
        if !matches!(node.kind, NodeKind::Map(_)) {
            match node.text() {
                Some(text) if text.starts_with('$') => pick.json = self.json_path(node),
                _ => self.css(node, &mut pick),
            }
            return pick;
        }
        pick.embedded = node.get("embedded").and_then(|node| Some(self.class(node)?.into_string()));
        pick.beside = match (node.get("column"), node.get("label")) {
            (Some(_), Some(label)) => {
                self.error(label, "`label` cannot be combined with `column`");
                None
            }
            (Some(names), None) => Some(Beside::Column(Names::new(&self.texts(names)))),
            (None, names) => names.map(|names| Beside::Label(Names::new(&self.texts(names)))),
        };
        if let Some(css) = node.get("css") {
            self.css(css, &mut pick);
        }
        pick.json = node.get("json").and_then(|node| self.json_path(node));
        pick.variables = node.get("variable").map(|node| self.texts(node)).unwrap_or_default();
        if pick.json.is_none() && !pick.variables.is_empty() {
            pick.json = Some(JsonPath::default());
        }
        pick.view = node.get("as").and_then(|node| self.choice(node, keys::VIEWS)).map(|name| match name {
            "html" => View::Html,
            "xml" => View::Xml,
            "json" => View::Json,
            "lines" => View::Lines,
            _ => View::Entries,
        });
        if let Some(without) = node.get("without") {
            let selectors: Vec<Selector> =
                without.items().iter().filter_map(|item| self.selector(item)).collect();
            pick.without =
                Selector::parse(&itertools::join(selectors.iter().map(Selector::source), ", ")).ok();
        }
        pick
    }

    /// `selector`, `selector @attribute`, `@attribute` or `.`.
    fn css(&mut self, node: &'a Node, pick: &mut Pick) {
        let Some(text) = self.selector_text(node) else { return };
        let is_name = |name: &str| {
            !name.is_empty()
                && name.chars().all(|character| character.is_alphanumeric() || "-_:.".contains(character))
        };
        let (selector, attribute) = match text.trim().rsplit_once('@') {
            Some((selector, attribute)) if is_name(attribute) && !selector.ends_with('\\') => {
                (selector.trim(), Some(attribute))
            }
            _ => (text.trim(), None),
        };
        pick.attribute = attribute.map(str::to_owned);
        if selector != "." && !(selector.is_empty() && attribute.is_some()) {
            pick.css = self.parse_selector(node, selector);
        }
    }

    pub(super) fn selector(&mut self, node: &'a Node) -> Option<Selector> {
        let text = self.selector_text(node)?;
        self.parse_selector(node, text)
    }

    /// The text of a selector. It is a mistake if YAML has read its `#id` as a comment.
    fn selector_text(&mut self, node: &'a Node) -> Option<&'a str> {
        let text = self.text(node)?;
        let rest =
            self.yaml.get(node.span.end..).unwrap_or_default().lines().next().unwrap_or_default().trim();
        let starts_name = |text: &str| text.starts_with(|first: char| first.is_alphabetic() || first == '_');
        if node.is_plain() && rest.strip_prefix('#').is_some_and(starts_name) {
            let message = format!("YAML reads `{rest}` as a comment, which leaves only `{text}`");
            let help =
                format!("quote the selector: '{text} {rest}'; or, for a comment, put a space after the #");
            self.error(node, message).help(help);
        }
        Some(text)
    }

    fn parse_selector(&mut self, node: &Node, text: &str) -> Option<Selector> {
        let error = match Selector::parse(text) {
            Ok(selector) => return Some(selector),
            Err(error) => error,
        };
        let before = self.yaml.get(..node.span.start).unwrap_or_default();
        let mistake = self.error(node, format!("invalid selector `{text}`: {}", error.message));
        if text.starts_with(['/', '(']) || text.starts_with("./") {
            mistake.help("selectors are CSS, not XPath: `/root/movie/@title` is `root > movie @title`");
        } else if text.contains("::text") || text.contains("::attr") {
            mistake.help("a selector gives its text; end it with ` @href` for an attribute");
        } else if before.ends_with('[') {
            mistake.help(format!("YAML needs quotes around a selector that starts with [, as in '[{text}]'"));
        }
        None
    }

    fn json_path(&mut self, node: &'a Node) -> Option<JsonPath> {
        self.parsed(node, |text| {
            let path = if text.starts_with('$') { text.to_owned() } else { format!("$.{text}") };
            if nesting(&path) > SELECTOR_DEPTH {
                return Err(format!("brackets in a JSONPath may nest at most {SELECTOR_DEPTH} deep"));
            }
            JsonPath::parse(&path).map_err(|error| {
                let cause = error.message();
                format!(
                    "invalid JSONPath `{text}`: {cause}; a key with unusual characters is written $['@id']"
                )
            })
        })
    }
}

/// How deep the brackets outside strings nest.
fn nesting(path: &str) -> usize {
    let (mut depth, mut deepest, mut quote) = (0usize, 0, None);
    let mut characters = path.chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(_), '\\') => _ = characters.next(),
            (Some(open), _) if character == open => quote = None,
            (None, '\'' | '"') => quote = Some(character),
            (None, '(' | '[') => depth += 1,
            (None, ')' | ']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
