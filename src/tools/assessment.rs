//! Statements: RDF records of how well a program (a mapping, a linkage or a rating model) did on some data.
//!
//! They use the Data Quality Vocabulary (DQV), and the terms of `ontologies/statements.ttl`.

use itertools::Itertools;
use oxigraph::model::vocab::{rdf, rdfs, xsd};
use oxigraph::model::{Literal, NamedNode, Term, Triple};

use crate::base::vocab::{DQV, about, own, prov};
use crate::base::{iri, value};
use crate::extract::mapping::Mapping;
use crate::extract::source::Page;

/// The least similarity of two page templates at which a statement is expected to hold.
pub const MIN_TEMPLATE_SIMILARITY: f64 = 0.3;
/// The local name of the graph that holds all statements.
const GRAPH: &str = "statements";

pub fn graph() -> NamedNode {
    own(GRAPH)
}

/// A statement of how well a mapping, a linkage or a rating model did on some data.
#[derive(Clone, Debug)]
pub struct Assessment {
    program: Program,
    trained_on: Option<DataSet>,
    measurements: Vec<Measurement>,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub node: NamedNode,
    hash: String,
    /// Whether `suggest` can tell which other data the statement should hold on.
    has_template: bool,
}

/// A data set, identified by a hash of its content.
#[derive(Clone, Debug, PartialEq)]
pub struct DataSet {
    label: String,
    fingerprint: String,
}

#[derive(Clone, Debug)]
pub struct Measurement {
    metric: Metric,
    value: f64,
    data: DataSet,
}

#[derive(Clone, Copy, Debug)]
pub enum Metric {
    Precision,
    Recall,
    F1,
    FittedShare,
    LinkedShare,
    MeanSquaredError,
    R2,
}

impl Program {
    /// A rating model. It is built in, so ontoscrape's version identifies it.
    pub fn model(name: &str) -> Self {
        Self::at(own(&format!("model:{name}")).into_string(), fingerprint([name, env!("CARGO_PKG_VERSION")]))
    }

    pub fn mapping(mapping: &Mapping) -> Self {
        Self { has_template: true, ..Self::at(mapping.project.address(&mapping.path), mapping.hash.clone()) }
    }

    pub fn at(address: String, hash: String) -> Self {
        Self { node: NamedNode::new_unchecked(address), hash, has_template: false }
    }
}

impl DataSet {
    pub fn new(label: String, content: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { label, fingerprint: fingerprint(content) }
    }

    /// Adds its description to `triples`, and gives its node.
    fn describe(&self, triples: &mut Vec<Triple>) -> Term {
        let node = own(&format!("data:{}", self.fingerprint));
        let properties = vec![
            (rdf::TYPE.into(), prov("Entity").into()),
            (rdfs::LABEL.into(), Literal::from(&*self.label).into()),
            (own("fingerprint"), Literal::from(&*self.fingerprint).into()),
        ];
        triples.extend(about(&node, properties));
        node.into()
    }
}

impl Measurement {
    pub fn new(metric: Metric, value: f64, data: &DataSet) -> Self {
        Self { metric, value, data: data.clone() }
    }
}

impl Metric {
    fn name(self) -> &'static str {
        match self {
            Self::Precision => "precision",
            Self::Recall => "recall",
            Self::F1 => "f1",
            Self::FittedShare => "fittedShare",
            Self::LinkedShare => "linkedShare",
            Self::MeanSquaredError => "meanSquaredError",
            Self::R2 => "r2",
        }
    }
}

impl Assessment {
    /// A mapping's figures on some data, which it may have been made from.
    pub(crate) fn of_mapping(
        mapping: &Mapping,
        data: &DataSet,
        is_training: bool,
        figures: &[(Metric, f64)],
    ) -> Self {
        let measurements = figures.iter().map(|&(metric, value)| Measurement::new(metric, value, data));
        Self::new(Program::mapping(mapping), is_training.then(|| data.clone()), measurements.collect())
    }

    /// The share of the held pages that a mapping fits after its repair.
    pub(crate) fn of_repair(mapping: &Mapping, held: &[&Page], fitting: usize) -> Self {
        let data =
            DataSet::new(format!("{} held pages", held.len()), held.iter().map(|page| &page.hash).sorted());
        Self::of_mapping(mapping, &data, true, &[(Metric::FittedShare, fitting as f64 / held.len() as f64)])
    }

    pub(crate) fn new(program: Program, trained_on: Option<DataSet>, measurements: Vec<Measurement>) -> Self {
        Self { program, trained_on, measurements }
    }

    /// The IRIs are hashes of the content, so recording a statement twice adds nothing.
    fn triples(&self) -> Vec<Triple> {
        let dqv = |name: &str| NamedNode::new_unchecked(format!("{DQV}{name}"));
        let training = self.trained_on.as_ref().map(|data| &*data.fingerprint);
        let figure =
            |one: &Measurement| format!("{} {} {}", one.metric.name(), one.value, one.data.fingerprint);
        let program = [self.program.node.as_str(), &self.program.hash, training.unwrap_or_default()];
        let content = program.into_iter().map(str::to_owned).chain(self.measurements.iter().map(figure));
        let (name, mut triples) = (format!("statement:{}", fingerprint(content)), Vec::new());
        let mut properties = vec![
            (rdf::TYPE.into(), own("Statement").into()),
            (own("program"), self.program.node.clone().into()),
            (own("programHash"), Literal::from(&*self.program.hash).into()),
        ];
        properties.extend(self.trained_on.iter().map(|data| (own("trainedOn"), data.describe(&mut triples))));
        properties.extend(
            self.program.has_template.then(|| (own("templateSimilarity"), decimal(MIN_TEMPLATE_SIMILARITY))),
        );
        for (number, Measurement { metric, value, data }) in (1..).zip(&self.measurements) {
            let node = own(&format!("{name}:{number}"));
            let measured = vec![
                (rdf::TYPE.into(), dqv("QualityMeasurement").into()),
                (dqv("isMeasurementOf"), own(metric.name()).into()),
                (dqv("value"), decimal(*value)),
                (dqv("computedOn"), data.describe(&mut triples)),
                (own("onTrainingData"), Literal::from(training == Some(&data.fingerprint)).into()),
            ];
            triples.extend(about(&node, measured));
            properties.push((own("result"), node.into()));
        }
        triples.extend(about(&own(&name), properties));
        triples
    }
}

/// Adds a statement to the graph `urn:ontoscrape:statements`.
#[cfg(feature = "store")]
pub fn record(
    kb: &crate::store::KnowledgeBase,
    assessment: &Assessment,
) -> crate::base::error::Result<crate::pipeline::Report> {
    crate::pipeline::put_derived(kb, GRAPH, "record", |earlier| [earlier, assessment.triples()].concat())
}

/// A measured figure, to four places.
pub fn decimal(value: f64) -> Term {
    value::canonical(Literal::new_typed_literal(format!("{value:.4}"), xsd::DECIMAL)).into()
}

fn fingerprint(parts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part.as_ref().as_bytes()).update(&[0]);
    }
    iri::short_hash(hasher.finalize())
}
