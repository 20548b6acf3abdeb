//! Finds the record elements on the example pages, and turns them into training samples for each term.

use itertools::Itertools;

use super::examples::Examples;
use super::induce::Term;
use super::ranking::Labelling;
use super::reason::Reason;
use super::records::{self, Evidence};
use super::spec::{Keys, Sample, spread};
use super::validate::{VALIDATED, Warning};
use super::{exclude, field, outcome};
use crate::base::error::{Error, Result};
use crate::base::html::{self, Node, Selector, is_aside, lineage};
use crate::extract::wrapper::indexed::{IndexedPage, key};

pub struct Listing<'e, 's, 'a> {
    examples: &'e Examples,
    indexes: &'s [IndexedPage<'a>],
    /// The selector of a list's records.
    pub each: Option<String>,
    /// The records of each page, each with the index of the example that it matches, if any.
    records: Vec<Vec<(Node<'a>, Option<usize>)>>,
    rejected: Vec<Node<'a>>,
}

impl<'e, 's, 'a> Listing<'e, 's, 'a> {
    pub fn learn(examples: &'e Examples, terms: &[Term], indexes: &'s [IndexedPage<'a>]) -> Result<Self> {
        let records = indexes.iter().map(|indexed| vec![(indexed.evaluator.root, Some(0))]).collect();
        let mut listing = Self { examples, indexes, each: None, records, rejected: Vec::new() };
        if !examples.is_list {
            return Ok(listing);
        }
        let mut evidence = Vec::new();
        for (page, indexed) in examples.pages.iter().zip(indexes) {
            for record in &page.records {
                let values =
                    terms.iter().filter_map(|term| Some((&term.spec, term.values(indexed, record)?)));
                let values = values.collect_vec();
                let values = values.iter().flat_map(|(spec, all)| all.iter().map(|value| (*spec, &**value)));
                evidence.push(Evidence::new(indexed, values));
            }
        }
        listing.locate(&evidence)?;
        listing.rejected = terms.first().map(|term| listing.rejected_by(term)).unwrap_or_default();
        if !listing.rejected.is_empty() {
            listing.locate(&evidence)?;
        }
        Ok(listing)
    }

    fn locate(&mut self, evidence: &[Evidence<'_, 'a>]) -> Result<()> {
        let each = records::learn(evidence, &self.rejected).and_then(|css| Selector::parse(&css).ok());
        let cause =
            "no selector matches one element per example record; copy each value as the page shows it";
        let each = each.ok_or_else(|| Error::NotLearned(cause.to_owned()))?;
        let located = self.indexes.iter().map(|indexed| {
            let nodes = each.select(indexed.evaluator.root);
            let own = evidence.iter().filter(|evidence| std::ptr::eq(evidence.indexed, indexed));
            let own = own.map(|evidence| evidence.among(&nodes).map(|(node, _)| node)).collect_vec();
            nodes.iter().map(|&node| (node, own.iter().position(|&own| own == Some(node)))).collect()
        });
        (self.records, self.each) = (located.collect(), Some(each.source().to_owned()));
        Ok(())
    }

    /// The records in which every value of the term is rejected. Other rejections apply to one value only.
    fn rejected_by(&self, term: &Term) -> Vec<Node<'a>> {
        let samples = self.samples(term);
        let open = samples.iter().filter(|sample| sample.wanted.is_none() && !sample.rejected.is_empty());
        let open = open.collect_vec();
        let unrejected = samples.iter().map(|sample| Sample { rejected: Keys::new(), ..sample.clone() });
        let rule_set = open
            .first()
            .and_then(|_| field::learn(&term.spec, &unrejected.collect_vec(), Labelling::Partial));
        let Some(rule_set) = rule_set else { return Vec::new() };
        let outcomes = outcome::read(&term.spec, &rule_set.rules, rule_set.is_any, &open);
        let rejected = open.iter().zip(outcomes).filter(|(sample, outcome)| {
            !outcome.texts.is_empty() && outcome.values().all(|value| sample.rejected.contains(&key(value)))
        });
        rejected.map(|(sample, _)| sample.record).collect()
    }

    /// Every record, with what the examples say of a term in it.
    pub fn samples(&self, term: &Term) -> Vec<Sample<'s, 'a>> {
        let mut samples = Vec::new();
        for (number, (indexed, records)) in self.indexes.iter().zip(&self.records).enumerate() {
            let page = self.examples.pages.get(number);
            let rejected = page.and_then(|page| term.values(indexed, &page.rejected)).unwrap_or_default();
            let rejected: Keys = rejected.iter().map(|value| key(value)).collect();
            for &(record, example) in records {
                let wanted = example.and_then(|example| term.values(indexed, page?.records.get(example)?));
                samples.push(Sample { indexed, record, wanted, rejected: rejected.clone() });
            }
        }
        samples
    }

    /// Warnings about elements that may not be records: the first of each kind, shown by its text.
    pub fn warnings(&self) -> Vec<Warning<'s, 'a>> {
        let all = self.indexes.iter().zip(&self.records).filter(|_| self.each.is_some());
        let all = all.flat_map(|(indexed, records)| {
            records.iter().map(move |&(node, example)| (indexed, node, example))
        });
        let (examples, others): (Vec<_>, Vec<_>) = all.partition(|(.., example)| example.is_some());
        let tests: [(&dyn Fn(Node<'a>) -> bool, _); 4] = [
            (&|node| self.rejected.contains(&node), Reason::RejectedRecord),
            (&|node| exclude::advert_features(node).next().is_some(), Reason::Advert),
            (&|node| lineage(node).any(html::is_hidden), Reason::Hidden),
            (&is_aside, Reason::Aside),
        ];
        let warnings = tests.into_iter().filter(|(test, _)| !examples.iter().any(|&(_, node, _)| test(node)));
        let warnings = warnings.filter_map(|(test, reason)| {
            let &(indexed, node, _) = spread(&others, VALIDATED).find(|&&(_, node, _)| test(node))?;
            Some(Warning { indexed, value: html::text(&[node], None), reason })
        });
        warnings.collect()
    }
}
