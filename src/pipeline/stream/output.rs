//! Writes facts or records as they come.

use std::io::Write;

use indexmap::IndexSet;
use oxigraph::model::{NamedNodeRef, Triple};
use rustc_hash::FxBuildHasher;
use serde_json::Value as Json;

use super::consequences::StreamReasoner;
use super::{ExtractOptions, Output};
use crate::base::error::{Error, Result};
use crate::extract::mapping::Mapping;
use crate::rdf::change::Change;
use crate::rdf::export::Writer;

type Facts = IndexSet<Triple, FxBuildHasher>;

/// What a page gave, or a part of it.
#[derive(Default)]
pub struct Chunk {
    pub facts: Facts,
    pub records: Vec<Json>,
}

pub struct Stream<W: Write> {
    out: Out<W>,
    consequences: Option<StreamReasoner>,
    counts: Change,
}

enum Out<W: Write> {
    Facts(Box<Writer<W>>),
    Records(W),
}

impl<W: Write> Stream<W> {
    pub fn new(mapping: &Mapping, options: ExtractOptions, out: W) -> Result<Self> {
        let out = match options.output {
            Output::Facts(format) => Out::Facts(Box::new(Writer::new(format, &mapping.prefixes, out))),
            Output::Records if options.infer => {
                return Err(Error::Usage(
                    "records hold no inferred facts; `--infer` needs a format of RDF".to_owned(),
                ));
            }
            Output::Records => Out::Records(out),
        };
        let consequences = options.infer.then(|| StreamReasoner::new(&mapping.ontology)).transpose()?;
        Ok(Self { out, consequences, counts: Change::default() })
    }

    pub fn write(&mut self, graph: &str, chunk: &Chunk) -> Result<()> {
        self.counts.added += chunk.facts.len() as u64;
        let writer = match &mut self.out {
            Out::Facts(writer) => writer,
            Out::Records(out) => {
                return chunk
                    .records
                    .iter()
                    .try_for_each(|record| writeln!(out, "{record}"))
                    .map_err(Error::Output);
            }
        };
        let mut inferred = Facts::default();
        if let Some(consequences) = &mut self.consequences {
            for fact in &chunk.facts {
                inferred.extend(consequences.of(fact)?.filter(|fact| !chunk.facts.contains(fact)));
            }
        }
        self.counts.inferred += inferred.len() as u64;
        for (facts, graph) in [(&chunk.facts, graph), (&inferred, &format!("{graph}/inferred"))] {
            let graph = NamedNodeRef::new_unchecked(graph);
            facts
                .iter()
                .try_for_each(|fact| writer.write(fact.as_ref().in_graph(graph)))
                .map_err(Error::Output)?;
        }
        Ok(())
    }

    /// Gives the numbers of facts.
    pub fn finish(self) -> Result<Change> {
        match self.out {
            Out::Facts(writer) => writer.finish(),
            Out::Records(mut out) => out.flush(),
        }
        .map_err(Error::Output)?;
        Ok(self.counts)
    }
}
