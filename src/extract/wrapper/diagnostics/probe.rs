//! Evaluates a value one stage at a time, to find the first stage that leaves nothing.

use itertools::Itertools;

use super::{keys, names, selectors};
use crate::base::hint::quote;
use crate::base::iri;
use crate::extract::mapping::{Beside, Move, Origin, Pick, Step, Value};
use crate::extract::wrapper::Text;
use crate::extract::wrapper::reader::{DocumentReader, Item, Place};

/// Why a value gave nothing.
#[derive(Debug)]
pub struct Diagnosis {
    pub(super) stage: Stage,
    pub cause: String,
    /// The nearest selector, name or path that does match.
    pub nearest: Option<String>,
    /// The available choices, or what `nearest` finds.
    pub detail: Option<String>,
    /// Whether `nearest` is so close that the mapping must have a typo.
    pub is_typo: bool,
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
    Steps,
    Type,
}

/// The `nearest` and the `detail` of a diagnosis.
pub(super) type Hint = (Option<String>, Option<String>);
pub(super) const NO_HINT: Hint = (None, None);

fn failed(stage: Stage, cause: String, (nearest, detail): Hint) -> Diagnosis {
    Diagnosis { stage, cause, is_typo: nearest.is_some(), nearest, detail }
}

impl<'a> DocumentReader<'a, '_> {
    pub(super) fn probe(&mut self, value: &Value, scope: &Item<'a>) -> Diagnosis {
        let texts = self.probe_origin(value, scope);
        texts.map_or_else(|diagnosis| diagnosis, |texts| self.probe_steps(value, texts))
    }

    fn probe_origin(&mut self, value: &Value, scope: &Item<'a>) -> Result<Vec<Text>, Diagnosis> {
        let scopes = self.probe_moves(&value.moves, scope)?;
        match &value.origin {
            Origin::Pick(pick) => self.probe_pick(pick, scopes),
            Origin::Any(values) | Origin::All(values) => {
                let tries = || values.iter().cartesian_product(&scopes);
                let texts = tries().flat_map(|(value, scope)| self.texts(value, scope)).collect_vec();
                let all = tries().filter(|_| texts.is_empty()).map(|(value, scope)| self.probe(value, scope));
                all.min_by_key(|diagnosis| diagnosis.nearest.is_none()).map_or(Ok(texts), Err)
            }
            Origin::Zip(lists) if let Some(((_, list), scope)) = lists.first().zip(scopes.first()) => {
                Err(self.probe(list, scope))
            }
            Origin::Field(field) if !self.fields[*field].is_empty() => Ok(self.fields[*field].clone()),
            _ => {
                let empty = value.uses().into_iter().find(|&field| self.fields[field].is_empty());
                let cause = match empty.map(|field| &self.context.mapping.fields[field].name) {
                    Some(name) => format!("it needs `{name}`, which has no value"),
                    None => "its template or expression gives no result".to_owned(),
                };
                Err(failed(Stage::Move, cause, NO_HINT))
            }
        }
    }

    fn probe_moves(&mut self, moves: &[Move], scope: &Item<'a>) -> Result<Vec<Item<'a>>, Diagnosis> {
        let mut items = vec![scope.clone()];
        for (index, step) in moves.iter().enumerate() {
            let nodes = Item::all_nodes(&items);
            items = self.apply_moves(&moves[..=index], scope);
            let (cause, hint) = match step {
                _ if !items.is_empty() => continue,
                Move::Document => continue,
                Move::In(outer) => return Err(self.probe(outer, scope)),
                Move::Preceding(selector) => {
                    (format!("nothing before the record matches `{}`", selector.source()), NO_HINT)
                }
                Move::Closest(selector) => (
                    format!("no ancestor matches `{}`", selector.source()),
                    selectors::nearest_ancestor(selector, &nodes),
                ),
                Move::Until(end) => {
                    (format!("there is nothing between the record and `{}`", end.source()), NO_HINT)
                }
                Move::Heading(wanted) => (
                    format!("there is no section under the heading {wanted}"),
                    names::heading(wanted, &nodes),
                ),
            };
            return Err(failed(Stage::Move, cause, hint));
        }
        Ok(items)
    }

    fn probe_pick(&mut self, pick: &Pick, mut items: Vec<Item<'a>>) -> Result<Vec<Text>, Diagnosis> {
        let for_each = matches!(self.place, Place::Each(_));
        let parts = [
            Pick { embedded: pick.embedded.clone(), ..Pick::default() },
            Pick { beside: pick.beside.clone(), ..Pick::default() },
            Pick { css: pick.css.clone(), ..Pick::default() },
            Pick { attribute: pick.attribute.clone(), ..Pick::default() },
            Pick {
                json: pick.json.clone(),
                variables: pick.variables.clone(),
                wants_link: pick.wants_link,
                ..Pick::default()
            },
            Pick { view: pick.view, ..Pick::default() },
        ];
        for part in &parts {
            let found = self.pick(part, items.clone(), for_each);
            if found.is_empty() {
                return Err(self.explain_pick(part, &items));
            }
            items = found;
        }
        let mut texts = Vec::new();
        for item in &items {
            self.push_texts(item.clone(), pick.without.as_ref(), &mut texts);
        }
        texts.retain(|text| !text.text.is_empty());
        if texts.is_empty() {
            let hint = names::attributes(&Item::all_nodes(&items));
            return Err(failed(Stage::Text, "the selection has no text".to_owned(), hint));
        }
        Ok(texts)
    }

    /// Explains why `part`, a pick with one key, finds nothing in `items`.
    fn explain_pick(&mut self, part: &Pick, items: &[Item<'a>]) -> Diagnosis {
        let nodes = Item::all_nodes(items);
        match part {
            Pick { embedded: Some(class), .. } => {
                let classes = self.embedded.as_ref().map(|embedded| embedded.classes()).unwrap_or_default();
                let class = iri::local_name(class);
                let hint = names::among(&[class.to_owned()], &classes, "classes");
                failed(Stage::Embedded, format!("the page embeds no {class}"), hint)
            }
            Pick { beside: Some(Beside::Column(wanted)), .. } => {
                let headers = names::headers(items, &mut self.tables);
                if headers.iter().any(|header| wanted.matches(header)) {
                    return failed(Stage::Beside, format!("the record has no cell under {wanted}"), NO_HINT);
                }
                let hint = names::among(wanted.written(), &headers, "columns");
                failed(Stage::Beside, format!("there is no column {wanted}"), hint)
            }
            Pick { beside: Some(Beside::Label(wanted)), .. } => failed(
                Stage::Beside,
                format!("no value has the label {wanted}"),
                names::label(wanted, &nodes),
            ),
            Pick { css: Some(selector), .. } => {
                let cause = format!("the selector `{}` matches nothing", selector.source());
                // A shorter selector would send the crawl down links that were never meant.
                let may_shorten = !matches!(self.place, Place::Follow(_));
                let hint = selectors::nearest(selector, items, may_shorten);
                let is_typo = hint.0.as_ref().is_some_and(|near| selectors::is_typo(selector.source(), near));
                Diagnosis { is_typo, ..failed(Stage::Css, cause, hint) }
            }
            Pick { attribute: Some(name), .. } => {
                let cause = format!("the selected element has no attribute `{name}`");
                failed(Stage::Attribute, cause, names::attribute(name, &nodes))
            }
            Pick { json: Some(path), .. } => {
                let all = items.iter().flat_map(|item| self.data_in(item)).collect_vec();
                let roots = all
                    .iter()
                    .filter(|data| data.is_among(&part.variables))
                    .map(|data| data.json)
                    .collect_vec();
                if let (Some(name), []) = (part.variables.first(), &roots[..]) {
                    let known = all.iter().map(|data| data.name.to_owned()).unique().collect_vec();
                    let hint = names::among(&part.variables, &known, "variables");
                    return failed(Stage::Json, format!("no data is assigned to `{name}`"), hint);
                }
                failed(Stage::Json, format!("the path `{path}` finds nothing"), keys::nearest(path, &roots))
            }
            Pick { view: Some(_), .. } => {
                failed(Stage::Json, "the selection holds nothing that `as` can read".to_owned(), NO_HINT)
            }
            _ => {
                failed(Stage::Attribute, "the selection holds no link".to_owned(), names::attributes(&nodes))
            }
        }
    }

    /// Finds the step that leaves nothing. If there is none, the type must have refused the text.
    fn probe_steps(&mut self, value: &Value, mut texts: Vec<Text>) -> Diagnosis {
        let first = |texts: &[Text]| texts.first().map(|text| text.text.clone()).unwrap_or_default();
        for step in value.steps.iter().map(Some).chain([None]) {
            let before = first(&texts);
            let steps = step.into_iter().cloned().collect();
            texts =
                self.apply_steps(&Value { steps, missing: value.missing.clone(), ..Value::default() }, texts);
            let shown = quote(&before);
            let cause = match step {
                _ if !texts.is_empty() => continue,
                _ if value.missing.contains(&before) => format!("{shown} is listed under `missing`"),
                Some(Step::Regex(regex)) => format!("the regex `{regex}` finds nothing in {shown}"),
                _ => format!("the steps leave nothing of {shown}"),
            };
            return failed(Stage::Steps, cause, NO_HINT);
        }
        failed(
            Stage::Type,
            format!("{} is found, but is not valid for its type", quote(&first(&texts))),
            NO_HINT,
        )
    }
}
