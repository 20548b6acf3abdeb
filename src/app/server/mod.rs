//! The HTTP server (the papers' knowledge channel): SPARQL, Linked Data, a change feed and a web page.
//!
//! `routes` lists every endpoint. A request passes the `guard`, and its handler runs the work on a worker with
//! a snapshot of the newest generation. A schedule runs the mappings in the background. `site` writes the
//! same Linked Data pages as static files.

pub mod assets;
pub mod guard;
pub mod reply;

mod api;
mod cache;
mod description;
mod extract;
mod feed;
mod iris;
mod linked;
mod metrics;
mod negotiate;
mod page;
mod pipe;
mod site;
mod sparql;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{DefaultBodyLimit, Request};
use axum::response::Response;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use url::Url;

use self::guard::{Guard, Token};
pub use self::site::export_site;
use crate::app::service::{self, LatestSnapshot, Limits, RequestError, Snapshot, Workers};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::extract::mapping::Mapping;
use crate::pipeline::{Event, Listener, Schedule};
use crate::store::KnowledgeBase;

/// How often the store is polled for generations that other processes publish.
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// How long requests, and a run that is writing, get to finish after a signal.
const GRACE: Duration = Duration::from_secs(10);
/// Dumps and full scans have their own workers, so that they do not delay queries.
const BULK: Limits = Limits { time: Duration::from_secs(6 * 3600), memory: u64::MAX, concurrency: 8 };

pub struct Options {
    pub bind: String,
    /// The server's URL behind a reverse proxy. It ends with a slash.
    pub public_url: Option<Url>,
    /// Other sites whose pages may read the answers.
    pub origins: Vec<Url>,
    pub token: Token,
    /// The folder of example queries.
    pub queries: PathBuf,
    pub limits: Limits,
    pub answer_bytes: u64,
}

/// The state that all handlers share.
struct App {
    options: Options,
    latest: Arc<LatestSnapshot>,
    schedule: Schedule,
    workers: Workers,
    bulk: Workers,
    answers: cache::Answers,
    feed: feed::Feed,
    metrics: metrics::Metrics,
    is_stopping: watch::Sender<bool>,
}

type State = axum::extract::State<Arc<App>>;

impl App {
    /// Runs a job on a worker, with the newest generation.
    async fn ask<T: Send + 'static>(
        &self,
        workers: &Workers,
        job: impl FnOnce(&Snapshot) -> Result<T, RequestError> + Send + 'static,
    ) -> Result<T, RequestError> {
        let snapshot = self.latest.get()?;
        workers.clone().run(move |_| job(&snapshot)).await
    }
}

/// Serves until SIGTERM or SIGINT. `listening` gets the bound address, and `listener` the schedule's events.
pub fn serve(
    kb: KnowledgeBase,
    mappings: Vec<Mapping>,
    options: Options,
    listening: impl FnOnce(SocketAddr) -> Result<()>,
    listener: impl Fn(Event<'_>) + Send + Sync + 'static,
) -> Result<()> {
    if mappings.is_empty() {
        kb.current()?;
    }
    let (runtime, latest) = (service::runtime()?, Arc::new(LatestSnapshot::new(kb)?));
    let served = runtime.block_on(async {
        let (socket, signalled) = listen(&options.bind, listening).await?;

        let watched = latest.clone();
        let listener: Listener = Arc::new(move |event| {
            // Serve a run's facts before reporting it. A failure shows in `/health`.
            let _ = watched.update();
            listener(event);
        });
        let app = Arc::new(App {
            schedule: Schedule::start(&latest.kb, mappings, &listener)?,
            workers: Workers::new(options.limits),
            bulk: Workers::new(BULK),
            answers: cache::Answers::default(),
            feed: feed::Feed::default(),
            metrics: metrics::Metrics::new(),
            is_stopping: watch::Sender::new(false),
            latest,
            options,
        });
        run(app, socket, signalled).await;
        Ok(())
    });
    runtime.shutdown_timeout(Duration::from_secs(1));
    served
}

async fn run(app: Arc<App>, socket: TcpListener, signalled: impl Future<Output = ()>) {
    let latest = app.latest.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let latest = latest.clone();
            let _ = tokio::task::spawn_blocking(move || latest.update()).await;
        }
    });
    let mut is_stopping = app.is_stopping.subscribe();
    let server = axum::serve(socket.tap_io(|stream| drop(stream.set_nodelay(true))), routes(&app))
        .with_graceful_shutdown(async move { drop(is_stopping.wait_for(|&is_stopping| is_stopping).await) });
    let server = tokio::spawn(server.into_future());
    signalled.await;
    app.is_stopping.send_replace(true);
    let schedule = tokio::task::spawn_blocking(move || app.schedule.stop());
    let _ = tokio::time::timeout(GRACE, async { tokio::join!(server, schedule) }).await;
}

/// Binds the socket and passes its address to `listening`. The future ends at the next SIGTERM or SIGINT.
pub async fn listen<F: FnOnce(SocketAddr) -> Result<()>>(
    bind: &str,
    listening: F,
) -> Result<(TcpListener, impl Future<Output = ()> + use<F>)> {
    let cannot_listen = || Error::system(format!("listen on {bind}"));
    let socket = TcpListener::bind(bind).await.map_err(cannot_listen())?;
    let mut terminate = signal(SignalKind::terminate()).map_err(cannot_listen())?;
    let mut interrupt = signal(SignalKind::interrupt()).map_err(cannot_listen())?;
    listening(socket.local_addr().map_err(cannot_listen())?)?;
    Ok((socket, async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }))
}

/// Logs a request when its response starts. The query string is left out, because it may hold secrets.
pub async fn log_request(request: Request, next: middleware::Next) -> Response {
    let (method, uri, started) = (request.method().clone(), request.uri().clone(), Instant::now());
    let response = next.run(request).await;
    let status = response.status().as_u16();
    tracing::debug!(%method, path = %uri.path(), status, time = ?started.elapsed(), "answered a request");
    response
}

fn routes(app: &Arc<App>) -> Router {
    let guard = Guard::new(app.options.public_url.as_ref(), &app.options.origins);
    let routes = Router::new()
        .route("/", get(page::home))
        .route("/-/assets/{name}", get(assets::get))
        .route("/-/status", get(api::status))
        .route("/-/schema", get(api::schema))
        .route("/-/search", get(api::search))
        .route("/-/examples", get(api::examples))
        .route("/-/why", get(api::why))
        .route("/-/repair", get(api::repair))
        .route("/refresh", app.options.token.protect(post(api::refresh)))
        .route("/extract", post(extract::pasted).layer(DefaultBodyLimit::max(limits::PASTED_BYTES)))
        .route("/extract/url", app.options.token.protect(post(extract::fetched)))
        .route("/sparql", get(sparql::answer).post(sparql::answer))
        .route("/.well-known/void", get(description::get))
        .route("/resource", get(linked::resource))
        .route("/dump", get(linked::dump))
        .route("/changes", get(feed::get))
        .route("/health", get(api::health))
        .route("/metrics", get(metrics::get))
        .fallback(get(linked::dereference))
        // In a form, each byte of a query may take three.
        .layer(DefaultBodyLimit::max(limits::REQUEST_BYTES))
        .layer(middleware::map_response(reply::name_size_limits))
        .with_state(app.clone());
    let count = middleware::from_fn_with_state(app.clone(), metrics::count);
    guard.protect(routes).layer(count).layer(middleware::from_fn(log_request))
}
