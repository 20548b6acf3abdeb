//! `/extract`: reads the facts of a visitor's page with the mapping that fits it best.

use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use percent_encoding::{CONTROLS, utf8_percent_encode};

use super::State;
use super::negotiate::{Accept, GRAPHS};
use super::reply::{Parameters, Reply, bad_request, plain, required, typed};
use crate::base::error::Error;
use crate::base::iri::web_address;
use crate::tools::reuse::NewPage;

/// The address of a pasted page if the request gives none.
const DEFAULT_URL: &str = "https://pasted.invalid/page";

/// The page is the body. Its `url` only names it, and is never fetched.
pub async fn pasted(app: State, parameters: Parameters, headers: HeaderMap, text: String) -> Reply {
    let address =
        web_address(parameters.get("url").map_or(DEFAULT_URL, String::as_str)).map_err(bad_request)?;
    answer(app, &parameters, &headers, move || NewPage::pasted(&address, text)).await
}

/// Only a web address is accepted, so that no visitor can name a file of this machine.
pub async fn fetched(app: State, parameters: Parameters, headers: HeaderMap) -> Reply {
    let address = web_address(&required(&parameters, "url")?).map_err(bad_request)?;
    // Braces are escaped, because in an input they stand for a range of pages.
    answer(app, &parameters, &headers, move || NewPage::read(&address.as_str().replace('{', "%7B"))).await
}

async fn answer(
    app: State,
    parameters: &Parameters,
    headers: &HeaderMap,
    page: impl FnOnce() -> Result<NewPage, Error> + Send + 'static,
) -> Reply {
    let (media_type, format) = Accept::of(headers, parameters.get("format")).choose(GRAPHS)?;
    app.ask(&app.workers, move |snapshot| {
        let page = match page() {
            Ok(page) => page,
            Err(error) => return Ok(plain(StatusCode::UNPROCESSABLE_ENTITY, error)),
        };
        let mut facts = Vec::new();
        let suggestion = snapshot.library()?.extract(&page, format, &mut facts)?;
        let Some(best) = suggestion.fitting() else {
            return Ok(plain(StatusCode::UNPROCESSABLE_ENTITY, suggestion.to_string().trim_end()));
        };
        let about = [
            ("content-disposition", format!("attachment; filename=\"facts.{}\"", format.extension())),
            ("ontoscrape-mapping", utf8_percent_encode(&best.mapping, CONTROLS).to_string()),
            ("ontoscrape-similarity", format!("{:.2}", best.similarity)),
            ("ontoscrape-reliability", format!("{:.2}", best.reliability.unwrap_or_default())),
        ];
        Ok((about, typed(media_type, facts)).into_response())
    })
    .await
}
