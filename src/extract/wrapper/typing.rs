//! Converts a text to the canonical form of its value's type, or refuses it.

use std::sync::Arc;

use url::Url;

use super::reader::DocumentReader;
use super::{Form, Language, Place, Text, values};
use crate::base::value::{self, Datatype, Notes, Reader};
use crate::base::{hint, iri};
use crate::extract::mapping::{FieldId, Typing};
use crate::extract::source::{is_file_extension, only_looks_like_path};

impl DocumentReader<'_, '_> {
    pub(super) fn apply_typing(&mut self, typing: &Typing, texts: Vec<Text>) -> Vec<Text> {
        match typing {
            Typing::Raw => texts,
            Typing::Iri(template) => {
                let is_whole = template.parts.len() == 1;
                let resolve = |text| if is_whole { self.resolved(text) } else { Some(text) };
                let texts: Vec<Text> = texts.into_iter().filter_map(resolve).collect();
                texts.iter().flat_map(|text| self.iris(template, Some(text), false)).collect()
            }
            _ => texts.into_iter().filter_map(|text| self.typed(typing, text)).collect(),
        }
    }

    fn typed(&mut self, typing: &Typing, value: Text) -> Option<Text> {
        let mut value = self.resolved(value)?;
        let typed = match (typing, &value.form) {
            (Typing::Link | Typing::Name, Form::Iri) => return Some(value),
            (Typing::Text, Form::Iri) => return Some(Text { form: Form::Typed(Datatype::String), ..value }),
            (Typing::Text | Typing::Natural, Form::Page | Form::Preserved)
                if let (Some(tag), Place::Field(field)) = (&value.tag, self.place)
                    && self.context.mapping.fields[field].is_stated =>
            {
                return Some(Text { form: Form::Language(tag.clone()), ..value });
            }
            (Typing::Text | Typing::Natural | Typing::Raw | Typing::Iri(_), _) => return Some(value),
            (Typing::Language(tag), _) => return Some(Text { form: Form::Language(tag.clone()), ..value }),
            (Typing::Other(iri), _) => return Some(Text { form: Form::Other(iri.clone()), ..value }),
            (Typing::Read(reader), _) => {
                let datatype = reader.datatype();
                self.read_in_context(reader, &mut value, self.place)
                    .map(|text| (text, Form::Typed(datatype)))
                    .map_err(|cause| format!("is not a valid {}: {cause}", reader.name()))
            }
            (Typing::Link, _) => self.link(&value).map(|link| (link, Form::Iri)),
            (Typing::Name, _) => {
                let name = values::absolute_iri(&value.text).unwrap_or_else(|| {
                    let mut name = self.context.mapping.base.clone();
                    values::push_part(&mut name, &value);
                    name
                });
                Ok((name, Form::Iri))
            }
        };
        // Words in place of a number or a date, such as "Sold out", say that there is none.
        if let (Err(_), Place::Field(field)) = (&typed, self.place)
            && value.text.contains(char::is_numeric)
        {
            self.unreadable.push(field);
        }
        let refuse = |cause| self.refuse(format!("{} {cause}", hint::quote(&value.text)));
        let (text, form) = typed.map_err(refuse).ok()?;
        Some(Text { text, form, ..value })
    }

    /// Reads a value by what the page has shown of the values at `place`, and notes what this one shows.
    pub(super) fn read_in_context(
        &mut self,
        reader: &Reader,
        value: &mut Text,
        place: Place,
    ) -> Result<String, String> {
        let (page, survey, mut notes) = (self.context, self.context.survey.as_ref(), Notes::default());
        let context = value::Context {
            language: match &value.language {
                Language::OfPage => page.language.as_ref(),
                Language::Own(own) => own.as_ref(),
            },
            country: page.country.as_deref(),
            fetched: Some(page.page.fetched),
            field: survey.and_then(|survey| survey.clues.get(&place)),
            page: survey.map(|survey| &survey.all_clues),
        };
        let read = read_by_form(reader, value, &context, &mut notes);
        self.findings.context_uses +=
            usize::from(notes.is_ambiguous || notes.reason.is_some() || notes.measure.is_some());
        if survey.is_none() {
            self.memory.survey.note(place, &value.text, &notes, read.is_ok());
        }
        if let Some(reason) = notes.reason.filter(|_| read.is_ok()) {
            self.note_reading(&value.text, &reason);
            if let Some(trace) = &mut value.trace {
                Arc::make_mut(trace).reading = Some(reason);
            }
        }
        value.measure =
            notes.measure.map(Box::new).or(value.measure.take()).filter(|_| reader.datatype().is_numeric());
        read
    }

    /// Refuses the numbers of a field that has them in different units or currencies.
    pub(super) fn refuse_mixed_measures(&mut self, field: FieldId) {
        let Some(cause) = self.context.survey.as_ref().and_then(|survey| survey.mixture(field)) else {
            return;
        };
        let mut values = std::mem::take(&mut self.fields[field]);
        for value in values.extract_if(.., |value| value.measure.is_some()) {
            self.unreadable.push(field);
            self.refuse(format!("{} {} is refused: {cause}", value.text, value.measure.unwrap_or_default()));
        }
        self.fields[field] = values;
    }

    /// Resolves the value if it is a link. A `javascript:` link gives no value.
    fn resolved(&mut self, value: Text) -> Option<Text> {
        if value.form != Form::Href {
            return Some(value);
        }
        match self.context.page.join(&self.context.base, &value.text).as_ref().and_then(iri::from_url) {
            Some(link) if link.starts_with("javascript:") => None,
            Some(link) => Some(Text { text: link, form: Form::Iri, ..value }),
            None => {
                self.refuse(format!("{} is not a valid address", hint::quote(&value.text)));
                None
            }
        }
    }

    /// Converts text to an IRI, for a property whose value is a resource.
    fn link(&self, value: &Text) -> Result<String, String> {
        let (mapping, text) = (self.context.mapping, &value.text);
        let is_prefixed =
            text.split_once(':').is_some_and(|(prefix, _)| mapping.prefixes.get(prefix).is_some());
        let link = if value.form == Form::Constant || (value.form == Form::Written && is_prefixed) {
            iri::of_constant(text, &mapping.base, &mapping.prefixes).ok().filter(|iri| iri::is_valid(iri))
        } else if value.form == Form::Encoded || looks_like_url(text) {
            iri::resolve(&self.context.base, text)
        } else {
            return Err("is text, not a link; mint an IRI from it with `iri: 'thing/{}'`".to_owned());
        };
        link.ok_or_else(|| "is not a valid address".to_owned())
    }
}

/// Parses a text of which nothing else is known.
pub fn read_as(reader: &Reader, value: &Text) -> Result<String, String> {
    read_by_form(reader, value, &value::Context::default(), &mut Notes::default())
}

/// Parses a text as machine format or as people write it, according to its `Form`.
fn read_by_form(
    reader: &Reader,
    value: &Text,
    context: &value::Context,
    notes: &mut Notes,
) -> Result<String, String> {
    let is_numeric = reader.datatype().is_numeric();
    match value.form {
        Form::Typed(_) if reader.reads_currency() || reader.reads_unit() => {
            value.measure.as_ref().map_or_else(
                || reader.read_exact(&value.text),
                |it| reader.read_in(&it.to_string(), context, notes),
            )
        }
        Form::Typed(datatype) if datatype != Datatype::String => match &value.measure {
            Some(measure) => reader.convert(&value.text, measure, context, notes),
            None => reader.read_exact(&value.text),
        },
        Form::Exact if is_numeric => reader.read_exact(&value.text),
        Form::Exact | Form::Written | Form::Constant => reader.read_written(&value.text, context, notes),
        _ if is_numeric => reader.read_in(&value.digits.number(&value.text)?, context, notes),
        _ => reader.read_in(&value.text, context, notes),
    }
}

/// Any text resolves as a relative URL, so without this test a name such as "Ping Anser" would be a link.
fn looks_like_url(text: &str) -> bool {
    let is_absolute = Url::parse(text).is_ok_and(|url| {
        url.has_host() || matches!(url.scheme(), "mailto" | "tel" | "urn" | "data" | "geo" | "doi")
    });
    let is_path = text.starts_with(['/', '.', '#', '?']);
    let extension =
        text.split(['?', '#']).next().and_then(|path| path.rsplit_once('.')).map(|(_, extension)| extension);
    let is_file = extension.is_some_and(|extension| is_file_extension(&extension.to_ascii_lowercase()));
    let is_relative =
        is_file || (text.contains('/') && text.starts_with(|first: char| first.is_ascii_lowercase()));
    is_absolute || is_path || (is_relative && !text.contains(' ') && !only_looks_like_path(text))
}
