//! Compiles the `source` section.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;

use super::typing::{Hints, Target};
use super::{Compiler, nodes};
use crate::base::{iri, project};
use crate::extract::mapping::yaml::Node;
use crate::extract::mapping::{
    Follow, Format, Header, HeaderRow, Notify, Part, Render, Source, Start, Template, VARIABLE, keys, range,
    read_text,
};
use crate::rdf::sparql;

impl<'a> Compiler<'a> {
    pub(super) fn source(&mut self, node: &'a Node, query: Option<String>, folder: &Path) -> Source {
        self.section(node, &keys::SOURCE);
        let variables = &self.columns.clone();
        Source {
            starts: node.list("start").iter().filter_map(|node| self.start(node, variables)).collect(),
            follows: node.list("follow").iter().map(|node| self.follow(node)).collect(),
            addresses: node.get("address").map(|node| self.addresses(node, folder)).unwrap_or_default(),
            format: node
                .get("format")
                .and_then(|node| Format::from_extension(self.choice(node, keys::FORMATS)?)),
            separator: node.get("separator").and_then(|node| self.parsed(node, separator)),
            header_row: match node.get("header").map(|node| (nodes::as_flag(node), node)) {
                None => HeaderRow::Unknown,
                Some((Some(true), _)) => HeaderRow::Present,
                Some((Some(false), _)) => HeaderRow::Absent(Vec::new()),
                Some((None, names)) => HeaderRow::Absent(self.texts(names)),
            },
            sheets: node.get("sheet").map(|node| self.texts(node)).unwrap_or_default(),
            is_transposed: self.flag(node.get("transposed")).unwrap_or(false),
            query,
            used_columns: self.used_columns.iter().sorted().dedup().cloned().collect(),
            hosts: node.list("hosts").iter().filter_map(|node| self.parsed(node, host)).collect(),
            headers: node.get("headers").map(|node| self.headers(node, None)).unwrap_or_default(),
            interval: node.get("rate").and_then(|node| self.parsed(node, interval)),
            timeout: node.get("timeout").and_then(|node| self.parsed(node, duration)),
            max_pages: node.get("max_pages").and_then(|node| self.number(node)),
            render: node.get("render").and_then(|node| self.render(node)),
            error: node.get("error").map(|node| self.values(node.items(), None, &Target::Record)),
            refresh: node.get("refresh").and_then(|node| self.parsed(node, duration)),
        }
    }

    /// The text of the query, given inline or as a file. Also sets `self.columns`.
    pub(super) fn query(&mut self, node: &'a Node, folder: &Path) -> Option<String> {
        let prefixes = self.prefixes.clone();
        let (text, columns) = self.parsed(node, |written| {
            let text = if written.contains('{') {
                written.to_owned()
            } else {
                read_text(&folder.join(written), "query").map_err(|cause| cause.to_string())?
            };
            let query = sparql::Query::parse(&text, &prefixes).map_err(|error| error.to_string())?;
            let variables = query.columns().ok_or("the query must be a SELECT")?;
            Ok((text, variables))
        })?;
        self.columns = columns;
        Some(text)
    }

    pub(super) fn notify(&mut self, node: &'a Node, folder: &Path) -> Option<Notify> {
        let is_map = node.entries().is_some() && self.section(node, &keys::NOTIFY);
        let url = if is_map { node.get("url") } else { Some(node) };
        let url = self.or_report(node, url.ok_or_else(|| "`notify` has no `url`".to_owned()))?;
        let url = self.parsed(url, |text| {
            if VARIABLE.is_match(text) {
                Ok(text.to_owned())
            } else {
                iri::web_address(text).map(String::from)
            }
        });
        let columns = std::mem::take(&mut self.columns);
        let queries = self.entries_under(node, "queries").into_iter();
        let queries = queries
            .filter_map(|(name, _, query)| Some((name.to_owned(), self.query(query, folder)?)))
            .collect();
        self.columns = columns;
        let [held, failed] = ["held", "failed"].map(|key| self.flag(node.get(key)).unwrap_or(true));
        Some(Notify { url: url?, held, failed, queries })
    }

    fn start(&mut self, node: &'a Node, variables: &[String]) -> Option<Start> {
        let parse = |text: &str, is_body| {
            Template::parse(&escape_variables(text), is_body, |name| {
                let column = name.trim_start_matches('?');
                if variables.iter().any(|variable| variable == column) || range(name)?.is_some() {
                    Ok(Part::Variable(column.to_owned()))
                } else if is_body {
                    Ok(Part::Text(format!("{{{name}}}")))
                } else {
                    Err(format!(
                        "`{{{name}}}` is neither a range, such as `{{1..50}}`, nor a column of `source.query`"
                    ))
                }
            })
        };
        if node.get("url").is_none()
            && node.entries().is_none_or(|entries| entries.iter().all(|(_, value)| value.is_null()))
        {
            return Some(Start { location: self.parsed(node, |text| parse(text, false))?, body: None });
        }
        self.section(node, &keys::START);
        let url =
            self.or_report(node, node.get("url").ok_or_else(|| "this start has no `url`".to_owned()))?;
        let body = node.get("body").and_then(|node| self.parsed(node, |text| parse(text, true)));
        Some(Start { location: self.parsed(url, |text| parse(text, false))?, body: self.body(node, body) })
    }

    fn follow(&mut self, node: &'a Node) -> Follow {
        let body = node.get("body").and_then(|body| self.request_template(body, true));
        Follow {
            value: self.value(node, None, &Target::Follow, Hints::default()),
            pages: node.get("pages").and_then(|node| self.regex(node)),
            unless: node.get("unless").and_then(|node| self.top_level_entity(node)),
            address: node.get("iri").and_then(|node| self.request_template(node, false)),
            body: self.body(node, body),
            line: node.line,
        }
    }

    fn request_template(&mut self, node: &'a Node, is_body: bool) -> Option<Template> {
        let text = escape_variables(self.text(node)?);
        let template = Template::parse(&text, is_body, |name| self.placeholder(name, None, true));
        self.or_report(node, template)
    }

    /// A request is a POST exactly when it has a body, which may be empty.
    fn body(&mut self, node: &'a Node, body: Option<Template>) -> Option<Template> {
        let Some(method) = node.get("method") else { return body };
        if self.choice(method, keys::METHODS)? == "POST" {
            return Some(body.unwrap_or_default());
        }
        if body.is_some() {
            self.error(method, "a GET request has no `body`");
        }
        None
    }

    fn addresses(&mut self, node: &'a Node, folder: &Path) -> Vec<(PathBuf, String)> {
        let mut addresses = Vec::new();
        for (path, _, value) in self.entries(node) {
            let address = self.parsed(value, |text| Ok(iri::web_address(text)?.to_string()));
            addresses.extend(address.map(|address| (project::absolute(&folder.join(path)), address)));
        }
        addresses.sort_by_key(|(path, _)| Reverse(path.components().count()));
        addresses
    }

    fn headers(&mut self, node: &'a Node, host_name: Option<&str>) -> Vec<Header> {
        let mut headers = Vec::new();
        for (name, key, value) in self.entries(node) {
            if host_name.is_none() && value.entries().is_some() {
                if let Some(name) = self.parsed(key, host) {
                    headers.extend(self.headers(value, Some(&name)));
                }
            } else if http::header::HeaderName::try_from(name).is_err() {
                self.error(key, format!("invalid header name `{name}`"));
            } else if let Some(value) = self.text(value) {
                let host = host_name.map(str::to_owned);
                headers.push(Header { host, name: name.to_ascii_lowercase(), value: value.to_owned() });
            }
        }
        headers
    }

    fn render(&mut self, node: &'a Node) -> Option<Render> {
        let wait = match nodes::as_flag(node) {
            Some(flag) => return flag.then_some(Render { wait: None }),
            None if node.entries().is_some() && self.section(node, &keys::RENDER) => node.get("wait"),
            None => Some(node),
        };
        Some(Render { wait: wait.and_then(|node| self.selector(node)) })
    }
}

/// Escapes each `${NAME}`, so that it stays as text until the request is sent.
fn escape_variables(text: &str) -> String {
    VARIABLE.replace_all(text, "$${{$1}}").into_owned()
}

fn host(text: &str) -> Result<String, String> {
    let (wildcard, name) = text.strip_prefix("*.").map_or(("", text), |name| ("*.", name));
    let url =
        iri::web_address(&if name.contains("://") { name.to_owned() } else { format!("http://{name}") });
    Ok(format!("{wildcard}{}", iri::host(&url.map_err(|_| format!("`{text}` is not a host name"))?)))
}

fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse::<f64>().ok().or_else(|| {
        let span: jiff::Span = text.parse().ok()?;
        Some(span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?.as_secs_f64())
    });
    let duration = seconds.and_then(positive_seconds);
    duration.ok_or_else(|| format!("`{text}` is not a length of time, such as `30s`, `15m` or `1d`"))
}

/// The time between requests, from `4`, `0.5` or `30/m`.
fn interval(text: &str) -> Result<Duration, String> {
    let (count, period) =
        text.split_once('/').map_or((text, "s"), |(count, period)| (count.trim(), period.trim()));
    let period = duration(period).or_else(|_| duration(&format!("1{period}")));
    let seconds = period.ok().and_then(|period| Some(period.as_secs_f64() / count.parse::<f64>().ok()?));
    let interval = seconds.and_then(positive_seconds);
    interval.ok_or_else(|| format!("`{text}` is not a rate, such as `2` (per second) or `30/m`"))
}

/// Bounded, so that adding it to a clock cannot overflow.
fn positive_seconds(seconds: f64) -> Option<Duration> {
    (seconds > 0.0 && seconds < 1e9).then(|| Duration::from_secs_f64(seconds))
}

fn separator(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[one] if !b"\"\r\n".contains(&one) => Ok(one),
        _ => Err("the separator must be one ASCII character other than a quote, or `tab`".to_owned()),
    }
}
