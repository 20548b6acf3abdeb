//! Filters: the parts of compound selectors that can be tested on a start tag alone.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use scraper::node::Element;

use crate::base::html::element::attribute_of;
use crate::base::html::lexer;
use crate::base::html::selector::ast::{Attribute, Case, Operator, Test};

/// A set of filters, one bit for each.
pub type FilterSet = u128;

/// An element as a start tag or as a node.
pub trait Subject {
    fn name(&self) -> Cow<'_, [u8]>;
    fn attribute(&self, name: &str) -> Option<Cow<'_, [u8]>>;
}

/// A start tag, with its name in lower case.
pub struct StartTag<'a> {
    pub name: &'a [u8],
    pub attributes: &'a [lexer::Attribute<'a>],
}

impl Subject for StartTag<'_> {
    #[inline]
    fn name(&self) -> Cow<'_, [u8]> {
        Cow::Borrowed(self.name)
    }

    #[inline]
    fn attribute(&self, name: &str) -> Option<Cow<'_, [u8]>> {
        let mut attributes = self.attributes.iter();
        let found = attributes.find(|it| it.name.eq_ignore_ascii_case(name.as_bytes()))?;
        Some(lexer::attribute_value(found.value))
    }
}

impl Subject for Element {
    fn name(&self) -> Cow<'_, [u8]> {
        lexer::name(self.name.local.as_bytes())
    }

    fn attribute(&self, name: &str) -> Option<Cow<'_, [u8]>> {
        attribute_of(self, name).map(|value| Cow::Borrowed(value.as_bytes()))
    }
}

/// Conditions that every match of a compound selector meets.
#[derive(Debug, PartialEq)]
pub struct Filter(Vec<Condition>);

#[derive(Debug, PartialEq)]
enum Condition {
    Name(Vec<u8>),
    Attribute(Attribute),
    AnyOf(Vec<Filter>),
}

impl Filter {
    /// Returns `None` if no test can be decided from a start tag.
    pub fn new(tests: &[Test]) -> Option<Self> {
        let conditions: Vec<_> = tests.iter().filter_map(Condition::new).collect();
        (!conditions.is_empty()).then_some(Self(conditions))
    }

    fn passes(&self, subject: &impl Subject) -> bool {
        self.0.iter().all(|condition| match condition {
            Condition::Name(name) => *subject.name() == **name,
            Condition::Attribute(test) => {
                subject.attribute(&test.name).is_some_and(|value| test.accepts(&value, true))
            }
            Condition::AnyOf(filters) => filters.iter().any(|filter| filter.passes(subject)),
        })
    }
}

impl Condition {
    fn new(test: &Test) -> Option<Self> {
        match test {
            // The parser replaces NUL with U+FFFD, so a tag's raw bytes could not be compared with this
            // name.
            Test::Attribute(test) if test.name.contains('\u{fffd}') => None,
            Test::Attribute(test) => Some(Self::Attribute(test.clone())),
            Test::Name(name) => Some(Self::Name(name.html.as_bytes().into())),
            Test::Is(list) => {
                let filters = list.iter().map(|one| Filter::new(&one.subject().tests));
                filters.collect::<Option<_>>().map(Self::AnyOf)
            }
            _ => None,
        }
    }

    fn name(&self) -> Option<&[u8]> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    fn class(&self) -> Option<&[u8]> {
        let Self::Attribute(test) = self else {
            return None;
        };
        let is_class = test.name == "class" && test.operator == Operator::HasWord && test.case == Case::Exact;
        is_class.then_some(test.value.as_bytes())
    }
}

/// All of a plan's filters, indexed so that most tags are tested against none.
#[derive(Debug, Default)]
pub struct Filters {
    all: Vec<Filter>,
    by_name: Index,
    by_class: Index,
    unindexed: FilterSet,
}

impl Filters {
    /// Returns the filter's bit, or `None` if all bits are in use.
    pub fn add(&mut self, filter: Filter) -> Option<FilterSet> {
        if let Some(known) = self.all.iter().position(|other| *other == filter) {
            return Some(1 << known);
        }
        let bit = FilterSet::checked_shl(1, self.all.len().try_into().ok()?)?;
        if let Some(name) = filter.0.iter().find_map(Condition::name) {
            self.by_name.add(name, bit);
        } else if let Some(class) = filter.0.iter().find_map(Condition::class) {
            self.by_class.add(class, bit);
        } else {
            self.unindexed |= bit;
        }
        self.all.push(filter);
        Some(bit)
    }

    #[inline]
    pub fn passed_by(&self, subject: &impl Subject) -> FilterSet {
        let mut candidates = self.unindexed | self.by_name.get(&subject.name());
        if !self.by_class.filters.is_empty()
            && let Some(classes) = subject.attribute("class")
        {
            for class in classes.split(u8::is_ascii_whitespace) {
                candidates |= self.by_class.get(class);
            }
        }
        let mut passed = 0;
        while candidates != 0 {
            let index = candidates.trailing_zeros();
            candidates &= candidates - 1;
            passed |= FilterSet::from(self.all[index as usize].passes(subject)) << index;
        }
        passed
    }
}

#[derive(Debug, Default)]
struct Index {
    filters: FxHashMap<Vec<u8>, FilterSet>,
    /// A Bloom filter with one hash function, which avoids most lookups.
    bloom: u64,
}

impl Index {
    fn add(&mut self, word: &[u8], bit: FilterSet) {
        *self.filters.entry(word.into()).or_default() |= bit;
        self.bloom |= bloom_bit(word);
    }

    #[inline(always)]
    fn get(&self, word: &[u8]) -> FilterSet {
        if self.bloom & bloom_bit(word) == 0 {
            return 0;
        }
        self.filters.get(word).copied().unwrap_or(0)
    }
}

#[inline]
fn bloom_bit(word: &[u8]) -> u64 {
    let last = word.last().map_or(0, |&byte| usize::from(byte));
    1 << ((word.len() * 11 + last) % 64)
}
