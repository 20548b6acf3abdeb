//! The annotator over HTTP. All that tells of the pages or changes a file needs the token.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{Path, Query};
use axum::http::{HeaderMap, header};
use axum::response::{Html, IntoResponse};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use tokio::net::TcpListener;

use super::marks::Marks;
use super::replica::{self, Replica};
use super::{Session, choices};
use crate::app::server::guard::{Guard, Token};
use crate::app::server::reply::Reply;
use crate::app::server::{assets, signalled};
use crate::app::service::{self, Refusal};
use crate::base::error::{Error, Result};

/// In the frame that shows a page, nothing runs and nothing loads.
const FRAME_POLICY: &str = "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; \
    img-src data:; font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

const ASSETS: &[(&str, &str)] = &[
    ("annotate.css", include_str!("assets/annotate.css")),
    ("app.js", include_str!("assets/app.js")),
    ("chooser.js", include_str!("assets/chooser.js")),
    ("frame.css", include_str!("assets/frame.css")),
    ("frame.js", include_str!("assets/frame.js")),
    ("grouping.js", include_str!("assets/grouping.js")),
    ("marks.js", include_str!("assets/marks.js")),
    ("panels.js", include_str!("assets/panels.js")),
];

type State = axum::extract::State<Arc<Session>>;

#[derive(Deserialize)]
struct Consent {
    #[serde(default)]
    replace: bool,
}

/// Serves until SIGTERM or SIGINT. `listening` is told the address.
pub fn serve(
    session: Session,
    bind: &str,
    token: &Token,
    listening: impl FnOnce(SocketAddr) -> Result<()>,
) -> Result<()> {
    service::runtime()?.block_on(async {
        let cannot_listen = |cause| Error::Failed(format!("cannot listen on {bind}: {cause}"));
        let socket = TcpListener::bind(bind).await.map_err(cannot_listen)?;
        let signalled = signalled().map_err(cannot_listen)?;
        listening(socket.local_addr().map_err(cannot_listen)?)?;
        tokio::select! {
            served = axum::serve(socket, routes(session, token)) => served.map_err(cannot_listen),
            () = signalled => Ok(()),
        }
    })
}

fn routes(session: Session, token: &Token) -> Router {
    let frame = |markup| get(async move || ([(header::CONTENT_SECURITY_POLICY, FRAME_POLICY)], Html(markup)));
    let routes = Router::new()
        .route("/", get(Html(include_str!("assets/index.html"))))
        .route("/-/assets/{name}", get(assets::get))
        .route("/-/annotate/{name}", get(asset))
        .route("/frame", frame("<!doctype html>"))
        .route("/frame/quirky", frame("<html>"))
        .route("/session", token.protect(get(outline)))
        .route("/pages/{page}", token.protect(get(page)))
        .route("/pages/{page}/{node}", token.protect(get(node)))
        .route("/learn", token.protect(post(learn)))
        .route("/save", token.protect(post(save)));
    Guard::default().protect(routes.with_state(Arc::new(session)))
}

async fn asset(Path(name): Path<String>, headers: HeaderMap) -> Reply {
    assets::among(ASSETS, &name, &headers)
}

async fn outline(session: State) -> impl IntoResponse {
    Json(session.outline())
}

async fn page(session: State, Path(page): Path<usize>) -> Reply {
    work(move || Ok(Json(Replica::of(&session.tree(page)?)).into_response())).await
}

async fn node(session: State, Path((page, number)): Path<(usize, usize)>) -> Reply {
    work(move || {
        let tree = session.tree(page)?;
        let node = replica::nodes(&tree).nth(number);
        Ok(Json(choices::of(node.ok_or_else(|| Error::Usage(format!("there is no node {number}")))?)))
    })
    .await
}

async fn learn(session: State, Json(marks): Json<Marks>) -> Reply {
    work(move || session.learn(&marks).map(Json)).await
}

async fn save(session: State, Query(consent): Query<Consent>, Json(marks): Json<Marks>) -> Reply {
    work(move || session.save(&marks, consent.replace).map(Json)).await
}

/// Parsing and learning take too long for a thread that serves.
async fn work<T: IntoResponse>(task: impl FnOnce() -> Result<T> + Send + 'static) -> Reply {
    let done = tokio::task::spawn_blocking(|| task().map(T::into_response)).await;
    done.unwrap_or_else(|cause| Err(Error::Failed(cause.to_string()))).map_err(Refusal::from)
}
