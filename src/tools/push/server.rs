//! One graph on a server, over the SPARQL 1.1 protocol and the Graph Store protocol.

use std::time::Duration;

use oxigraph::model::NamedNode;
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue};
use url::Url;

use super::Remote;
use crate::base::error::{Error, Result};
use crate::base::{hint, iri};
use crate::extract::source::{USER_AGENT, root_cause};

/// The last names under which Oxigraph, Fuseki, Virtuoso, GraphDB and others serve each protocol.
const QUERY: [&str; 3] = ["query", "sparql", ""];
const UPDATE: [&str; 4] = ["update", "statements", "sparql", ""];
const GRAPH_STORE: [&str; 4] = ["store", "data", "sparql-graph-crud", "rdf-graphs/service"];
/// Facts in one request. Some servers compile an update as they would a query, so those are small.
const PER_UPDATE: usize = 500;
const PER_UPLOAD: usize = 20_000;

const ANY: &str = "?s ?p ?o";

pub struct Server {
    client: Client,
    graph: Option<NamedNode>,
    query: Url,
    update: Url,
    graph_store: Option<Url>,
}

impl Server {
    /// Tries the usual places with requests that change nothing.
    pub fn find(remote: &Remote) -> Result<Self> {
        if Url::parse(&remote.url).is_ok_and(|url| !url.username().is_empty()) {
            return Err(Error::Usage(
                "give the credentials in ONTOSCRAPE_PUSH_USER and ONTOSCRAPE_PUSH_PASSWORD, not in the URL"
                    .to_owned(),
            ));
        }
        let given = iri::web_address(&remote.url).map_err(Error::Usage)?;
        let graph = remote
            .graph
            .as_ref()
            .map(NamedNode::new)
            .transpose()
            .map_err(|cause| Error::Usage(format!("the graph's name is no IRI: {cause}")))?;
        let mut server = Self {
            client: client(remote)?,
            graph,
            query: given.clone(),
            update: given.clone(),
            graph_store: None,
        };
        let path = given.path().trim_end_matches('/');
        let root = path
            .rsplit_once('/')
            .filter(|(_, last)| [&QUERY[..], &UPDATE, &GRAPH_STORE].concat().contains(last))
            .map_or(path, |(root, _)| root);
        let first = |named: &Option<String>, usual: &[&str], probe: &dyn Fn(&Url) -> Result<()>| {
            if let Some(named) = named {
                return iri::web_address(named)
                    .map_err(Error::Usage)
                    .and_then(|url| probe(&url).map(|()| url));
            }
            let mut complaints = Vec::new();
            for name in usual {
                let mut url = given.clone();
                url.set_path(format!("{root}/{name}").trim_end_matches('/'));
                match probe(&url) {
                    Ok(()) => return Ok(url),
                    Err(complaint) => complaints.push(complaint.to_string()),
                }
            }
            Err(Error::Remote(format!(
                "found no endpoint that takes our requests:\n  {}",
                complaints.join("\n  ")
            )))
        };
        let query = first(&remote.query_url, &QUERY, &|url| server.count_at(url, ANY).map(drop))?;
        let update = first(&remote.update_url, &UPDATE, &|url| {
            server.update_at(
                url,
                &format!("DELETE DATA {}", server.data("<urn:ontoscrape:probe> <urn:ontoscrape:probe> 0 .")),
            )
        })?;
        let graph_store = first(&remote.store_url, &GRAPH_STORE, &|url| server.upload_to(url, String::new()));
        // Without a Graph Store, updates can carry the facts too.
        server.graph_store = if remote.store_url.is_some() { Some(graph_store?) } else { graph_store.ok() };
        Ok(Self { query, update, ..server })
    }

    /// Tells this graph on this server from every other.
    pub fn identity(&self) -> String {
        format!("{} {}", self.update, self.graph.as_ref().map_or("", NamedNode::as_str))
    }

    pub fn count(&self) -> Result<usize> {
        self.count_at(&self.query, ANY)
    }

    pub fn has(&self, fact: &str) -> Result<bool> {
        Ok(self.count_at(&self.query, fact)? > 0)
    }

    pub fn insert(&self, facts: &[&String]) -> Result<()> {
        match &self.graph_store {
            Some(url) => {
                facts.chunks(PER_UPLOAD).try_for_each(|facts| self.upload_to(url, itertools::join(facts, "")))
            }
            None => self.change("INSERT", facts),
        }
    }

    pub fn delete(&self, facts: &[&String]) -> Result<()> {
        self.change("DELETE", facts)
    }

    pub fn clear(&self) -> Result<()> {
        self.update_at(
            &self.update,
            &self
                .graph
                .as_ref()
                .map_or("CLEAR DEFAULT".to_owned(), |graph| format!("CLEAR SILENT GRAPH {graph}")),
        )
    }

    fn change(&self, verb: &str, facts: &[&String]) -> Result<()> {
        facts.chunks(PER_UPDATE).try_for_each(|facts| {
            self.update_at(&self.update, &format!("{verb} DATA {}", self.data(&itertools::join(facts, ""))))
        })
    }

    fn data(&self, triples: &str) -> String {
        self.graph.as_ref().map_or_else(
            || format!("{{ {triples} }}"),
            |graph| format!("{{ GRAPH {graph} {{ {triples} }} }}"),
        )
    }

    fn count_at(&self, url: &Url, pattern: &str) -> Result<usize> {
        let query = format!("SELECT (COUNT(*) AS ?n) WHERE {}", self.data(pattern));
        let answer =
            send(url, self.form(url, "query", &query).header(ACCEPT, "application/sparql-results+json"))?;
        let answer: serde_json::Value = serde_json::from_str(&answer).unwrap_or_default();
        let count = answer["results"]["bindings"]
            .as_array()
            .and_then(|rows| rows.first().map_or(Some(0), |row| row["n"]["value"].as_str()?.parse().ok()));
        count.ok_or_else(|| {
            Error::Remote(format!("{} did not answer a SPARQL query", &url[..url::Position::AfterPath]))
        })
    }

    fn update_at(&self, url: &Url, update: &str) -> Result<()> {
        send(url, self.form(url, "update", update)).map(drop)
    }

    fn upload_to(&self, url: &Url, triples: String) -> Result<()> {
        let mut target = url.clone();
        match &self.graph {
            Some(graph) => target.query_pairs_mut().append_pair("graph", graph.as_str()).finish(),
            None => target.query_pairs_mut().append_key_only("default").finish(),
        };
        // N-Triples is Turtle, and every server takes that.
        send(url, self.client.post(target).header(CONTENT_TYPE, "text/turtle").body(triples)).map(drop)
    }

    fn form(&self, url: &Url, name: &str, value: &str) -> RequestBuilder {
        let body = url::form_urlencoded::Serializer::new(String::new()).append_pair(name, value).finish();
        self.client.post(url.clone()).header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(body)
    }
}

/// It follows no redirect: that would turn a POST into a GET, or take the credentials elsewhere.
fn client(remote: &Remote) -> Result<Client> {
    let mut headers = HeaderMap::new();
    if let Some(authorization) = &remote.authorization {
        let mut value = HeaderValue::try_from(authorization).map_err(|_| {
            Error::Usage("the credentials hold a character that HTTP does not allow".to_owned())
        })?;
        value.set_sensitive(true);
        headers.insert(AUTHORIZATION, value);
    }
    let client = Client::builder()
        .user_agent(USER_AGENT)
        .default_headers(headers)
        .redirect(reqwest::redirect::Policy::none());
    client
        .timeout(Duration::from_secs(600))
        .connect_timeout(Duration::from_secs(30))
        .build()
        .map_err(|cause| Error::Remote(root_cause(&cause)))
}

fn send(url: &Url, request: RequestBuilder) -> Result<String> {
    // The query may hold a key.
    let url = &url[..url::Position::AfterPath];
    let answer = request.send().and_then(|response| Ok((response.status(), response.text()?)));
    match answer.map_err(|cause| Error::Remote(format!("{url}: {}", root_cause(&cause))))? {
        (status, text) if status.is_success() => Ok(text),
        (status, text) => {
            Err(Error::Remote(format!("{url} answered {status}: {}", hint::quote(text.trim()))))
        }
    }
}
