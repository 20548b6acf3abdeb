//! Evaluates a value of the mapping: its origin (a pick, field, constant, template or expression), then
//! its steps, then its type.

use itertools::Itertools;
use url::Url;

use super::reader::{DocumentReader, Item};
use super::{Form, Text};
use crate::base::{hint, iri, limits};
use crate::extract::mapping::{FieldId, Origin, Part, Template, Value, row};

/// Looks up the value of a template's placeholder.
pub type Parts<'t> = dyn Fn(&Part) -> Option<Text> + 't;

impl<'a> DocumentReader<'a, '_> {
    /// Evaluates a value as an `each`: gives the selected elements or JSON nodes, or else its texts.
    pub(super) fn items(&mut self, value: &Value, scope: &Item<'a>) -> Vec<Item<'a>> {
        if !value.yields_items() {
            return self.texts(value, scope).into_iter().map(Item::Text).collect();
        }
        let scopes = self.apply_moves(&value.moves, scope);
        let mut items = match &value.origin {
            Origin::Pick(pick) => self.pick(pick, scopes, true),
            Origin::Any(_) | Origin::All(_) => self.combine(&value.origin, &scopes, Self::items),
            Origin::Zip(lists) => scopes.iter().flat_map(|scope| self.zip(lists, scope)).collect(),
            _ => return self.texts(value, scope).into_iter().map(Item::Text).collect(),
        };
        items.retain(|item| self.keeps_gaps || !matches!(item, Item::Text(text) if text.text.is_empty() || value.missing.contains(&text.text)));
        items.truncate(if value.steps.is_empty() { usize::MAX } else { 1 });
        items
    }

    pub(super) fn texts(&mut self, value: &Value, scope: &Item<'a>) -> Vec<Text> {
        let mut texts = Vec::new();
        match &value.origin {
            Origin::Pick(pick) => {
                let scopes = self.apply_moves(&value.moves, scope);
                for item in self.pick(pick, scopes, false) {
                    self.push_texts(item, pick.without.as_ref(), &mut texts);
                }
                if self.context.is_garbled
                    && let Some(garbled) = texts.iter().find(|text| text.text.contains('\u{fffd}'))
                {
                    let garbled = hint::quote(&garbled.text);
                    self.refuse(format!("{garbled} holds bytes that are not in the page's encoding"));
                }
            }
            Origin::Any(_) | Origin::All(_) => {
                let scopes = self.apply_moves(&value.moves, scope);
                texts = self.combine(&value.origin, &scopes, Self::texts);
            }
            Origin::Field(field) => texts.clone_from(&self.fields[*field]),
            Origin::Constant(list) => texts.extend(list.iter().map(|text| Text::new(text, Form::Constant))),
            Origin::Template(template) => texts = self.expand(template, None, fill_text),
            Origin::Iri { template, is_id } => texts = self.iris(template, None, *is_id),
            Origin::Compute(compute) => texts = self.compute(compute),
            Origin::Zip(_) => {
                self.refuse("`zip` gives records, which steps and types do not apply to".to_owned())
            }
        }
        let texts = self.apply_steps(value, texts);
        self.apply_typing(&value.typing, texts)
    }

    /// One record for each position in some lists. A list that is empty as a whole is left out.
    fn zip(&mut self, lists: &[(String, Value)], scope: &Item<'a>) -> Vec<Item<'a>> {
        let outer = std::mem::replace(&mut self.keeps_gaps, true);
        let mut lists = lists.iter().map(|(name, list)| (name, self.items(list, scope))).collect_vec();
        self.keeps_gaps = outer;
        let is_filled = |item: &Item| !matches!(item, Item::Text(text) if text.text.is_empty());
        lists.retain(|(_, items)| items.iter().any(is_filled));
        let length = lists
            .iter()
            .filter_map(|(_, items)| items.iter().rposition(is_filled))
            .max()
            .map_or(0, |last| last + 1);
        if lists.iter().any(|(_, items)| items.len() < length) {
            let lengths =
                lists.iter().map(|(name, items)| format!("`{name}` has {}", items.len())).join(", and ");
            self.refuse(format!("the lists do not run in step: {lengths}"));
            return Vec::new();
        }
        let row = |at: usize| {
            Item::Tuple(lists.iter().map(|(name, items)| ((*name).clone(), items[at].clone())).collect())
        };
        (0..length).map(row).collect()
    }

    /// Reads every value of a list, or the first alternative that matches, even if its value is refused.
    fn combine<T>(
        &mut self,
        origin: &Origin,
        scopes: &[Item<'a>],
        read: fn(&mut Self, &Value, &Item<'a>) -> Vec<T>,
    ) -> Vec<T> {
        let (Origin::Any(values) | Origin::All(values)) = origin else { return Vec::new() };
        let (mut found, before) = (Vec::new(), self.findings.problem_count);
        for value in values {
            found.extend(scopes.iter().flat_map(|scope| read(self, value, scope)));
            if matches!(origin, Origin::Any(_)) && (!found.is_empty() || self.findings.problem_count > before)
            {
                break;
            }
        }
        found
    }

    /// Fills a template once for each combination of its fields' values.
    pub(super) fn expand<T>(
        &mut self,
        template: &Template,
        value: Option<&Text>,
        fill: impl Fn(&Template, &Parts<'_>) -> Option<T>,
    ) -> Vec<T> {
        let used: Vec<FieldId> = template.fields().unique().collect();
        if !self.can_combine(&used) {
            return Vec::new();
        }
        let page = self.context.page;
        let is_contextual = |part: &Part| matches!(part.plain(), Part::Index | Part::Fetched);
        self.findings.context_uses += usize::from(template.parts.iter().any(is_contextual));
        let combinations = used.iter().map(|&field| &self.fields[field]).multi_cartesian_product();
        let filled = combinations.filter_map(|values| {
            let plain = |part: &Part| match part {
                Part::Field(field) => used.iter().position(|id| id == field).map(|at| values[at].clone()),
                Part::Value => value.cloned(),
                Part::Url => Some(Text::new(row::split(&page.address).0, Form::Iri)),
                Part::Stem => page.stem().map(|stem| Text::new(stem, Form::Page)),
                Part::Index => Some(Text::new(self.index.to_string(), Form::Exact)),
                Part::Fetched => Some(Text::new(page.fetched.to_string(), Form::Exact)),
                Part::Variable(column) => Some(Text::new(row::value(&page.address, column)?, Form::Written)),
                Part::Text(_) | Part::Reserved(_) => None,
            };
            fill(template, &|part| match part {
                Part::Reserved(part) => plain(part)
                    .map(|it| if it.form == Form::Iri { it } else { Text { form: Form::Reserved, ..it } }),
                _ => plain(part),
            })
        });
        filled.collect()
    }

    pub(super) fn can_combine(&mut self, fields: &[FieldId]) -> bool {
        let count =
            fields.iter().fold(1usize, |count, &field| count.saturating_mul(self.fields[field].len().max(1)));
        // Each value of a field occurs in an equal share of the combinations.
        let bytes = fields.iter().map(|&field| &self.fields[field]).map(|values| {
            let length: usize = values.iter().map(|value| value.text.len()).sum();
            length.saturating_mul(count / values.len().max(1))
        });
        let limit = if count > limits::COMBINATIONS {
            format!("{} combinations", limits::COMBINATIONS)
        } else if bytes.fold(0, usize::saturating_add) > limits::COMBINED_BYTES {
            format!("{} MiB of combinations", limits::COMBINED_BYTES >> 20)
        } else {
            return true;
        };
        self.refuse(format!("the fields' values give more than the limit of {limit}"));
        false
    }

    pub(super) fn iris(&mut self, template: &Template, value: Option<&Text>, is_id: bool) -> Vec<Text> {
        let mapping = self.context.mapping;
        let is_ambiguous = |&field: &FieldId| !self.fields[field].iter().map(|value| &value.text).all_equal();
        if is_id && let Some(field) = template.fields().find(is_ambiguous) {
            let name = &mapping.fields[field].name;
            let values = self.fields[field].iter().take(3).map(|value| hint::quote(&value.text)).join(", ");
            self.refuse(format!("the record is skipped: `{name}` has several values ({values}); narrow it, or add `first: true`"));
            return Vec::new();
        }
        let mut iris =
            self.expand(template, value, |template, parts| fill_iri(template, parts, &mapping.base));
        iris.dedup_by(|one, other| one.text == other.text);
        iris.retain(|minted| {
            let is_valid = iri::is_valid(&minted.text);
            if !is_valid {
                self.refuse(format!("{} is not a valid IRI", hint::quote(&minted.text)));
            }
            is_valid
        });
        iris
    }
}

/// Fills a template as text. If a part is in machine format, the result may be too.
fn fill_text(template: &Template, parts: &Parts<'_>) -> Option<Text> {
    if let [only] = &template.parts[..]
        && let Some(text) = parts(only)
    {
        return Some(text);
    }
    let mut whole = Text::new("", Form::Page);
    whole.text = template.fill(|text, part| {
        let part = parts(part)?;
        text.push_str(&part.text);
        if matches!(part.form, Form::Written | Form::Constant | Form::Exact | Form::Typed(_)) {
            whole.form = Form::Written;
        }
        whole.trace = whole.trace.take().or(part.trace);
        Some(())
    })?;
    Some(whole)
}

/// Fills a template as an IRI. A link at the start is kept as it is. Other parts are percent-encoded.
fn fill_iri(template: &Template, parts: &Parts<'_>, base: &str) -> Option<Text> {
    let mut whole = Text::new("", Form::Iri);
    whole.text = template.fill(|iri, part| {
        let part = parts(part)?;
        if !iri.is_empty() {
            push_part(iri, &part);
        } else if part.form == Form::Iri {
            iri.push_str(&part.text);
        } else if template.parts.len() == 1
            && let Some(link) = absolute_iri(&part.text)
        {
            *iri = link;
        } else {
            iri.push_str(base);
            push_part(iri, &part);
        }
        whole.trace = whole.trace.take().or(part.trace);
        Some(())
    })?;
    Some(whole)
}

/// The text as an IRI, if it is a URL with a host.
pub fn absolute_iri(text: &str) -> Option<String> {
    iri::from_url(&Url::parse(text).ok().filter(Url::has_host)?)
}

/// Appends a value, percent-encoded. A piece of a link is already encoded, so it is decoded first.
pub fn push_part(iri: &mut String, part: &Text) {
    let decoded = percent_encoding::percent_decode_str(&part.text).decode_utf8();
    match decoded {
        _ if part.form == Form::Reserved => iri::push_escaped(iri, &part.text),
        Ok(decoded) if matches!(part.form, Form::Encoded | Form::Href) => iri::push_part(iri, &decoded),
        _ => iri::push_part(iri, &part.text),
    }
}
