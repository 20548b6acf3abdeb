//! A web server on loopback that behaves as badly as a test asks.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

type Handler = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

#[derive(Clone)]
pub struct Site {
    pub host: String,
    routes: Arc<Mutex<HashMap<String, Handler>>>,
    log: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: String,
    pub at: Instant,
    /// What it was answered.
    pub status: u16,
}

#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
    delay: Duration,
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: Vec::new(), delay: Duration::ZERO }
    }

    pub fn of(media_type: &str, body: impl AsRef<[u8]>) -> Self {
        Self { body: body.as_ref().to_vec(), ..Self::status(200) }.with("content-type", media_type)
    }

    /// With an ETag, which the site honours.
    pub fn html(body: impl AsRef<[u8]>) -> Self {
        Self::of("text/html", &body).with("etag", &format!("\"{}\"", blake3::hash(body.as_ref())))
    }

    pub fn redirect(to: &str) -> Self {
        Self::status(302).with("location", to)
    }

    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    fn header(&self, name: &str) -> Option<&String> {
        self.headers.iter().find(|(own, _)| *own == name).map(|(_, value)| value)
    }
}

impl Site {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self {
            host: listener.local_addr().unwrap().to_string(),
            routes: Arc::default(),
            log: Arc::default(),
        };
        let server = site.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let server = server.clone();
                std::thread::spawn(move || server.serve(&stream));
            }
        });
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }

    /// The path `*` takes every request that has no route of its own.
    pub fn handle(&self, path: &str, handler: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> &Self {
        self.routes.lock().unwrap().insert(path.to_owned(), Arc::new(handler));
        self
    }

    pub fn reply(&self, path: &str, reply: Reply) -> &Self {
        self.handle(path, move |_| reply.clone())
    }

    pub fn page(&self, path: &str, html: &str) -> &Self {
        self.reply(path, Reply::html(html))
    }

    /// The requests since the last call, robots.txt aside.
    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().drain(..).filter(|request| !request.path.ends_with("/robots.txt")).collect()
    }

    fn serve(&self, mut stream: &TcpStream) -> Option<()> {
        let mut reader = BufReader::new(stream);
        let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let first = lines.next()?;
        let (method, path) = first.rsplit_once(' ')?.0.split_once(' ')?;
        let headers: HashMap<_, _> = lines
            .filter_map(|line| {
                line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
            })
            .collect();
        let body = std::io::read_to_string(
            reader.take(headers.get("content-length").map_or(0, |length| length.parse().unwrap())),
        )
        .ok()?;
        let mut request = Request {
            method: method.to_owned(),
            path: path.to_owned(),
            headers,
            body,
            at: Instant::now(),
            status: 0,
        };

        let handler = self.routes.lock().map(|routes| routes.get(path).or(routes.get("*")).cloned()).ok()?;
        let mut reply = handler.map_or(Reply::status(404), |handler| handler(&request));
        if reply.header("etag").is_some() && reply.header("etag") == request.headers.get("if-none-match") {
            reply = Reply::status(304).after(reply.delay);
        }
        request.status = reply.status;
        self.log.lock().unwrap().push(request);
        std::thread::sleep(reply.delay);
        if reply.header("content-length").is_none() {
            reply.headers.push(("content-length", reply.body.len().to_string()));
        }
        let headers: Vec<String> =
            reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!("HTTP/1.1 {} -\r\nconnection: close\r\n{}\r\n", reply.status, headers.concat());
        stream.write_all(&[head.as_bytes(), &reply.body].concat()).ok()
    }
}

/// A mapping for a shop: lists link to products, each with a name and a price. `source` holds further keys.
pub fn shop_mapping(start: &str, source: &str) -> String {
    format!(
        "ontology: o.ttl
source: {{start: {start}, follow: a, {source}}}
entities:
  product:
    each: main
    a: ex:Product
    id: '{{$stem}}'
    properties: {{ex:name: h1, ex:price: .price}}
"
    )
}

pub const SHOP_ONTOLOGY: &str = "ex:Product rdfs:subClassOf ex:Thing . ex:name rdfs:range xsd:string .
    ex:price a owl:FunctionalProperty ; rdfs:range xsd:decimal .";

pub fn product(name: &str, price: impl std::fmt::Display) -> String {
    format!("<main><h1>{name}</h1><p class=price>£{price}</p></main>")
}

pub fn list(links: &[impl AsRef<str>]) -> String {
    links.iter().map(|link| format!("<a href='{}'>more</a>", link.as_ref())).collect::<Vec<_>>().concat()
}

/// A project whose mapping crawls the site from `/list`.
pub fn shop(site: &Site, source: &str) -> crate::sandbox::Sandbox {
    let sandbox = crate::sandbox::Sandbox::new();
    sandbox.ontology(SHOP_ONTOLOGY).mapping(&shop_mapping(&format!("'{}'", site.url("/list")), source));
    sandbox
}

pub const PRICES: &str =
    "SELECT ?name ?price { [] a ex:Thing ; ex:name ?name ; ex:price ?price } ORDER BY ?name";
