//! The records of the example pages: which elements they are, less those that the examples reject.

use itertools::Itertools;

use super::examples::Examples;
use super::fit::Trust;
use super::goal::{Sample, spread};
use super::induce::Term;
use super::outcome::Reader;
use super::records::{self, Clues};
use super::review::{Doubt, REVIEWED};
use super::{exclude, field};
use crate::base::error::{Error, Result};
use crate::base::html::{self, Node, Selector, is_aside};
use crate::extract::wrapper::sheet::{Sheet, key};

pub struct Listing<'e, 's, 'a> {
    examples: &'e Examples,
    sheets: &'s [Sheet<'a>],
    /// The selector of a list's records.
    pub each: Option<String>,
    /// The records of each page, each with which of the page's examples it is.
    records: Vec<Vec<(Node<'a>, Option<usize>)>>,
    rejected: Vec<Node<'a>>,
}

impl<'e, 's, 'a> Listing<'e, 's, 'a> {
    pub fn learn(examples: &'e Examples, terms: &[Term], sheets: &'s [Sheet<'a>]) -> Result<Self> {
        let records = sheets.iter().map(|sheet| vec![(sheet.trial.root, Some(0))]).collect();
        let mut listing = Self { examples, sheets, each: None, records, rejected: Vec::new() };
        if !examples.is_list {
            return Ok(listing);
        }
        let mut clues = Vec::new();
        for (page, sheet) in examples.pages.iter().zip(sheets) {
            for record in &page.records {
                let values = terms.iter().flat_map(|term| {
                    term.values(sheet, record).into_iter().flatten().map(|value| (&term.goal, value))
                });
                let values = values.collect_vec();
                clues.push(Clues::new(sheet, values.iter().map(|(goal, value)| (*goal, &**value))));
            }
        }
        listing.locate(&clues)?;
        listing.rejected = terms.first().map(|term| listing.rejected_by(term)).unwrap_or_default();
        if !listing.rejected.is_empty() {
            listing.locate(&clues)?;
        }
        Ok(listing)
    }

    fn locate(&mut self, clues: &[Clues<'_, 'a>]) -> Result<()> {
        let each = records::learn(clues, &self.rejected).and_then(|css| Selector::parse(&css).ok());
        let cause = "no kind of element holds one example record each; copy each value as the page shows it";
        let each = each.ok_or_else(|| Error::Failed(cause.to_owned()))?;
        let located = self.sheets.iter().map(|sheet| {
            let nodes = each.select(sheet.trial.root);
            let own = clues.iter().filter(|clues| std::ptr::eq(clues.sheet, sheet));
            let own = own.map(|clues| clues.among(&nodes).map(|(node, _)| node)).collect_vec();
            nodes.iter().map(|&node| (node, own.iter().position(|&own| own == Some(node)))).collect()
        });
        (self.records, self.each) = (located.collect(), Some(each.source().to_owned()));
        Ok(())
    }

    /// The records in which all that the term would give is rejected. Any other rejection is of one value.
    fn rejected_by(&self, term: &Term) -> Vec<Node<'a>> {
        let samples = self.samples(term);
        let open = samples.iter().filter(|sample| sample.wanted.is_none() && !sample.rejected.is_empty());
        let open = open.collect_vec();
        let unaware = samples.iter().map(|sample| Sample { rejected: Vec::new(), ..sample.clone() });
        let answer = open.first().and_then(|_| field::learn(&term.goal, &unaware.collect_vec(), Trust::Some));
        let Some(answer) = answer else { return Vec::new() };
        let outcomes = Reader::new(&term.goal, &answer.rules, answer.is_any).read(&open);
        let rejected = open.iter().zip(outcomes).filter(|(sample, outcome)| {
            !outcome.texts.is_empty() && outcome.values().all(|value| sample.rejected.contains(&key(value)))
        });
        rejected.map(|(sample, _)| sample.record).collect()
    }

    /// Every record, with what the examples say of a term in it.
    pub fn samples(&self, term: &Term) -> Vec<Sample<'s, 'a>> {
        let mut samples = Vec::new();
        for (number, (sheet, records)) in self.sheets.iter().zip(&self.records).enumerate() {
            let page = self.examples.pages.get(number);
            let rejected = page.and_then(|page| term.values(sheet, &page.rejected)).unwrap_or_default();
            samples.extend(records.iter().map(|&(record, example)| {
                Sample {
                    sheet,
                    record,
                    wanted: page
                        .zip(example)
                        .and_then(|(page, example)| term.values(sheet, page.records.get(example)?)),
                    rejected: rejected.iter().map(|value| key(value)).collect(),
                }
            }));
        }
        samples
    }

    /// The first record of each kind that may be none, by its text.
    pub fn doubts(&self) -> Vec<Doubt<'s, 'a>> {
        let all = self.sheets.iter().zip(&self.records).filter(|_| self.each.is_some());
        let all = all
            .flat_map(|(sheet, records)| records.iter().map(move |&(node, example)| (sheet, node, example)));
        let (examples, others): (Vec<_>, Vec<_>) = all.partition(|(.., example)| example.is_some());
        let is_hidden = |node: Node| std::iter::once(node).chain(node.ancestors()).any(html::is_hidden);
        let tests: [(&dyn Fn(Node<'a>) -> bool, _); 4] = [
            (&|node| self.rejected.contains(&node), "is rejected, but no selector tells it from the others"),
            (
                &|node| exclude::advert_marks(node).next().is_some(),
                "is marked as an advert, and no example is",
            ),
            (&is_hidden, "is hidden, and no example is"),
            (&is_aside, "stands beside the main content, and no example does"),
        ];
        let doubts = tests.into_iter().filter(|(test, _)| !examples.iter().any(|&(_, node, _)| test(node)));
        let doubts = doubts.filter_map(|(test, reason)| {
            let &(sheet, node, _) = spread(&others, REVIEWED).find(|&&(_, node, _)| test(node))?;
            Some(Doubt { sheet, value: html::text(&[node], None), reason })
        });
        doubts.collect()
    }
}
