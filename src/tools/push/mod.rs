//! Uploads the default graph to a SPARQL server, and on later pushes only the difference.
//!
//! A write-ahead journal lists the facts that the server certainly has, and those that it may have. It is
//! written before the first change is sent, so the next push recovers from any interruption.

mod server;

use std::collections::BTreeSet;

use itertools::Itertools;
use oxigraph::model::{Term, Triple};
use serde::{Deserialize, Serialize};

use self::server::Server;
use crate::base::error::{Error, Result};
use crate::base::{iri, vocab};
use crate::store::KnowledgeBase;

/// How many recently added facts the journal keeps.
const NEWEST: usize = 8;

/// Where to push.
#[derive(Clone, Default)]
pub struct Remote {
    /// The server's URL, or any of its endpoints. The other endpoints are found from it.
    pub url: String,
    /// The target graph; `None` is the server's default graph.
    pub graph: Option<String>,
    /// The query endpoint, if it is in an unusual place.
    pub query_url: Option<String>,
    /// The update endpoint, if it is in an unusual place.
    pub update_url: Option<String>,
    /// The Graph Store endpoint, if it is in an unusual place.
    pub store_url: Option<String>,
    /// The value of the `Authorization` header.
    pub authorization: Option<String>,
    /// Clears the graph first, including facts that others wrote.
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
    /// Facts in the graph that this store did not push. They are left alone.
    pub foreign: usize,
}

/// What the server has, as lines of N-Triples.
#[derive(Default, Serialize, Deserialize)]
struct Journal {
    sure: BTreeSet<String>,
    unsure: BTreeSet<String>,
    /// The facts added last. If the server lacks one, it may have been restored from a backup.
    newest: Vec<String>,
}

/// Makes a graph on a server equal to the default graph of the current generation.
pub(crate) fn push(kb: &KnowledgeBase, remote: &Remote) -> Result<Pushed> {
    let generation = kb.current()?;
    let server = Server::find(remote)?;
    let name = format!("push-{}.json", iri::digest(server.identity()));
    let _lock = kb.lock_journal(&name)?;
    let facts: BTreeSet<String> =
        generation.index()?.triples()?.map(|triple| triple.map(skolemized_line)).collect::<Result<_, _>>()?;

    let mut journal = match (kb.read_journal::<Journal>(&name)?, remote.replace) {
        (_, true) => Journal::default(),
        (Some(journal), _) => journal,
        (None, _) if server.count()? == 0 => Journal::default(),
        (None, _) => {
            return Err(Error::Remote("that graph already holds facts that this store did not push; name another with `--graph`, or give `--replace`".to_owned()));
        }
    };
    let found = journal.newest.iter().map(|fact| server.has(fact));
    if !found.process_results(|mut found| found.all(|has| has))? {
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
    let total = facts.len();
    let foreign = count.checked_sub(total).ok_or_else(|| {
        Error::Remote(format!("the server accepted every request, but holds only {count} of {total} facts"))
    })?;
    // A server may answer 200 to an update that it does not understand.
    if foreign > 0
        && let Some(fact) = removed.first()
        && server.has(fact)?
    {
        return Err(Error::Remote(
            "the server accepted every request, but still holds a fact that was deleted; give its `--update-url`"
                .to_owned(),
        ));
    }
    let pushed =
        Pushed { generation: generation.number(), added: added.len(), removed: removed.len(), foreign };
    let earlier = journal.newest.iter().filter(|fact| facts.contains(*fact));
    let newest = added.into_iter().chain(earlier).take(NEWEST).cloned().collect();
    kb.write_journal(&name, &Journal { sure: facts, unsure: BTreeSet::new(), newest })?;
    Ok(pushed)
}

/// A fact in N-Triples. Blank nodes get IRIs, or they could not be deleted later or span two requests.
fn skolemized_line(triple: Triple) -> String {
    let named = |term: Term| match term {
        Term::BlankNode(node) => vocab::own(&format!("blank:{}", node.as_str())).into(),
        term => term,
    };
    format!("{} {} {} .\n", named(triple.subject.into()), triple.predicate, named(triple.object))
}
