//! Reads an index in RDF's terms, with each literal in the datatype that its source gave it.

use itertools::Itertools;
use oxigraph::model::{
    self as rdf, GraphName, GraphNameRef, NamedNode, NamedNodeRef, NamedOrBlankNodeRef, TermRef,
};

use super::fixed::PROVENANCE;
use super::{ANY, Dictionary, Fact, GRAPH, Graphs, Index, OBJECT, Order, Quad, Result, TermId, TermKind};
use crate::base::value;
use rayon::slice::ParallelSliceMut;

impl Index {
    /// The quads that match. With no graph, those of all named graphs.
    pub fn quads_for_pattern(
        &self,
        subject: Option<NamedOrBlankNodeRef<'_>>,
        predicate: Option<NamedNodeRef<'_>>,
        object: Option<TermRef<'_>>,
        graph: Option<GraphNameRef<'_>>,
    ) -> impl Iterator<Item = Result<rdf::Quad>> + use<'_> {
        let (graphs, graph) = match graph {
            Some(GraphNameRef::DefaultGraph) => (Graphs::Default, None),
            Some(GraphNameRef::NamedNode(name)) => (Graphs::Named, Some(name.into())),
            Some(GraphNameRef::BlankNode(name)) => (Graphs::Named, Some(name.into())),
            None => (Graphs::Named, None),
        };
        let pattern = self.pattern([subject.map(Into::into), predicate.map(Into::into), object, graph]);
        let quads = pattern.transpose().map(|pattern| self.matching(graphs, pattern?));
        let quads = quads.into_iter().flatten_ok().map(Result::flatten);
        quads.filter_ok(|quad| !quad[OBJECT].is_subtyped()).map(move |quad| self.as_stated(graphs, quad?))
    }

    /// The default graph as queries see it, with literals in their base types.
    pub fn triples(&self) -> Result<impl Iterator<Item = Result<rdf::Triple>> + use<'_>> {
        let quads = self.matching(Graphs::Default, [ANY; 4])?;
        Ok(quads.filter_map(|quad| quad.and_then(|[fact @ .., _]| self.triple(fact)).transpose()))
    }

    /// A whole graph, with the triples of each subject together.
    pub fn by_subject(
        &self,
        graphs: Graphs,
        graph: TermId,
    ) -> Result<impl Iterator<Item = Result<rdf::Quad>> + use<'_>> {
        let quads =
            self.matching(graphs, [ANY, ANY, ANY, graph])?.filter_ok(|quad| !quad[OBJECT].is_subtyped());
        let mut facts: Vec<Fact> = quads.map_ok(|[fact @ .., _]| fact).try_collect()?;
        facts.par_sort_unstable();
        Ok(facts.into_iter().map(move |[s, p, o]| self.as_stated(graphs, [s, p, o, graph])))
    }

    /// The ids of a pattern's terms, unless one of them is unknown.
    fn pattern(&self, terms: [Option<TermRef<'_>>; 4]) -> Result<Option<Quad>> {
        let mut pattern = [ANY; 4];
        for (id, term) in pattern.iter_mut().zip(terms) {
            let found = match term {
                Some(TermRef::Literal(it)) => self.find(value::canonical(it.into_owned()).as_ref().into())?,
                Some(resource) => self.find(resource)?,
                None => Some(ANY),
            };
            let Some(found) = found else { return Ok(None) };
            *id = found;
        }
        Ok(Some(pattern))
    }

    /// A quad in terms. Its literal gets the derived type in which a source states it, if one does.
    pub fn as_stated(&self, graphs: Graphs, [subject, predicate, object, graph]: Quad) -> Result<rdf::Quad> {
        let (graph, name) = match graphs {
            Graphs::Default => (ANY, GraphName::DefaultGraph),
            Graphs::Named => (graph, self.iri(graph)?.into()),
        };
        let mut stated = object;
        if matches!(object.kind(), TermKind::Integer | TermKind::Literal)
            && self.segments.iter().any(|segment| segment.has_subtyped())
        {
            for other in self.equal_values(object)?.into_iter().filter(|other| other.is_subtyped()) {
                if self.pattern([None, None, Some(self.get(other)?.as_ref()), None])?.map(|it| it[OBJECT])
                    == Some(object)
                    && self.search().exists(Graphs::Named, [subject, predicate, other, graph])?
                {
                    stated = other;
                    break;
                }
            }
        }
        Ok(self.triple([subject, predicate, stated])?.expect("an index holds only triples").in_graph(name))
    }

    /// The graphs of the pages and files that state a fact.
    pub fn sources(
        &self,
        [subject, predicate, object]: Fact,
    ) -> Result<impl Iterator<Item = Result<TermId>> + use<'_>> {
        let quads = self.matching(Graphs::Named, [subject, predicate, object, ANY])?;
        Ok(quads.map_ok(|quad| quad[GRAPH]).filter_ok(|&graph| graph != PROVENANCE))
    }

    /// The IRI of a predicate or a graph.
    pub fn iri(&self, id: TermId) -> Result<NamedNode> {
        Ok(self.get(id)?.into_owned().try_into().expect("the id of an IRI"))
    }

    /// The ids of the named graphs, sorted.
    pub fn graph_ids(&self) -> Result<Vec<TermId>> {
        self.search().distinct(Order::Gpso, [ANY; 4], GRAPH)
    }

    /// The names of those graphs.
    pub fn named_graphs(&self) -> Result<Vec<NamedNode>> {
        self.graph_ids()?.into_iter().map(|graph| self.iri(graph)).collect()
    }
}
