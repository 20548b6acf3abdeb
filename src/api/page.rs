//! Extraction and reasoning for programs that fetch their own pages: bytes in, records and triples out.

use std::str::FromStr;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use oxigraph::model::{Term, Triple};

use crate::base::error::{Claim, Error, Result, Violation};
use crate::base::sync::on_deep_stack;
use crate::extract::mapping::Mapping;
use crate::extract::reading::{self, Sink};
use crate::extract::source::PageCopy;
use crate::extract::translate::ExtractedFact;
use crate::extract::wrapper::{self, Text};
use crate::pipeline::Report;

/// What a mapping reads from one page.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extracted {
    /// The records of the outermost entities.
    pub records: Vec<Record>,
    /// The facts, each once. They are those that `run` would store for this page.
    pub triples: Vec<Triple>,
    /// The values that were refused, and notes on the entities and fields that matched nothing.
    pub report: Report,
}

/// One match of an entity, with its values as RDF terms.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// The entity's name in the mapping.
    pub entity: String,
    /// The values of each property and field, by its name in the mapping.
    pub fields: IndexMap<String, Vec<Term>>,
    /// The records of its nested entities.
    pub nested: Vec<Record>,
}

impl Record {
    /// The first value of a field: an IRI, or a literal's text in the canonical form of its type.
    pub fn text(&self, field: &str) -> Option<&str> {
        match self.fields.get(field)?.first()? {
            Term::Literal(literal) => Some(literal.value()),
            Term::NamedNode(node) => Some(node.as_str()),
            Term::BlankNode(_) => None,
        }
    }

    /// The first value of a field as a Rust value, such as an `i64`, an `f64`, a `bool` or a date.
    pub fn parse<T: FromStr>(&self, field: &str) -> Result<Option<T>, T::Err> {
        self.text(field).map(str::parse).transpose()
    }

    fn new(mapping: &Mapping, record: &wrapper::Record) -> Self {
        let terms = |values: &[Text]| values.iter().map(Text::term).collect();
        Self {
            entity: mapping.entities[record.entity].name.clone(),
            fields: record.written(mapping).map(|(name, values)| (name.to_owned(), terms(values))).collect(),
            nested: record.children.iter().map(|child| Self::new(mapping, child)).collect(),
        }
    }
}

/// Applies a mapping to the bytes of one page. It makes no request and writes nothing.
///
/// Links and minted IRIs depend on `address`, which must be absolute. Pass the response's `Content-Type`
/// if you have it. Without one, the format and the encoding come from the address and the bytes.
pub fn read(mapping: &Mapping, address: &str, content_type: Option<&str>, body: &[u8]) -> Result<Extracted> {
    let page = PageCopy::new(address, content_type, body.to_vec())?.open(mapping)?;
    let page = page.ok_or_else(|| Error::page(address, "the mapping reads nothing in this page's format"))?;
    let mut collector = Collector { mapping, records: Vec::new(), triples: IndexSet::new() };
    let summary = on_deep_stack(|| reading::read(mapping, &page, false, &mut collector))?;
    let report =
        Report::of_page(mapping, &page.address, summary.map_err(|cause| Error::page(address, cause))?);
    Ok(Extracted { records: collector.records, triples: collector.triples.into_iter().collect(), report })
}

struct Collector<'a> {
    mapping: &'a Mapping,
    records: Vec<Record>,
    triples: IndexSet<Triple>,
}

impl Sink for Collector<'_> {
    fn fact(&mut self, fact: ExtractedFact<'_>) {
        self.triples.insert(fact.triple);
    }

    fn document(&mut self, records: &[wrapper::Record]) -> Result<()> {
        self.records.extend(records.iter().map(|record| Record::new(self.mapping, record)));
        Ok(())
    }
}

/// The new facts that follow from these, by the mapping's ontology and rules. It reasons in memory.
///
/// Facts that contradict each other or the ontology give [`Error::Contradiction`].
pub fn infer(mapping: &Mapping, facts: &[Triple]) -> Result<Vec<Triple>> {
    on_deep_stack(|| {
        let mut reasoner = mapping.ontology.reasoner(&mapping.ontology.rules()?)?;
        reasoner.take_changes();
        let given: IndexSet<_> = facts.iter().map(|triple| reasoner.intern(triple.as_ref())).collect();
        reasoner.assert(&given.iter().copied().collect_vec())?;
        let mut violations = Vec::new();
        for contradiction in reasoner.contradictions()? {
            let mut claims = Vec::new();
            for fact in contradiction.facts {
                let supports = reasoner.supports(&[fact])?;
                let show = |fact| mapping.prefixes.show_triple(reasoner.triple(fact).as_ref());
                claims.push(Claim::new(
                    show(fact),
                    (!supports.contains(&fact)).then(|| supports.into_iter().map(show)),
                ));
            }
            violations.push(Violation { cause: contradiction.cause, claims });
        }
        if !violations.is_empty() {
            return Err(Error::Contradiction { context: "the facts are inconsistent", violations });
        }
        let added = reasoner.take_changes().added.into_iter().filter(|fact| !given.contains(fact));
        Ok(added.map(|fact| reasoner.triple(fact)).collect())
    })
}
