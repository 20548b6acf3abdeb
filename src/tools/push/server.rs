//! One graph on a server, over the SPARQL 1.1 protocol and the Graph Store protocol.

use std::time::Duration;

use oxigraph::model::NamedNode;
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::redirect::Policy;
use url::Url;

use super::Remote;
use crate::base::error::{Error, Result};
use crate::base::{hint, iri};
use crate::extract::source::{USER_AGENT, root_cause};

/// The last path segments at which Oxigraph, Fuseki, Virtuoso, GraphDB and others serve each protocol.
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
    /// Finds the endpoints, by probing the usual paths with requests that change nothing.
    pub fn find(remote: &Remote) -> Result<Self> {
        if Url::parse(&remote.url).is_ok_and(|url| !url.username().is_empty()) {
            let help =
                "give the credentials in ONTOSCRAPE_PUSH_USER and ONTOSCRAPE_PUSH_PASSWORD, not in the URL";
            return Err(Error::Usage(help.to_owned()));
        }
        let given = iri::web_address(&remote.url).map_err(Error::Usage)?;
        let graph = remote.graph.as_ref().map(NamedNode::new).transpose();
        let graph =
            graph.map_err(|cause| Error::Usage(format!("the graph's name is not an IRI: {cause}")))?;
        let client = client(remote)?;
        let server = Self { client, graph, query: given.clone(), update: given.clone(), graph_store: None };
        let query = endpoint(&given, &remote.query_url, &QUERY, |url| server.count_at(url, ANY).map(drop))?;
        let no_op =
            format!("DELETE DATA {}", server.data("<urn:ontoscrape:probe> <urn:ontoscrape:probe> 0 ."));
        let update = endpoint(&given, &remote.update_url, &UPDATE, |url| server.update_at(url, &no_op))?;
        let store =
            endpoint(&given, &remote.store_url, &GRAPH_STORE, |url| server.upload_to(url, String::new()));
        // Without a Graph Store, updates can carry the facts too.
        let graph_store = if remote.store_url.is_some() { Some(store?) } else { store.ok() };
        Ok(Self { query, update, graph_store, ..server })
    }

    /// Identifies this graph on this server.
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
        let Some(url) = &self.graph_store else { return self.change("INSERT", facts) };
        facts.chunks(PER_UPLOAD).try_for_each(|facts| self.upload_to(url, itertools::join(facts, "")))
    }

    pub fn delete(&self, facts: &[&String]) -> Result<()> {
        self.change("DELETE", facts)
    }

    pub fn clear(&self) -> Result<()> {
        let target =
            self.graph.as_ref().map_or("DEFAULT".to_owned(), |graph| format!("SILENT GRAPH {graph}"));
        self.update_at(&self.update, &format!("CLEAR {target}"))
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

/// The endpoint that the user named, or else the first of the usual ones beside `given` that passes `probe`.
fn endpoint(
    given: &Url,
    named: &Option<String>,
    usual: &[&str],
    probe: impl Fn(&Url) -> Result<()>,
) -> Result<Url> {
    if let Some(named) = named {
        let url = iri::web_address(named).map_err(Error::Usage)?;
        return probe(&url).map(|()| url);
    }
    let path = given.path().trim_end_matches('/');
    let root = match path.rsplit_once('/') {
        Some((root, last)) if [&QUERY[..], &UPDATE, &GRAPH_STORE].concat().contains(&last) => root,
        _ => path,
    };
    let mut message = "found no endpoint that accepts the request; these were tried:".to_owned();
    for name in usual {
        let mut url = given.clone();
        url.set_path(format!("{root}/{name}").trim_end_matches('/'));
        match probe(&url) {
            Ok(()) => return Ok(url),
            Err(error) => message += &format!("\n  {error}"),
        }
    }
    Err(Error::Remote(message))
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
    let client = Client::builder().user_agent(USER_AGENT).default_headers(headers).redirect(Policy::none());
    let client = client.timeout(Duration::from_secs(600)).connect_timeout(Duration::from_secs(30));
    client.build().map_err(|cause| Error::Remote(root_cause(&cause)))
}

fn send(url: &Url, request: RequestBuilder) -> Result<String> {
    // The URL's query string may hold a key, so messages leave it out.
    let url = &url[..url::Position::AfterPath];
    let answer = request.send().and_then(|response| Ok((response.status(), response.text()?)));
    let (status, text) = answer.map_err(|cause| Error::Remote(format!("{url}: {}", root_cause(&cause))))?;
    if !status.is_success() {
        return Err(Error::Remote(format!("{url} answered {status}: {}", hint::quote(text.trim()))));
    }
    Ok(text)
}
