//! Makes the IRIs and literals of a parsed triple valid and canonical.

use oxigraph::model::vocab::xsd;
use oxigraph::model::{Literal, NamedNode, NamedOrBlankNode, Term, Triple};

use super::Options;
use super::context::UNDEFINED;
use crate::base::schema_org::LINKS;
use crate::base::{html, iri, value};
use crate::extract::source::only_looks_like_path;
use crate::extract::wrapper::embedded::vocabulary::schema_term;

/// The triple as it is stored, or `None` if its value is empty or it uses an undefined term.
pub(super) fn clean(triple: Triple, options: &Options) -> Result<Option<Triple>, String> {
    let is_undefined = |term: &NamedNode| term.as_str().starts_with(UNDEFINED);
    if is_undefined(&triple.predicate)
        || matches!(&triple.object, Term::NamedNode(class) if is_undefined(class))
    {
        return Ok(None);
    }
    let subject = match triple.subject {
        NamedOrBlankNode::NamedNode(node) => named(node.as_str(), options)?.into(),
        blank => blank,
    };
    let predicate = named(triple.predicate.as_str(), options)?;
    let object = match triple.object {
        Term::NamedNode(node) => named(node.as_str(), options)?.into(),
        Term::Literal(literal) if literal.value().trim().is_empty() => return Ok(None),
        Term::Literal(literal) => {
            object(&literal, &predicate, options).map_err(|cause| format!("{predicate}: {cause}"))?
        }
        blank => blank,
    };
    Ok(Some(Triple::new(subject, predicate, object)))
}

/// A valid IRI stays as it is; any other is fixed as a browser would.
fn named(written: &str, options: &Options) -> Result<NamedNode, String> {
    let unified = match schema_term(written) {
        Some(term) => format!("{}{term}", options.schema_namespace),
        None => written.to_owned(),
    };
    let resolved = || NamedNode::new(iri::resolve(options.base, &unified)?).ok();
    let node = NamedNode::new(unified.as_str()).ok().or_else(resolved);
    node.ok_or_else(|| format!("\"{written:.200}\" is not a valid IRI"))
}

fn object(literal: &Literal, predicate: &NamedNode, options: &Options) -> Result<Term, String> {
    let text = literal.value().trim();
    // schema.org's own datatypes, such as `Date`, promise no form, so they stay text.
    let datatype = literal.datatype();
    if literal.language().is_none() && datatype != xsd::STRING && schema_term(datatype.as_str()).is_none() {
        let typed = Literal::new_typed_literal(text, named(datatype.as_str(), options)?);
        value::validate(typed.as_ref()).map_err(|cause| format!("\"{text:.200}\": {cause}"))?;
        return Ok(value::normalised(typed).into());
    }
    if let Some(Ok(link)) = is_link(text, predicate).then(|| named(text, options)) {
        return Ok(link.into());
    }
    let text = html::tidy(text);
    let language = literal.language().map(|tag| tag.replace('_', "-"));
    let tagged = language.and_then(|tag| Literal::new_language_tagged_literal(text.as_str(), tag).ok());
    Ok(tagged.unwrap_or_else(|| Literal::new_simple_literal(text)).into())
}

/// Whether text stands for an address, or for a member of an enumeration such as `InStock`.
fn is_link(text: &str, predicate: &NamedNode) -> bool {
    let Some(property) = schema_term(predicate.as_str()) else {
        return false;
    };
    let takes_links = LINKS.contains(&property) || property.ends_with("Url") || property.ends_with("Link");
    let is_address = ["http://", "https://", "/", "./", "../"].iter().any(|start| text.starts_with(start))
        || text.contains(['/', '.', '#'])
            && !text.contains(char::is_whitespace)
            && !only_looks_like_path(text);
    let is_member =
        schema_term(text).is_some_and(|term| !term.is_empty() && term.chars().all(char::is_alphanumeric));
    takes_links && is_address || is_member
}
