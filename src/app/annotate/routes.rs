//! The HTTP routes of the annotator. Each route that reveals the pages or writes a file needs the token.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{Path, Query};
use axum::http::{HeaderMap, header};
use axum::response::{Html, IntoResponse};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use serde::Deserialize;

use super::marks::Marks;
use super::sanitize::{self, SanitizedPage};
use super::{Session, choices};
use crate::app::server::guard::{Guard, Token};
use crate::app::server::reply::Reply;
use crate::app::server::{assets, listen, log_request};
use crate::app::service::{self, RequestError};
use crate::base::error::{Error, Result};

/// The Content Security Policy of the frame that shows a page. It allows no script and no request.
const FRAME_POLICY: &str = "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; \
    img-src data:; font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

const ASSETS: &[(&str, &str)] = assets::embed! {
    "annotate.css", "app.js", "chooser.js", "frame.css", "frame.js", "grouping.js", "marks.js", "panels.js"
};

type State = axum::extract::State<Arc<Session>>;

#[derive(Deserialize)]
struct SaveParameters {
    #[serde(default)]
    replace: bool,
}

/// Serves until SIGTERM or SIGINT. `listening` is called with the bound address.
pub fn serve(
    session: Session,
    bind: &str,
    token: &Token,
    listening: impl FnOnce(SocketAddr) -> Result<()>,
) -> Result<()> {
    service::runtime()?.block_on(async {
        let (socket, signalled) = listen(bind, listening).await?;
        let server = axum::serve(socket, routes(session, token));
        tokio::select! {
            served = server => served.map_err(Error::system(format!("listen on {bind}"))),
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
    Guard::default().protect(routes.with_state(Arc::new(session))).layer(middleware::from_fn(log_request))
}

async fn asset(Path(name): Path<String>, headers: HeaderMap) -> Reply {
    assets::respond(ASSETS, &name, &headers)
}

async fn outline(session: State) -> impl IntoResponse {
    Json(session.outline())
}

async fn page(session: State, Path(page): Path<usize>) -> Reply {
    blocking(move || Ok(Json(SanitizedPage::of(&session.tree(page)?)).into_response())).await
}

async fn node(session: State, Path((page, number)): Path<(usize, usize)>) -> Reply {
    blocking(move || {
        let tree = session.tree(page)?;
        let node = sanitize::nodes(&tree).nth(number);
        Ok(Json(choices::of(node.ok_or_else(|| Error::Usage(format!("there is no node {number}")))?)))
    })
    .await
}

async fn learn(session: State, Json(marks): Json<Marks>) -> Reply {
    blocking(move || session.learn(&marks).map(Json)).await
}

async fn save(session: State, Query(parameters): Query<SaveParameters>, Json(marks): Json<Marks>) -> Reply {
    blocking(move || session.save(&marks, parameters.replace).map(Json)).await
}

/// Runs a task on a blocking thread, because parsing and learning would stall the async runtime.
async fn blocking<T: IntoResponse>(task: impl FnOnce() -> Result<T> + Send + 'static) -> Reply {
    let done = tokio::task::spawn_blocking(|| task().map(T::into_response)).await;
    done.unwrap_or_else(|cause| Err(Error::Failed(cause.to_string()))).map_err(RequestError::from)
}
