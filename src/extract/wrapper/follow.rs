//! The links that `source.follow` finds in a document.

use super::reading::{Place, Reading};
use super::{Form, Record, Text, take};
use crate::extract::mapping::{Follow, Template, row};
use crate::extract::source::Link;

impl Reading<'_, '_> {
    pub(super) fn follow_links(&mut self, records: &[Record]) {
        self.is_at_root = true;
        let (context, document) = (self.context, self.document.clone());
        let follows = context.mapping.source.follows.iter().enumerate();
        for (index, follow) in follows.filter(|(_, follow)| {
            follow.pages.as_ref().is_none_or(|pages| {
                pages.is_match(row::split(&context.page.address).0)
                    || pages.is_match(context.page.base.as_str())
            }) && !records.iter().any(|record| Some(record.entity) == follow.unless)
        }) {
            self.place = Place::Follow(index);
            let (values, first) = (self.texts(&follow.value, &document), self.findings.links.len());
            // An API says `"next": false` as often as `null`.
            for value in values.iter().filter(|value| value.form != Form::Exact || value.text != "false") {
                self.follow(follow, value);
            }
            self.findings.follows.extend((self.findings.links.len() > first).then_some(index));
            self.note_links(first);
            self.note_read(&follow.value, &document, !values.is_empty());
        }
    }

    fn follow(&mut self, follow: &Follow, value: &Text) {
        let fills_body = follow
            .body
            .as_ref()
            .is_some_and(|body| body.parts.contains(&crate::extract::mapping::Part::Value));
        let addresses = match &follow.address {
            Some(template) => self.expand(template, Some(value), address),
            None if fills_body => vec![String::new()],
            None => vec![value.text.clone()],
        };
        let bodies = follow.body.as_ref().map_or(vec![None], |template| {
            self.expand(template, Some(value), |template, parts| {
                crate::extract::source::fill_body(template, |part| parts(part).map(|part| part.text))
                    .map(Some)
            })
        });
        for (address, body) in itertools::iproduct!(addresses, bodies) {
            let link =
                self.context.page.join(&self.context.base, &address).and_then(|url| Link::new(url, body));
            self.findings
                .links
                .extend(link.map(|link| link.with_row(row::split(&self.context.page.address).1)));
        }
    }
}

/// An address relative to the page. A link at its start stays that link.
fn address(template: &Template, parts: &take::Parts<'_>) -> Option<String> {
    template.fill(|address, part| {
        let part = parts(part)?;
        if address.is_empty() && matches!(part.form, Form::Iri | Form::Href) {
            address.push_str(&part.text);
        } else {
            take::push_part(address, &part);
        }
        Some(())
    })
}
