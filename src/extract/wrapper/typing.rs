//! Converts a text to the canonical form of its value's type, or refuses it.

use url::Url;

use super::notation::Notation;
use super::reader::DocumentReader;
use super::{Form, Place, Text, values};
use crate::base::value::{Datatype, Reader};
use crate::base::{hint, iri};
use crate::extract::mapping::Typing;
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
            (Typing::Text | Typing::Natural | Typing::Raw | Typing::Iri(_), _) => return Some(value),
            (Typing::Language(tag), _) => return Some(Text { form: Form::Language(tag.clone()), ..value }),
            (Typing::Other(iri), _) => return Some(Text { form: Form::Other(iri.clone()), ..value }),
            (Typing::Read(reader), _) => {
                let datatype = reader.datatype();
                if datatype.is_numeric() {
                    value.notation = value.notation.with(Notation::of_number(&value.text));
                }
                read_as(reader, &value)
                    .map(|text| (text, Form::Typed(datatype)))
                    .map_err(|cause| format!("is not a valid {}: {cause}", datatype.name()))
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

/// Parses a text as machine format or with the locale, according to its `Form`.
pub fn read_as(reader: &Reader, value: &Text) -> Result<String, String> {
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
