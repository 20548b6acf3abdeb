//! The starts that `source.query` finds in the knowledge base.

use oxigraph::model::Term;
use oxigraph::sparql::QueryResults;

use crate::base::error::{Error, Result};
use crate::extract::mapping::Mapping;
use crate::extract::source::starts::{Row, expand};
use crate::extract::source::{Fetch, Location, Request, Target};
use crate::rdf::sparql::{Dataset, Query};
use crate::store::PageEntry;

/// They may lead to a private host only if no page came from the public web.
pub fn starts(mapping: &Mapping, dataset: Dataset<'_>, has_public_page: bool) -> Result<Vec<Request>> {
    let mut starts = expand(mapping, &[], Some(&rows(mapping, dataset)?))?;
    for start in starts.iter_mut().filter(|_| !has_public_page) {
        if let Target::Web { from_public, .. } = &mut start.target {
            *from_public = false;
        }
    }
    Ok(starts)
}

pub fn has_public<'a>(mut pages: impl Iterator<Item = &'a PageEntry>) -> bool {
    pages
        .any(|page| matches!(page.location, Location::Web(Fetch { is_public: true, .. }) | Location::Warc(_)))
}

fn rows(mapping: &Mapping, dataset: Dataset<'_>) -> Result<Vec<Row>> {
    let query = Query::parse(mapping.source.query.as_deref().unwrap_or_default(), &mapping.prefixes)?;
    let QueryResults::Solutions(solutions) = query.execute(dataset)? else {
        return Ok(Vec::new());
    };
    let text = |term: &Term| match term {
        Term::NamedNode(node) => Some(node.as_str().to_owned()),
        Term::Literal(literal) => Some(literal.value().to_owned()),
        Term::BlankNode(_) => None,
    };
    let rows = solutions.map(|solution| {
        let solution = solution.map_err(|cause| Error::Failed(format!("`source.query` failed: {cause}")))?;
        Ok(solution
            .iter()
            .filter_map(|(variable, term)| Some((variable.as_str().to_owned(), text(term)?)))
            .collect())
    });
    rows.collect()
}
