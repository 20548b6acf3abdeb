//! A visitor's page in, its facts out, by whichever of the channel's mappings fits it.

use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;

use super::State;
use super::negotiate::{GRAPHS, Wish};
use super::reply::{Parameters, Reply, mistake, plain, required, typed};
use crate::base::error::Error;
use crate::base::iri::web_address;
use crate::tools::reuse::NewPage;

/// The address of a pasted page that is given none.
const NOWHERE: &str = "https://pasted.invalid/page";

/// The page is the body. Its `url` only names it, and is never fetched.
pub async fn pasted(app: State, parameters: Parameters, headers: HeaderMap, text: String) -> Reply {
    let address = web_address(parameters.get("url").map_or(NOWHERE, String::as_str)).map_err(mistake)?;
    answer(app, &parameters, &headers, move || NewPage::pasted(&address, text)).await
}

/// Only a web address is taken, so that no visitor can name a file of this machine.
pub async fn fetched(app: State, parameters: Parameters, headers: HeaderMap) -> Reply {
    let address = web_address(&required(&parameters, "url")?).map_err(mistake)?;
    // In an input, braces make a range.
    answer(app, &parameters, &headers, move || NewPage::read(&address.as_str().replace('{', "%7B"))).await
}

async fn answer(
    app: State,
    parameters: &Parameters,
    headers: &HeaderMap,
    page: impl FnOnce() -> Result<NewPage, Error> + Send + 'static,
) -> Reply {
    let (media_type, format) = Wish::of(headers, parameters.get("format")).choose(GRAPHS)?;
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
            (
                "ontoscrape-mapping",
                percent_encoding::utf8_percent_encode(&best.mapping, percent_encoding::CONTROLS).to_string(),
            ),
            ("ontoscrape-similarity", format!("{:.2}", best.similarity)),
            ("ontoscrape-reliability", format!("{:.2}", best.reliability.unwrap_or_default())),
        ];
        Ok((about, typed(media_type, facts)).into_response())
    })
    .await
}
