//! The translator: turns the wrapper's records into RDF triples. It knows nothing about HTML.
//!
//! Each record gets an IRI (`identity`), and each atom of its entity gives triples for every combination of
//! its arguments' values. An atom with three or more arguments becomes an n-ary relation node with
//! `rdf:_1`, `rdf:_2` and so on. `embedded` translates the page's own structured data.

mod embedded;
mod identity;
mod kept;

use itertools::Itertools;
use jiff::Timestamp;
use oxigraph::model::vocab::rdf;
use oxigraph::model::{NamedNode, Term, Triple};
use smallvec::SmallVec;

use self::identity::Minter;
pub use self::kept::KeptRecord;
use crate::base::limits::COMBINATIONS;
use crate::base::vocab::RDF;
use crate::extract::mapping::{Argument, Atom, Mapping, Statement};
use crate::extract::source::Page;
use crate::extract::wrapper::{Document, Findings, Record, Trace};

/// A fact with its provenance.
pub struct ExtractedFact<'a> {
    pub triple: Triple,
    /// If it stays when its page changes or is removed, the position of its [`KeptRecord`] on the page.
    pub kept: Option<usize>,
    /// The line of the mapping; none for embedded data.
    pub line: Option<usize>,
    pub trace: Option<&'a Trace>,
}

/// Translates the documents of one page.
pub struct Translator<'a> {
    mapping: &'a Mapping,
    page: &'a str,
    minter: Minter<'a>,
    /// The node of each entity's current record.
    nodes: Vec<Option<NamedNode>>,
    /// How many records have given facts.
    pub records: usize,
    /// The kept records that the caller has not taken yet, and how many the page has had.
    pub kept: Vec<KeptRecord>,
    kept_count: usize,
    /// The position of the kept record that is being translated.
    current: Option<usize>,
    fetched: Timestamp,
}

type Accept<'f> = &'f mut dyn FnMut(ExtractedFact<'_>);

impl<'a> Translator<'a> {
    pub fn new(mapping: &'a Mapping, page: &'a Page) -> Self {
        Self {
            mapping,
            page: &page.address,
            minter: Minter::new(mapping, &page.address),
            nodes: vec![None; mapping.entities.len()],
            records: 0,
            kept: Vec::new(),
            kept_count: 0,
            current: None,
            fetched: page.fetched,
        }
    }

    pub fn translate(&mut self, document: &Document<'_>, findings: &mut Findings, accept: Accept<'_>) {
        self.nodes.fill(None);
        let numbered = self.minter.numbered;
        // Page-wide records may refer to each other, so all are named before any is translated.
        for record in
            document.records.iter().filter(|record| self.mapping.entities[record.entity].is_page_wide())
        {
            self.nodes[record.entity] = Some(self.minter.node(record, None, document.is_row));
        }
        for record in document.records {
            self.record(record, document.is_row, findings, accept);
        }
        self.embedded(document, findings, accept);
        findings.context_uses += self.minter.numbered - numbered + self.kept.len();
    }

    fn record(&mut self, record: &Record, is_row: bool, findings: &mut Findings, accept: Accept<'_>) {
        let entity = &self.mapping.entities[record.entity];
        if !entity.is_page_wide() {
            let parent = entity.parent.and_then(|parent| self.nodes[parent].as_ref());
            self.nodes[record.entity] = Some(self.minter.node(record, parent, is_row));
        }
        let outer = self.current;
        if entity.incremental.is_some() || (entity.keep && outer.is_none()) {
            match self.kept_record(record) {
                Ok(kept) => self.kept.push(kept),
                Err(cause) => {
                    findings.skipped += 1;
                    return findings.report(self.page, Some((entity.label.clone(), entity.line)), cause);
                }
            }
            self.kept_count += 1;
            if record.is_tombstone(self.mapping) {
                return self.records += 1;
            }
            self.current = Some(self.kept_count - 1);
        } else if !entity.keep && !self.is_in_incremental(record.entity) {
            self.current = None;
        }
        let mut states_something = false;
        // The fallback trace for values that have no position on the page.
        let trace = record.values.iter().flatten().find_map(|value| value.trace.as_deref());
        for atom in &entity.atoms {
            let stated = self.atom(atom, record, trace, accept).unwrap_or_else(|cause| {
                findings.report(self.page, Some((entity.label.clone(), atom.line)), cause);
                0
            });
            states_something |= stated > 0;
        }
        self.records += usize::from(states_something && entity.counts_as_record());
        for child in &record.children {
            self.record(child, is_row, findings, accept);
        }
        self.current = outer;
    }

    /// States the atom once for each combination of its arguments' values, and counts them.
    fn atom(
        &self,
        atom: &Atom,
        record: &Record,
        record_trace: Option<&Trace>,
        accept: Accept<'_>,
    ) -> Result<usize, String> {
        let mut state = |subject: NamedNode, predicate: NamedNode, object: Term, trace| {
            let triple = Triple::new(subject, predicate, object);
            accept(ExtractedFact { triple, kept: self.current, line: Some(atom.line), trace });
        };
        let choices: SmallVec<[_; 2]> =
            atom.arguments.iter().map(|&argument| self.values(argument, record)).collect();
        let count = choices.iter().fold(1usize, |count, values| count.saturating_mul(values.len()));
        if count > COMBINATIONS {
            return Err(format!(
                "the fields' values give more than the limit of {COMBINATIONS} combinations"
            ));
        }
        let resource = |term: &Term| match term {
            Term::NamedNode(node) => Ok(node.clone()),
            _ => {
                Err("the first argument of an atom must name a resource; give its field `iri`, and no `type`")
            }
        };
        match (atom.statement, &choices[..]) {
            (Statement::Class, [subjects]) => {
                for (subject, trace) in subjects {
                    let class = atom.predicate.clone().into();
                    state(resource(subject)?, rdf::TYPE.into(), class, trace.or(record_trace));
                }
            }
            (Statement::Property, [subjects, objects]) => {
                for ((subject, _), (object, trace)) in subjects.iter().cartesian_product(objects) {
                    state(resource(subject)?, atom.predicate.clone(), object.clone(), trace.or(record_trace));
                }
            }
            _ => {
                for arguments in choices.iter().multi_cartesian_product() {
                    let node = self.minter.relation(&atom.predicate, arguments.iter().map(|(term, _)| term));
                    let (first, trace) = arguments[0];
                    if atom.statement == (Statement::Relation { is_class: true }) {
                        state(node.clone(), rdf::TYPE.into(), atom.predicate.clone().into(), *trace);
                    } else {
                        state(resource(first)?, atom.predicate.clone(), node.clone().into(), *trace);
                    }
                    for (position, (term, trace)) in (1..).zip(arguments) {
                        let member = NamedNode::new_unchecked(format!("{RDF}_{position}"));
                        state(node.clone(), member, term.clone(), *trace);
                    }
                }
            }
        }
        Ok(count)
    }

    fn values<'r>(&self, argument: Argument, record: &'r Record) -> SmallVec<[(Term, Option<&'r Trace>); 1]> {
        match argument {
            Argument::Node(entity) => {
                self.nodes[entity].iter().map(|node| (node.clone().into(), None)).collect()
            }
            Argument::Field(field) => record.values[self.mapping.fields[field].slot]
                .iter()
                .map(|text| (text.term(), text.trace.as_deref()))
                .collect(),
        }
    }

    fn embedded(&mut self, document: &Document<'_>, findings: &mut Findings, accept: Accept<'_>) {
        let (Some((data, base)), Some(wanted)) = (document.embedded, &self.mapping.embedded) else { return };
        let is_http = self.mapping.prefixes.get("schema") == Some("http://schema.org/");
        let options = embedded::Options {
            page: self.page,
            base,
            language: document.language,
            mint_base: &self.mapping.base,
            schema_namespace: if is_http { "http://schema.org/" } else { "https://schema.org/" },
            axioms: wanted.axioms,
            types: &wanted.types,
        };
        let (triples, problems, axioms) = embedded::triples(data, &options);
        findings.axioms_left_out += axioms;
        for problem in data.problems.iter().cloned().chain(problems).unique() {
            findings.report(self.page, None, problem);
        }
        self.records += triples.iter().map(|triple| &triple.subject).unique().count();
        for triple in triples {
            accept(ExtractedFact { triple, kept: None, line: None, trace: None });
        }
    }
}
