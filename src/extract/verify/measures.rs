//! Keeps one unit or currency in each field across all pages, since its facts are bare numbers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Code, Finding, Profile};
use crate::base::value::Measure;
use crate::extract::mapping::{FieldId, Mapping};
use crate::extract::wrapper::Place;

/// Pages by their fields' measures. Those that are published already stand apart from the others.
#[derive(Default)]
pub struct Measures<P>(BTreeMap<(bool, Vec<(FieldId, Measure)>), P>);

impl<P: Default> Measures<P> {
    /// What the caller keeps about all pages with the same measures as this one.
    pub fn of(&mut self, mapping: &Mapping, profile: &Profile, is_new: bool) -> &mut P {
        let own = (0..mapping.fields.len())
            .filter_map(|field| Some((field, profile.measure(mapping, field)?.clone())));
        self.0.entry((is_new, own.collect())).or_default()
    }

    /// The new pages whose measures disagree with those of the published pages, or else with those of most pages.
    pub fn disagreeing(self, size: impl Fn(&P) -> usize) -> Vec<(P, Finding)> {
        let (mut admitted, mut found) = (Vec::<(FieldId, Measure)>::new(), Vec::new());
        for ((is_new, own), pages) in
            self.0.into_iter().sorted_by_key(|((is_new, _), pages)| (*is_new, Reverse(size(pages))))
        {
            let mut pairs = own.iter().cartesian_product(&admitted);
            match pairs.find(|(own, other)| is_new && own.0 == other.0 && !own.1.agrees_with(&other.1)) {
                Some(((field, own), (_, other))) => {
                    let message =
                        format!("is in {own} here, and in {other} on other pages; {}", own.advice(other));
                    found.push((
                        pages,
                        Finding { code: Code::UnitsMixed, place: Some(Place::Field(*field)), message },
                    ));
                }
                None => admitted = admitted.into_iter().chain(own).unique().collect(),
            }
        }
        found
    }
}
