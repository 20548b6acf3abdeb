//! The syntax of an atom, such as `golf:score(player, total)`.

const EXPECTED: &str = "expected one atom such as `golf:score(player, total)`; \
    inside [ ], YAML needs quotes around one that holds a comma";

/// Splits `predicate(argument, …)`.
pub fn split(atom: &str) -> Result<(&str, Vec<&str>), String> {
    let parts = atom.trim().strip_suffix(')').and_then(|atom| atom.rsplit_once('('));
    let (predicate, arguments) = parts.ok_or(EXPECTED)?;
    let (predicate, arguments) = (predicate.trim(), arguments.split(',').map(str::trim).collect::<Vec<_>>());
    let is_well_formed = (is_name(predicate) || is_iri(predicate)) && arguments.iter().all(|it| is_name(it));
    if is_well_formed { Ok((predicate, arguments)) } else { Err(EXPECTED.into()) }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && !text.contains(['(', ')'])
}

/// A predicate may contain parentheses only if it is written as `<IRI>`.
fn is_iri(text: &str) -> bool {
    text.strip_prefix('<')
        .and_then(|rest| rest.strip_suffix('>'))
        .is_some_and(|iri| !iri.contains(['<', '>']))
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn two_atoms_are_not_read_as_one_with_a_long_predicate() {
        for text in
            ["ex:Jar(item),ex:Lid(item)", "<urn:a>(item),<urn:b>(item)", "ex:fits((jar, lid)", "(item)"]
        {
            assert!(split(text).is_err(), "{text}");
        }
        assert_eq!(split("<urn:Jar_(glass)> (item)"), Ok(("<urn:Jar_(glass)>", vec!["item"])));
    }
}
