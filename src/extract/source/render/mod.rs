//! Renders a page in headless Chromium, so that its scripts run.
//!
//! The browser has no network access. Its requests are intercepted through the DevTools protocol and sent
//! by our own [`Fetcher`], under the crawl's rules. The DOM is polled until the page is ready.

mod browser;

use std::io;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::header::{self, HeaderMap};
use serde_json::{Value as Json, json};
use url::Url;

use self::browser::Browser;
use super::Fetch;
use super::http::{Failure, Fetcher, HttpRequest, USER_AGENT};
use super::loader::OnSkip;
use super::scope::Scope;
use crate::base::error::{Error, Result};
use crate::base::html;
use crate::base::sync::Locked;
use crate::extract::mapping::Render;

const PROGRAMS: [&str; 5] =
    ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const POLL: Duration = Duration::from_millis(50);
/// Cuts the browser off from the network: no name resolves, and its proxy does not exist.
const NO_NETWORK: [&str; 4] = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://no-proxy.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];
/// With nothing to wait for, a page is ready when it has neither changed nor asked for anything for this long.
const QUIET: Duration = Duration::from_millis(500);
const SNAPSHOT: &str = "document.readyState == 'complete' && location.protocol != 'about:' \
    ? (document.doctype ? '<!DOCTYPE html>' : '') + document.documentElement.outerHTML : null";

/// A status, headers as Chromium takes them, and a body.
type Response = (u16, Vec<Json>, Vec<u8>);

pub struct Renderer<'a> {
    program: PathBuf,
    settings: &'a Render,
    /// Started on first use, and again after a failure.
    browser: Mutex<Option<Browser>>,
}

/// One page in one tab.
struct Tab<'t> {
    browser: &'t mut Browser,
    session: String,
    page: &'t Fetch,
    document: Option<&'t [u8]>,
    fetcher: &'t Fetcher,
    scope: &'t Scope<'t>,
    skip: OnSkip<'t>,
}

impl<'a> Renderer<'a> {
    pub fn new(settings: &'a Render) -> Result<Self> {
        let missing =
            "`render` needs Chromium, and none is on PATH; on Debian, install the package `chromium`";
        let program = PROGRAMS.iter().find_map(|name| which::which(name).ok());
        let program = program.ok_or_else(|| Error::system("render pages")(io::Error::other(missing)))?;
        Ok(Self { program, settings, browser: Mutex::default() })
    }

    /// The page's markup once it is ready.
    pub fn render(
        &self,
        page: &Fetch,
        document: &[u8],
        fetcher: &Fetcher,
        scope: &Scope<'_>,
        skip: OnSkip<'_>,
    ) -> Result<String, String> {
        let mut slot = self.browser.locked();
        let mut browser = slot
            .take()
            .map_or_else(|| Browser::launch(&self.program, &NO_NETWORK), Ok)
            .map_err(|cause| format!("Chromium did not start: {cause}"))?;
        let target = browser.call(None, "Target.createTarget", &json!({"url": "about:blank"}))?;
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        let attached = browser.call(None, "Target.attachToTarget", &attach)?;
        let session = attached["sessionId"].as_str().unwrap_or_default().to_owned();
        let markup =
            Tab { browser: &mut browser, session, page, document: Some(document), fetcher, scope, skip }
                .load(self.settings.wait.as_ref())?;
        browser.call(None, "Target.closeTarget", &target)?;
        *slot = Some(browser);
        Ok(markup)
    }
}

impl Tab<'_> {
    fn load(&mut self, wait: Option<&html::Selector>) -> Result<String, String> {
        self.browser.call(Some(&self.session), "Fetch.enable", &json!({}))?;
        self.send("Emulation.setUserAgentOverride", &json!({"userAgent": USER_AGENT}))?;
        self.send("Page.enable", &json!({}))?;
        self.send("Page.navigate", &json!({"url": self.page.landed}))?;
        let (mut deadline, mut active) = (Instant::now() + self.fetcher.timeout, Instant::now());
        let latest = deadline + self.fetcher.timeout * 9;
        let (mut asked, mut markup) = (None, None);
        let is_there = |markup: &str, wait: &html::Selector| {
            html::parse(markup, &html::Needs::whole())
                .is_ok_and(|tree| !wait.select(tree.tree.root()).is_empty())
        };
        while Instant::now() < deadline.min(latest) {
            let Some(message) = self.browser.next(POLL)? else {
                if asked.is_none() {
                    let evaluate = json!({"expression": SNAPSHOT, "returnByValue": true});
                    asked = Some(self.send("Runtime.evaluate", &evaluate)?);
                }
                continue;
            };
            if message["method"] == "Fetch.requestPaused" && message["sessionId"] == self.session {
                let started = Instant::now();
                self.answer(&message["params"])?;
                // Our own fetching and rate limiting do not count against the page's timeout.
                (active, deadline) = (Instant::now(), deadline + started.elapsed());
            } else if message["method"] == "Page.javascriptDialogOpening" {
                self.send("Page.handleJavaScriptDialog", &json!({"accept": false}))?;
            } else if asked.take_if(|id| message["id"] == *id).is_some() {
                let snapshot = message["result"]["result"]["value"].as_str().map(str::to_owned);
                if snapshot != markup {
                    (markup, active) = (snapshot, Instant::now());
                }
                let is_ready = |markup: &mut String| {
                    wait.map_or(active.elapsed() > QUIET, |wait| {
                        active.elapsed() > POLL && is_there(markup, wait)
                    })
                };
                if let Some(markup) = markup.take_if(is_ready) {
                    return Ok(markup);
                }
            }
        }
        // Some pages never stop changing, such as one with a clock, so the last snapshot is used.
        markup.filter(|markup| wait.is_none_or(|wait| is_there(markup, wait))).ok_or_else(|| match wait {
            Some(wait) => format!("`{}` did not appear within {:?}", wait.source(), self.fetcher.timeout),
            None => format!("the page did not load within {:?}", self.fetcher.timeout),
        })
    }

    fn answer(&mut self, paused: &Json) -> Result<(), String> {
        let (id, request) = (&paused["requestId"], &paused["request"]);
        let reply = if let Some(document) = self.document.take() {
            let content_type = self.page.content_type.as_deref().unwrap_or("text/html");
            Some((200, vec![json!({"name": "content-type", "value": content_type})], document.to_vec()))
        } else if matches!(
            paused["resourceType"].as_str(),
            Some("Document" | "Script" | "XHR" | "Fetch" | "Preflight")
        ) {
            self.fetch(request)?
        } else {
            None
        };
        let Some((status, headers, body)) = reply else {
            return self
                .send("Fetch.failRequest", &json!({"requestId": id, "errorReason": "Aborted"}))
                .map(drop);
        };
        let body = BASE64_STANDARD.encode(body);
        let reply =
            json!({"requestId": id, "responseCode": status, "responseHeaders": headers, "body": body});
        self.send("Fetch.fulfillRequest", &reply).map(drop)
    }

    /// A forbidden request is counted as skipped. A failed one fails the page, which would be incomplete.
    fn fetch(&self, request: &Json) -> Result<Option<Response>, String> {
        let address = request["url"].as_str().unwrap_or_default();
        let (Ok(url), Ok(method)) =
            (Url::parse(address), request["method"].as_str().unwrap_or("GET").parse())
        else {
            return Ok(None);
        };
        let headers = request["headers"].as_object().into_iter().flatten();
        let headers: HeaderMap = headers
            .filter_map(|(name, value)| Some((name.parse().ok()?, value.as_str()?.parse().ok()?)))
            .collect();
        let body = request["postData"].as_str().map(|body| body.as_bytes().to_vec());
        // A script may put a secret anywhere in the path or the query, so only the origin is logged.
        let label = format!("{} (requested by a script)", url.origin().ascii_serialization());
        let request = HttpRequest { url, method, headers, body, from_public: self.page.is_public, label };
        match self.fetcher.resource(request, self.scope) {
            Ok(reply) => {
                let headers = reply.headers.iter().filter(|(name, _)| {
                    ![header::SET_COOKIE, header::CONTENT_LENGTH, header::TRANSFER_ENCODING].contains(name)
                });
                let headers = headers.filter_map(|(name, value)| {
                    Some(json!({"name": name.as_str(), "value": value.to_str().ok()?}))
                });
                Ok(Some((reply.status.as_u16(), headers.collect(), reply.body)))
            }
            Err(Failure::Skipped(reason)) => {
                (self.skip)(address, reason);
                Ok(None)
            }
            Err(failure) => Err(format!("its script needs {address}, but {failure}")),
        }
    }

    fn send(&mut self, method: &str, params: &Json) -> Result<u64, String> {
        self.browser.send(Some(&self.session), method, params)
    }
}
