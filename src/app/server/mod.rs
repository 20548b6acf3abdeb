//! The knowledge channel over HTTP: requests in, answers out.

pub mod assets;
pub mod guard;
pub mod reply;

mod address;
mod api;
mod cache;
mod description;
mod extract;
mod feed;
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
use std::time::Duration;

use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use url::Url;

use self::guard::{Guard, Token};
pub use self::site::export_site;
use crate::app::service::{self, Latest, Limits, Refusal, Snapshot, Workers};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::extract::mapping::Mapping;
use crate::pipeline::{Event, Listener, Schedule};
use crate::store::KnowledgeBase;

/// How often the store is looked at for generations that other processes publish.
const FOLLOW_TICK: Duration = Duration::from_millis(200);
/// How long requests, and a run that is writing, get to finish after a signal.
const GRACE: Duration = Duration::from_secs(10);
/// Dumps and passes over every fact take turns of their own, so that they keep no query waiting.
const BULK: Limits = Limits { time: Duration::from_secs(6 * 3600), memory: u64::MAX, concurrency: 8 };

pub struct Options {
    pub bind: String,
    /// Where a proxy shows the server. It ends with a slash.
    pub public_url: Option<Url>,
    /// Other sites whose pages may read the answers.
    pub origins: Vec<Url>,
    pub token: Token,
    /// The folder of example queries.
    pub queries: PathBuf,
    pub limits: Limits,
    pub answer_bytes: u64,
    pub preloaded_facts: u64,
}

/// What every handler can reach.
struct App {
    options: Options,
    latest: Arc<Latest>,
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
    /// Has a worker answer from the newest generation.
    async fn ask<T: Send + 'static>(
        &self,
        workers: &Workers,
        question: impl FnOnce(&Snapshot) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let snapshot = self.latest.get()?;
        workers.clone().run(move |_| question(&snapshot)).await
    }
}

/// Serves until SIGTERM or SIGINT. `listening` is told the address, and `listener` what the schedule does.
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
    let (runtime, latest) = (service::runtime()?, Arc::new(Latest::new(kb, options.preloaded_facts)?));
    let served = runtime.block_on(async {
        let cannot_listen = |cause| Error::Failed(format!("cannot listen on {}: {cause}", options.bind));
        let socket = TcpListener::bind(&options.bind).await.map_err(cannot_listen)?;
        let signalled = signalled().map_err(cannot_listen)?;
        listening(socket.local_addr().map_err(cannot_listen)?)?;

        let follower = latest.clone();
        let listener: Listener = Arc::new(move |event| {
            // Whoever hears of a run then gets its facts. A failure shows in `/health`.
            let _ = follower.follow();
            listener(event);
        });
        let app = Arc::new(App {
            schedule: Schedule::start(&latest.kb, mappings, &listener)?,
            workers: Workers::new(options.limits),
            bulk: Workers::new(BULK),
            answers: cache::Answers::default(),
            feed: feed::Feed::default(),
            metrics: metrics::Metrics::default(),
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
            tokio::time::sleep(FOLLOW_TICK).await;
            let latest = latest.clone();
            let _ = tokio::task::spawn_blocking(move || latest.follow()).await;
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

/// Ends at the first SIGTERM or SIGINT after this call.
pub fn signalled() -> std::io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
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
    guard.protect(routes).layer(middleware::from_fn_with_state(app.clone(), metrics::count))
}
