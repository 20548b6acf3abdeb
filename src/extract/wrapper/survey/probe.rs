//! Runs a value one stage at a time, to find the stage after which nothing is left.

use itertools::Itertools;

use super::{keys, names, selectors};
use crate::base::hint::quote;
use crate::extract::mapping::{Beside, Move, Origin, Pick, Step, Value};
use crate::extract::wrapper::Text;
use crate::extract::wrapper::item::Item;
use crate::extract::wrapper::reading::{Place, Reading};

/// Why a value gave nothing.
#[derive(Debug)]
pub struct Loss {
    pub(super) stage: Stage,
    pub cause: String,
    /// What to write in its place, to find something.
    pub nearest: Option<String>,
    /// What else helps: the choices, or what the nearest finds.
    pub detail: Option<String>,
    /// Whether the nearest is so near that it must be what was meant.
    pub is_slip: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Move,
    Embedded,
    Beside,
    Css,
    Attribute,
    Json,
    Text,
    Shape,
    Type,
}

/// The nearest thing that finds something, and a detail.
pub(super) type Hint = (Option<String>, Option<String>);

fn lost(stage: Stage, cause: String, (nearest, detail): Hint) -> Loss {
    Loss { stage, cause, is_slip: nearest.is_some(), nearest, detail }
}

impl<'a> Reading<'a, '_> {
    pub(super) fn probe(&mut self, value: &Value, scope: &Item<'a>) -> Loss {
        match self.probe_origin(value, scope).and_then(|texts| self.probe_steps(value, texts)) {
            Ok(text) => {
                lost(Stage::Type, format!("{} is found, but is not of its type", quote(&text)), (None, None))
            }
            Err(loss) => loss,
        }
    }

    fn probe_origin(&mut self, value: &Value, scope: &Item<'a>) -> Result<Vec<Text>, Loss> {
        let scopes = self.probe_moves(&value.moves, scope)?;
        match &value.origin {
            Origin::Pick(pick) => self.probe_pick(pick, scopes),
            Origin::Any(values) | Origin::All(values) => {
                let tries = || values.iter().cartesian_product(&scopes);
                let texts = tries().flat_map(|(value, scope)| self.texts(value, scope)).collect_vec();
                let losses =
                    tries().filter(|_| texts.is_empty()).map(|(value, scope)| self.probe(value, scope));
                losses.min_by_key(|loss| loss.nearest.is_none()).map_or(Ok(texts), Err)
            }
            Origin::Field(field) if !self.fields[*field].is_empty() => Ok(self.fields[*field].clone()),
            _ => {
                let empty = value.uses().into_iter().find(|&field| self.fields[field].is_empty());
                let cause = match empty.map(|field| &self.context.mapping.fields[field].name) {
                    Some(name) => format!("it needs `{name}`, which has no value"),
                    None => "what it is made from gives no result".to_owned(),
                };
                Err(lost(Stage::Move, cause, (None, None)))
            }
        }
    }

    fn probe_moves(&mut self, moves: &[Move], scope: &Item<'a>) -> Result<Vec<Item<'a>>, Loss> {
        let mut items = vec![scope.clone()];
        for (index, step) in moves.iter().enumerate() {
            let nodes = items.iter().flat_map(Item::nodes).copied().collect_vec();
            items = self.moved(&moves[..=index], scope);
            let (cause, hint) = match step {
                _ if !items.is_empty() => continue,
                Move::Document => continue,
                Move::Closest(selector) => (
                    format!("no ancestor matches `{}`", selector.source()),
                    selectors::nearest_ancestor(selector, &nodes),
                ),
                Move::Until(end) => {
                    (format!("nothing stands between the record and `{}`", end.source()), (None, None))
                }
                Move::Heading(wanted) => (
                    format!("there is no section under the heading {wanted}"),
                    names::heading(wanted, &nodes),
                ),
            };
            return Err(lost(Stage::Move, cause, hint));
        }
        Ok(items)
    }

    fn probe_pick(&mut self, pick: &Pick, mut items: Vec<Item<'a>>) -> Result<Vec<Text>, Loss> {
        let gives_records = matches!(self.place, Place::Each(_));
        let parts = [
            Pick { embedded: pick.embedded.clone(), ..Pick::default() },
            Pick { beside: pick.beside.clone(), ..Pick::default() },
            Pick { css: pick.css.clone(), ..Pick::default() },
            Pick { attribute: pick.attribute.clone(), ..Pick::default() },
            Pick { json: pick.json.clone(), wants_link: pick.wants_link, ..Pick::default() },
        ];
        for part in &parts {
            let found = self.pick(part, items.clone(), gives_records);
            if found.is_empty() {
                return Err(self.missed(part, &items));
            }
            items = found;
        }
        let mut texts = Vec::new();
        for item in &items {
            self.push_texts(item.clone(), pick.without.as_ref(), &mut texts);
        }
        texts.retain(|text| !text.text.is_empty());
        if texts.is_empty() {
            let nodes = items.iter().flat_map(Item::nodes).copied().collect_vec();
            return Err(lost(
                Stage::Text,
                "what is picked has no text".to_owned(),
                names::attributes(&nodes),
            ));
        }
        Ok(texts)
    }

    /// Why a pick of one part finds nothing in `items`.
    fn missed(&mut self, part: &Pick, items: &[Item<'a>]) -> Loss {
        let nodes = items.iter().flat_map(Item::nodes).copied().collect_vec();
        match part {
            Pick { embedded: Some(class), .. } => {
                let classes = self.embedded.as_ref().map(|embedded| embedded.classes()).unwrap_or_default();
                let class = crate::base::iri::local_name(class);
                let hint = names::among(&[class.to_owned()], &classes, "classes");
                lost(Stage::Embedded, format!("the page embeds no {class}"), hint)
            }
            Pick { beside: Some(Beside::Column(wanted)), .. } => {
                let headers = names::headers(items, &mut self.tables);
                if headers.iter().any(|header| wanted.matches(header)) {
                    return lost(
                        Stage::Beside,
                        format!("the record has no cell under {wanted}"),
                        (None, None),
                    );
                }
                let hint = names::among(wanted.written(), &headers, "columns");
                lost(Stage::Beside, format!("there is no column {wanted}"), hint)
            }
            Pick { beside: Some(Beside::Label(wanted)), .. } => {
                lost(Stage::Beside, format!("no value has the label {wanted}"), names::label(wanted, &nodes))
            }
            Pick { css: Some(selector), .. } => {
                let cause = format!("the selector `{}` matches nothing", selector.source());
                // A shorter selector would send the crawl down links that were never meant.
                let may_shorten = !matches!(self.place, Place::Follow(_));
                let loss = lost(Stage::Css, cause, selectors::nearest(selector, items, may_shorten));
                let is_slip =
                    loss.nearest.as_ref().is_some_and(|near| selectors::is_slip(selector.source(), near));
                Loss { is_slip, ..loss }
            }
            Pick { attribute: Some(name), .. } => {
                let cause = format!("what is picked has no attribute `{name}`");
                lost(Stage::Attribute, cause, names::attribute(name, &nodes))
            }
            Pick { json: Some(path), .. } => {
                let roots = items.iter().filter_map(|item| self.as_json(item)).collect_vec();
                lost(Stage::Json, format!("the path `{path}` finds nothing"), keys::nearest(path, &roots))
            }
            _ => lost(Stage::Attribute, "what is picked holds no link".to_owned(), names::attributes(&nodes)),
        }
    }

    /// The first text that the steps leave.
    fn probe_steps(&mut self, value: &Value, mut texts: Vec<Text>) -> Result<String, Loss> {
        let first = |texts: &[Text]| texts.first().map(|text| text.text.clone()).unwrap_or_default();
        for step in value.steps.iter().map(Some).chain([None]) {
            let before = first(&texts);
            let steps = step.into_iter().cloned().collect();
            texts = self.shape(&Value { steps, missing: value.missing.clone(), ..Value::default() }, texts);
            let shown = quote(&before);
            let cause = match step {
                _ if !texts.is_empty() => continue,
                _ if value.missing.contains(&before) => format!("{shown} is listed under `missing`"),
                Some(Step::Regex(regex)) => format!("the regex `{regex}` finds nothing in {shown}"),
                _ => format!("the steps leave nothing of {shown}"),
            };
            return Err(lost(Stage::Shape, cause, (None, None)));
        }
        Ok(first(&texts))
    }
}
