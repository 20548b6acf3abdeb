//! Maps the path of a request to the IRIs that it may stand for.

use itertools::Itertools;
use url::Url;

use crate::base::iri;

/// Splits an `http` or `https` IRI into its origin and the rest.
pub fn split(iri: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = iri.split_once("://")?;
    let is_web = ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web));
    is_web.then(|| iri.split_at(scheme.len() + 3 + rest.find(['/', '?', '#']).unwrap_or(rest.len())))
}

/// Appends the path to the public URL, and then to the origin of each base, the requested host first.
pub fn candidates(path: &str, host: &str, bases: &[&str], public_url: Option<&Url>) -> Vec<String> {
    let origins = bases.iter().filter_map(|base| Some(split(base)?.0));
    let origins = origins.sorted_by_key(|origin| origin.split_once("://").is_none_or(|(_, own)| own != host));
    let roots = public_url.map(|url| url.as_str().trim_end_matches('/')).into_iter().chain(origins);
    let iris =
        roots.cartesian_product([as_iri(path), path.to_owned()]).map(|(root, path)| format!("{root}{path}"));
    let is_ours =
        |iri: &String| bases.iter().any(|base| iri.starts_with(base.split('#').next().unwrap_or(base)));
    iris.filter(|iri| is_ours(iri) && iri::is_valid(iri)).unique().collect()
}

/// Converts a URI's path to an IRI's, by decoding the non-ASCII characters that a client percent-encodes.
fn as_iri(path: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), path.as_bytes());
    while let [first, others @ ..] = rest {
        let escaped =
            rest.get(..3).and_then(|escape| percent_encoding::percent_decode(escape).exactly_one().ok());
        let (byte, others) =
            escaped.filter(|byte| !byte.is_ascii()).map_or((*first, others), |byte| (byte, &rest[3..]));
        bytes.push(byte);
        rest = others;
    }
    let mut iri = String::new();
    iri::push_escaped(&mut iri, str::from_utf8(&bytes).unwrap_or(path));
    iri
}
