//! The PROV-O description of each graph: where its content came from, and which run read it.

use jiff::Timestamp;
use oxigraph::model::vocab::{rdf, rdfs, xsd};
use oxigraph::model::{Literal, NamedNode, Term, Triple};

use crate::base::value;
use crate::base::vocab::{about, own, prov};

/// One run of one mapping, or one load.
pub struct Activity {
    node: NamedNode,
    started: Timestamp,
    /// The mapping's name and hash.
    mapping: Option<(String, String)>,
}

impl Activity {
    pub fn new(generation: u64, mapping: Option<(&str, &str)>) -> Self {
        let node = own(&mapping
            .map_or_else(|| format!("load:{generation}"), |(name, _)| format!("run:{generation}:{name}")));
        Self {
            node,
            started: crate::extract::source::now(),
            mapping: mapping.map(|(name, hash)| (name.to_owned(), hash.to_owned())),
        }
    }

    pub(super) fn description(&self) -> Vec<Triple> {
        let mut properties =
            vec![(rdf::TYPE.into(), prov("Activity").into()), (prov("startedAtTime"), time(self.started))];
        if let Some((name, hash)) = &self.mapping {
            properties.extend([
                (rdfs::LABEL.into(), Literal::from(&**name).into()),
                (own("mappingHash"), Literal::from(&**hash).into()),
            ]);
        }
        about(&self.node, properties)
    }

    /// Says that a graph was read from this version of a page or file.
    pub fn generated(&self, graph: &str, source: &str, hash: &str, fetched: Timestamp) -> Vec<Triple> {
        let properties = vec![
            (prov("wasDerivedFrom"), NamedNode::new_unchecked(source).into()),
            (prov("wasGeneratedBy"), self.node.clone().into()),
            (prov("generatedAtTime"), time(fetched)),
            (own("contentHash"), Literal::from(hash).into()),
        ];
        about(&NamedNode::new_unchecked(graph), properties)
    }
}

pub fn time(time: Timestamp) -> Term {
    value::canonical(Literal::new_typed_literal(time.to_string(), xsd::DATE_TIME)).into()
}
