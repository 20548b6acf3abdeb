//! The styles and scripts of the web page, embedded in the program.

use axum::extract::Path;
use axum::http::HeaderMap;

use super::reply::{Reply, tagged};
use crate::app::service::Refusal;

pub const ALL: &[(&str, &str)] = &[
    ("app.js", include_str!("assets/app.js")),
    ("base.css", include_str!("assets/base.css")),
    ("channel.css", include_str!("assets/channel.css")),
    ("chart.js", include_str!("assets/chart.js")),
    ("classes.js", include_str!("assets/classes.js")),
    ("dom.js", include_str!("assets/dom.js")),
    ("editor.js", include_str!("assets/editor.js")),
    ("entity.js", include_str!("assets/entity.js")),
    ("extract.js", include_str!("assets/extract.js")),
    ("icon.svg", include_str!("assets/icon.svg")),
    ("layout.js", include_str!("assets/layout.js")),
    ("query.js", include_str!("assets/query.js")),
    ("results.js", include_str!("assets/results.js")),
    ("search.js", include_str!("assets/search.js")),
    ("status.js", include_str!("assets/status.js")),
];

/// The handler of `/-/assets/{name}`.
pub async fn get(Path(name): Path<String>, headers: HeaderMap) -> Reply {
    among(ALL, &name, &headers)
}

/// The one of these assets that has the name.
pub fn among(assets: &[(&str, &'static str)], name: &str, headers: &HeaderMap) -> Reply {
    let asset = assets.iter().find(|(own, _)| *own == name);
    let (_, content) = asset.ok_or_else(|| Refusal::NotFound(format!("there is no asset {name}")))?;
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(tagged(headers, media_type, *content))
}
