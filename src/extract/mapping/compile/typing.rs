//! Decides a value's type from its own keys, such as `type` and `lang`, and from its predicate's range.

use itertools::Itertools;
use jiff::tz::TimeZone;
use oxigraph::model::NamedNode;
use oxilangtag::LanguageTag;

use super::{Compiler, Scope};
use crate::base::value::{Datatype, Locale, Reader};
use crate::base::{hint, iri};
use crate::extract::mapping::Typing;
use crate::extract::mapping::yaml::Node;
use crate::rdf::ontology::Range;

/// What a value is for.
#[derive(PartialEq)]
pub enum Target {
    Object(NamedNode),
    Field,
    /// The records of `each`.
    Record,
    Follow,
}

/// The keys of a value that bear on its type.
#[derive(Clone, Copy, Default)]
pub struct Hints<'a> {
    datatype: Option<&'a Node>,
    format: Option<&'a Node>,
    locale: Option<&'a Node>,
    timezone: Option<&'a Node>,
    unit: Option<&'a Node>,
    lang: Option<&'a Node>,
    iri: Option<&'a Node>,
}

impl<'a> Hints<'a> {
    pub fn of(node: &'a Node) -> Self {
        let [datatype, format, locale, timezone, unit, lang, iri] =
            ["type", "format", "locale", "timezone", "unit", "lang", "iri"].map(|key| node.get(key));
        Self { datatype, format, locale, timezone, unit, lang, iri }
    }

    /// These hints, with the gaps filled from others.
    pub fn or(self, other: Self) -> Self {
        let typed = if self.names_type() { self } else { other };
        let (format, locale) = (self.format.or(other.format), self.locale.or(other.locale));
        Self {
            format,
            locale,
            timezone: self.timezone.or(other.timezone),
            unit: self.unit.or(other.unit),
            ..typed
        }
    }

    /// The hints that a field passes to values that use it. Its `iri` template is already applied by then.
    pub fn reading_only(self) -> Self {
        Self { iri: None, ..self }
    }

    pub fn names_type(self) -> bool {
        self.datatype.or(self.lang).or(self.iri).is_some()
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn typing(
        &mut self,
        node: &Node,
        hints: Hints<'a>,
        scope: Scope,
        target: &Target,
        is_link: bool,
    ) -> Typing {
        if *target == Target::Follow {
            return Typing::Raw;
        }
        let written = self.written_range(hints);
        let range = match target {
            Target::Object(predicate) => self.range(node, predicate, written, hints, is_link),
            _ => written,
        };
        // A unit says that the value is a number.
        let range = match range {
            None | Some(Range::Text) if hints.unit.is_some() => Some(Range::Datatype(Datatype::Decimal)),
            range => range,
        };
        if matches!(target, Target::Object(_)) && !matches!(range, Some(Range::Datatype(_))) {
            for (key, node, datatype) in
                [("format", hints.format, "date"), ("timezone", hints.timezone, "dateTime")]
            {
                if let Some(node) = node {
                    self.error(node, format!("`{key}` needs a date or time"))
                        .help(format!("add `type: {datatype}`, or give the predicate that range"));
                }
            }
        }
        let typing = match range {
            None if *target == Target::Record => Some(Typing::Raw),
            None => Some(Typing::Natural),
            Some(Range::Iri) => hints.iri.map_or(Some(Typing::Link), |template| {
                self.iri_template(template, scope, true).map(Typing::Iri)
            }),
            Some(Range::Text) => Some(Typing::Text),
            Some(Range::Tagged) => self.language(node, hints),
            Some(Range::Datatype(datatype)) => self.reader(node, datatype, hints, target).map(Typing::Read),
            Some(Range::Other(datatype)) => Some(Typing::Other(datatype.into())),
        };
        typing.unwrap_or_default()
    }

    fn written_range(&mut self, hints: Hints<'a>) -> Option<Range> {
        let named = hints.datatype.and_then(|node| self.named_type(node));
        match (hints.lang, hints.iri) {
            (Some(lang), iri) => {
                if hints.datatype.or(iri).is_some() {
                    self.error(lang, "`lang` cannot be combined with `type` or `iri`")
                        .help("text with a language has no other type");
                }
                Some(Range::Tagged)
            }
            (None, Some(iri)) => {
                if named.is_some_and(|named| named != Range::Iri) {
                    self.error(iri, "`iri` cannot be combined with a literal `type`");
                }
                Some(Range::Iri)
            }
            (None, None) => named,
        }
    }

    fn named_type(&mut self, node: &'a Node) -> Option<Range> {
        let text = self.text(node)?;
        let name = text.strip_prefix("xsd:").unwrap_or(text);
        let expanded = self.expand(text).ok();
        let known = Datatype::all().find(|datatype| {
            datatype.name().eq_ignore_ascii_case(name) || Some(datatype.iri()) == expanded.as_deref()
        });
        match (known, expanded) {
            (Some(datatype), _) => Some(Range::Datatype(datatype)),
            _ if text.eq_ignore_ascii_case("iri") => Some(Range::Iri),
            _ if matches!(text, "currency" | "unit") => Some(Range::Datatype(Datatype::String)),
            (None, Some(_)) if name == text => Some(Range::Other(self.term(node, text)?.into_string())),
            _ => {
                self.error(node, format!("unknown type `{text}`")).help(hint::choices(
                    name,
                    Datatype::all().map(Datatype::name).chain(["iri", "currency", "unit"]),
                ));
                None
            }
        }
    }

    fn range(
        &mut self,
        node: &Node,
        predicate: &NamedNode,
        written: Option<Range>,
        hints: Hints<'a>,
        is_link: bool,
    ) -> Option<Range> {
        let (ranges, is_binding) = self.vocabulary.ranges(predicate.as_str());
        let name = self.short(predicate.as_str());
        let choices = || ranges.iter().map(describe).join(" or ");
        if let Some(written) = written {
            if is_binding && !ranges.iter().any(|range| allows(range, &written)) {
                let message = match ranges[..] {
                    [Range::Iri] => format!("`{name}` is an object property, but is given a literal"),
                    _ => format!("`{name}` takes {}, but is given {}", choices(), describe(&written)),
                };
                self.error(hints.datatype.or(hints.lang).or(hints.iri).unwrap_or(node), message);
            }
            return Some(written);
        }
        if is_link && ranges.contains(&Range::Iri) {
            return Some(Range::Iri);
        }
        let text =
            ranges.iter().find(|range| matches!(range, Range::Text | Range::Datatype(Datatype::String)));
        if ranges.len() > 1 && text.is_none() {
            self.error(node, format!("`{name}` takes {}", choices())).help("say which with `type`");
        }
        text.or(ranges.first()).cloned()
    }

    fn language(&mut self, node: &Node, hints: Hints<'a>) -> Option<Typing> {
        let Some(lang) = hints.lang else {
            self.error(node, "this predicate takes text with a language")
                .help("add `lang`, such as `lang: en`");
            return None;
        };
        self.parsed(lang, |text| {
            let tag = LanguageTag::parse(text.replace('_', "-").to_ascii_lowercase());
            let tag = tag.map_err(|_| format!("`{text}` is not a language tag, such as `en` or `pt-BR`"))?;
            Ok(Typing::Language(tag.as_str().into()))
        })
    }

    fn reader(
        &mut self,
        node: &Node,
        datatype: Datatype,
        hints: Hints<'a>,
        target: &Target,
    ) -> Option<Reader> {
        let locale = hints.locale.and_then(|node| self.parsed(node, Locale::new)).or(self.locale.clone());
        let zone = hints.timezone.and_then(|node| self.parsed(node, timezone)).or(self.timezone.clone());
        let format = hints.format.and_then(|node| self.text(node));
        let reader =
            self.or_report(hints.format.unwrap_or(node), Reader::new(datatype, locale.as_ref(), format))?;
        let reader = match hints.datatype.and_then(Node::text) {
            Some("currency") => reader.for_currency(),
            Some("unit") => return Some(reader.for_unit()),
            _ => reader.in_timezone(zone),
        };
        let name = match (target, self.in_progress.last()) {
            (Target::Object(predicate), _) => iri::local_name(predicate.as_str()),
            (_, field) => field.map_or("", |&field| &self.fields[field].name),
        };
        let is_coordinate =
            ["lat", "latitude", "lon", "lng", "long", "longitude"].contains(&&*name.to_lowercase());
        match hints.unit {
            // A value that takes a number as text has no use for that number's unit.
            Some(unit) if datatype.is_numeric() || node.get("unit").is_some() => {
                self.parsed(unit, |unit| reader.in_unit(unit))
            }
            None if is_coordinate && datatype.has_fractions() => reader.in_unit("deg").ok(),
            _ => Some(reader),
        }
    }
}

pub fn timezone(name: &str) -> Result<TimeZone, String> {
    TimeZone::get(name)
        .map_err(|_| format!("`{name}` is not an IANA time zone, such as `America/Chicago` or `UTC`"))
}

/// Whether some value of the written type is in the range.
fn allows(range: &Range, written: &Range) -> bool {
    match (range, written) {
        (Range::Text, _) => *written != Range::Iri,
        (Range::Datatype(range), Range::Datatype(written)) => range.primitive() == written.primitive(),
        _ => range == written,
    }
}

fn describe(range: &Range) -> String {
    match range {
        Range::Iri => "an IRI".to_owned(),
        Range::Text => "a literal".to_owned(),
        Range::Tagged => "text with a language".to_owned(),
        Range::Datatype(datatype) => format!("xsd:{}", datatype.name()),
        Range::Other(datatype) => format!("<{datatype}>"),
    }
}
