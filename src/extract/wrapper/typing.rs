//! The type stage: a text becomes the canonical form of its type, or is refused.

use super::notation::Notation;
use super::reading::Reading;
use super::{Form, Text, take};
use crate::base::value::{Datatype, Reader};
use crate::base::{hint, iri};
use crate::extract::mapping::Typing;

impl Reading<'_, '_> {
    pub(super) fn apply_typing(&mut self, typing: &Typing, texts: Vec<Text>) -> Vec<Text> {
        match typing {
            Typing::Raw => texts,
            Typing::Iri(template) => {
                let is_whole = template.parts.len() == 1;
                let texts: Vec<Text> = texts
                    .into_iter()
                    .filter_map(|text| if is_whole { self.resolved(text) } else { Some(text) })
                    .collect();
                texts.iter().flat_map(|text| self.iris(template, Some(text), false)).collect()
            }
            _ => texts.into_iter().filter_map(|text| self.typed(typing, text)).collect(),
        }
    }

    fn typed(&mut self, typing: &Typing, value: Text) -> Option<Text> {
        let mut value = self.resolved(value)?;
        let mapping = self.context.mapping;
        let typed = match (typing, &value.form) {
            (Typing::Link | Typing::Name, Form::Iri)
            | (Typing::Natural | Typing::Raw | Typing::Iri(_), _) => return Some(value),
            (Typing::Text, Form::Iri) => return Some(Text { form: Form::Typed(Datatype::String), ..value }),
            (Typing::Text, _) => return Some(value),
            (Typing::Language(tag), _) => return Some(Text { form: Form::Language(tag.clone()), ..value }),
            (Typing::Other(datatype), _) => {
                return Some(Text { form: Form::Other(datatype.clone()), ..value });
            }
            (Typing::Read(reader), _) => {
                let datatype = reader.datatype();
                if datatype.is_numeric() {
                    value.notation = value.notation.with(Notation::of_number(&value.text));
                }
                read(reader, &value)
                    .map(|text| (text, Form::Typed(datatype)))
                    .map_err(|cause| format!("is no {}: {cause}", datatype.name()))
            }
            (Typing::Link, _) => self.link(&value).map(|link| (link, Form::Iri)),
            (Typing::Name, _) => {
                let link = url::Url::parse(&value.text)
                    .ok()
                    .filter(url::Url::has_host)
                    .as_ref()
                    .and_then(iri::from_url);
                let name = link.unwrap_or_else(|| {
                    let mut name = mapping.base.clone();
                    take::push_part(&mut name, &value);
                    name
                });
                Ok((name, Form::Iri))
            }
        };
        match typed {
            Ok((text, form)) => Some(Text { text, form, ..value }),
            Err(cause) => {
                self.refuse(format!("{} {cause}", hint::quote(&value.text)));
                None
            }
        }
    }

    /// Resolves the value if it is a link. One that only runs a script is no value.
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

    /// Text where a resource is wanted.
    fn link(&self, value: &Text) -> Result<String, String> {
        let (mapping, text) = (self.context.mapping, &value.text);
        let is_prefixed =
            text.split_once(':').is_some_and(|(prefix, _)| mapping.prefixes.get(prefix).is_some());
        let link = if value.form == Form::Constant || (value.form == Form::Written && is_prefixed) {
            iri::of_constant(text, &mapping.base, &mapping.prefixes).ok().filter(|iri| iri::is_valid(iri))
        } else if value.form == Form::Encoded || spells_address(text) {
            iri::resolve(&self.context.base, text)
        } else {
            return Err("is text, not a link; mint an IRI from it with `iri: 'thing/{}'`".to_owned());
        };
        link.ok_or_else(|| "is not a valid address".to_owned())
    }
}

/// Reads a text in the way that it was written.
pub fn read(reader: &Reader, value: &Text) -> Result<String, String> {
    match value.form {
        Form::Exact if reader.datatype().is_numeric() => reader.read_exact(&value.text),
        Form::Exact | Form::Written | Form::Constant => {
            reader.read_exact(&value.text).or_else(|_| reader.read(&value.text))
        }
        Form::Typed(datatype) if datatype != Datatype::String => reader.read_exact(&value.text),
        _ if reader.datatype().is_numeric() => reader.read(&value.digits.number(&value.text)?),
        _ => reader.read(&value.text),
    }
}

/// A browser would resolve any word as a link, which would make a wrong fact of "Ping Anser".
fn spells_address(text: &str) -> bool {
    let is_absolute = url::Url::parse(text).is_ok_and(|url| {
        url.has_host() || matches!(url.scheme(), "mailto" | "tel" | "urn" | "data" | "geo" | "doi")
    });
    let is_path = text.starts_with(['/', '.', '#', '?']);
    let extension =
        text.split(['?', '#']).next().and_then(|path| path.rsplit_once('.')).map(|(_, extension)| extension);
    let is_file = extension
        .is_some_and(|extension| crate::extract::source::is_file_extension(&extension.to_ascii_lowercase()));
    let is_relative =
        is_file || (text.contains('/') && text.starts_with(|first: char| first.is_ascii_lowercase()));
    is_absolute
        || is_path
        || (is_relative && !text.contains(' ') && !crate::extract::source::is_false_path(text))
}
