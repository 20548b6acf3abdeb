//! Uploads the default graph to a SPARQL server, and later only the difference.
//!
//! The journal says which facts the server surely has, and which it may have. It is written before
//! the first request, so after any interruption the next push converges.

mod server;

use std::collections::BTreeSet;

use itertools::Itertools;
use oxigraph::model::{GraphNameRef, NamedNode, Term, Triple};
use serde::{Deserialize, Serialize};

use self::server::Server;
use crate::base::error::{Error, Result};
use crate::store::KnowledgeBase;

const NEWEST: usize = 8;

/// Where to push.
#[derive(Clone, Default)]
pub struct Remote {
    /// The server, or any of its endpoints. The others are looked for beside it.
    pub url: String,
    /// The graph that takes the facts; none is the server's default graph.
    pub graph: Option<String>,
    /// The query endpoint, if it is in an unusual place.
    pub query_url: Option<String>,
    /// The update endpoint, if it is in an unusual place.
    pub update_url: Option<String>,
    /// The Graph Store endpoint, if it is in an unusual place.
    pub store_url: Option<String>,
    /// The value of the `Authorization` header.
    pub authorization: Option<String>,
    /// Empties the graph first, whoever filled it.
    pub replace: bool,
}

/// What a push sent.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Pushed {
    /// The generation that the server now has.
    pub generation: u64,
    /// Facts that were inserted.
    pub added: usize,
    /// Facts that were deleted.
    pub removed: usize,
    /// Facts in the graph that are not ours. They are left alone.
    pub foreign: usize,
}

/// Facts, as lines of N-Triples.
#[derive(Default, Serialize, Deserialize)]
struct Journal {
    sure: BTreeSet<String>,
    unsure: BTreeSet<String>,
    /// A few of the last that were added: a server that was restored from a backup lacks them.
    newest: Vec<String>,
}

/// Makes a graph on a server equal to the default graph of the current generation.
pub(crate) fn push(kb: &KnowledgeBase, remote: &Remote) -> Result<Pushed> {
    let generation = kb.current()?;
    let server = Server::find(remote)?;
    let name = format!(
        "push-{}.json",
        crate::base::iri::digest(blake3::Hasher::new().update(server.identity().as_bytes()))
    );
    let _lock = kb.lock_journal(&name)?;
    let quads = generation.store()?.quads_for_pattern(None, None, None, Some(GraphNameRef::DefaultGraph));
    let facts: BTreeSet<String> = quads.map(|quad| Ok(line(quad?.into()))).collect::<Result<_>>()?;

    let mut journal = match (kb.read_journal::<Journal>(&name)?, remote.replace) {
        (_, true) => Journal::default(),
        (Some(journal), _) => journal,
        (None, _) if server.count()? == 0 => Journal::default(),
        (None, _) => {
            return Err(Error::Remote("that graph already holds facts that this store did not push; name another with `--graph`, or give `--replace`".to_owned()));
        }
    };
    if !journal
        .newest
        .iter()
        .map(|fact| server.has(fact))
        .process_results(|mut found| found.all(|has| has))?
    {
        journal.unsure.append(&mut journal.sure);
    }
    journal.unsure.extend(journal.sure.extract_if(.., |fact| !facts.contains(fact)));
    journal.unsure.extend(facts.difference(&journal.sure).cloned());
    kb.write_journal(&name, &journal)?;
    if remote.replace {
        server.clear()?;
    }
    // Adding first means that a reader on the server never finds a value missing.
    let (mut added, removed): (Vec<&String>, Vec<&String>) =
        journal.unsure.iter().partition(|fact| facts.contains(*fact));
    server.insert(&added)?;
    server.delete(&removed)?;
    let mut count = server.count()?;
    // Someone may have deleted facts on the server.
    if count < facts.len() {
        added = facts.iter().collect();
        server.insert(&added)?;
        count = server.count()?;
    }
    let foreign = count.checked_sub(facts.len()).ok_or_else(|| {
        Error::Remote(format!(
            "the server took every request, but holds only {count} of {} facts",
            facts.len()
        ))
    })?;
    // A server may answer 200 to an update that it does not understand.
    if foreign > 0
        && let Some(fact) = removed.first()
        && server.has(fact)?
    {
        return Err(Error::Remote(
            "the server took every request, but still holds a fact that was deleted; give its `--update-url`"
                .to_owned(),
        ));
    }
    let pushed =
        Pushed { generation: generation.number(), added: added.len(), removed: removed.len(), foreign };
    let newest = added
        .into_iter()
        .chain(journal.newest.iter().filter(|fact| facts.contains(*fact)))
        .take(NEWEST)
        .cloned()
        .collect();
    kb.write_journal(&name, &Journal { sure: facts, unsure: BTreeSet::new(), newest })?;
    Ok(pushed)
}

/// A blank node could not be deleted later, nor span two requests, so it gets an IRI.
fn line(triple: Triple) -> String {
    let named = |term: Term| match term {
        Term::BlankNode(node) => {
            NamedNode::new_unchecked(format!("urn:ontoscrape:blank:{}", node.as_str())).into()
        }
        term => term,
    };
    format!("{} {} {} .\n", named(triple.subject.into()), triple.predicate, named(triple.object))
}
