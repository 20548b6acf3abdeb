//! The links that `source.follow` finds in a document.

use super::reader::{DocumentReader, Place};
use super::{Form, Record, Text, values};
use crate::extract::mapping::{Follow, Part, Template, row};
use crate::extract::source::{Link, fill_body};

impl DocumentReader<'_, '_> {
    pub(super) fn follow_links(&mut self, records: &[Record]) {
        self.is_at_root = true;
        let (context, document) = (self.context, self.document.clone());
        for (index, follow) in context.mapping.source.follows.iter().enumerate() {
            let addresses = [row::split(&context.page.address).0, context.page.base.as_str()];
            if follow.pages.as_ref().is_some_and(|pages| !addresses.iter().any(|url| pages.is_match(url)))
                || records.iter().any(|record| Some(record.entity) == follow.unless)
            {
                continue;
            }
            self.place = Place::Follow(index);
            let (values, first) = (self.texts(&follow.value, &document), self.findings.links.len());
            self.findings.context_uses += values.len();
            // APIs often end a list with `"next": false` in place of `null`.
            for value in values.iter().filter(|value| value.form != Form::Exact || value.text != "false") {
                self.follow(follow, value);
            }
            let count = self.findings.links.len() - first;
            self.findings.follows.extend((count > 0).then_some((index, count)));
            self.note_links(first);
            self.note_read(&follow.value, &document, !values.is_empty());
        }
    }

    fn follow(&mut self, follow: &Follow, value: &Text) {
        let fills_body = follow.body.as_ref().is_some_and(|body| body.parts.contains(&Part::Value));
        let addresses = match &follow.address {
            Some(template) => self.expand(template, Some(value), address),
            None if fills_body => vec![String::new()],
            None => vec![value.text.clone()],
        };
        let bodies = follow.body.as_ref().map_or(vec![None], |template| {
            self.expand(template, Some(value), |template, parts| {
                fill_body(template, |part| parts(part).map(|part| part.text)).map(Some)
            })
        });
        let page = self.context.page;
        for (address, body) in itertools::iproduct!(addresses, bodies) {
            let link = page.join(&self.context.base, &address).and_then(|url| Link::new(url, body));
            self.findings.links.extend(link.map(|link| link.with_row(row::split(&page.address).1)));
        }
    }
}

/// Fills an address template. A link at the start is kept as it is. Other parts are percent-encoded.
fn address(template: &Template, parts: &values::Parts<'_>) -> Option<String> {
    template.fill(|address, part| {
        let part = parts(part)?;
        if address.is_empty() && matches!(part.form, Form::Iri | Form::Href) {
            address.push_str(&part.text);
        } else {
            values::push_part(address, &part);
        }
        Some(())
    })
}
