//! The styles and scripts of the web page, embedded in the program.

use axum::extract::Path;
use axum::http::HeaderMap;

use super::reply::{Reply, tagged};
use crate::app::service::RequestError;

/// Pairs each file name with the text of that file, from the `assets` folder next to the caller.
macro_rules! embed {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("assets/", $name)))),*] };
}
pub(crate) use embed;

pub const ALL: &[(&str, &str)] = embed! {
    "app.js", "base.css", "channel.css", "chart.js", "classes.js", "dom.js", "editor.js", "entity.js",
    "extract.js", "icon.svg", "layout.js", "query.js", "results.js", "search.js", "status.js"
};

/// The handler of `/-/assets/{name}`.
pub async fn get(Path(name): Path<String>, headers: HeaderMap) -> Reply {
    respond(ALL, &name, &headers)
}

/// Responds with the asset that has this name.
pub fn respond(assets: &[(&str, &'static str)], name: &str, headers: &HeaderMap) -> Reply {
    let asset = assets.iter().find(|(own, _)| *own == name);
    let (_, content) = asset.ok_or_else(|| RequestError::NotFound(format!("there is no asset {name}")))?;
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(tagged(headers, media_type, *content))
}
