//! The layers of `src/` point one way. `docs/architecture.md` describes them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

/// Each may import only from those before it.
const LAYERS: [&str; 8] = ["base", "rdf", "extract", "store", "pipeline", "tools", "app", "api"];

/// A file's module path, with its code.
type Source = (Vec<String>, String);

#[test]
fn each_layer_imports_only_from_those_before_it() {
    assert_eq!(wrong_imports(&sources()), [""; 0]);
}

#[test]
fn the_folders_of_a_layer_form_no_cycle() {
    assert_eq!(folders_in_cycles(&sources()), [""; 0]);
}

#[test]
fn only_the_api_adds_methods_to_the_main_types() {
    let block = Regex::new(r"(?m)^impl (KnowledgeBase|Generation|Mapping) \{").unwrap();
    for (module, code) in sources().iter().filter(|(module, _)| module[0] != "api") {
        for found in block.captures_iter(code) {
            assert!(code.contains(&format!("pub struct {} ", &found[1])), "{module:?} has `{}`", &found[0]);
        }
    }
}

#[test]
fn a_wrong_import_is_found_however_it_is_written() {
    let source = |module: &str, code: &str| (module.split("::").map(String::from).collect(), code.to_owned());
    for code in [
        "use crate::store::Generation;",
        "use crate::{base::{iri, limits}, store};",
        "fn f() { crate::store::diff() }",
        "use super::super::store;",
        "use crate::KnowledgeBase;",
    ] {
        assert_eq!(wrong_imports(&[source("rdf::export", code)]).len(), 1, "{code}");
    }
    let cycle = [source("rdf::a::x", "use crate::rdf::b::X;"), source("rdf::b::y", "use super::super::a;")];
    assert_eq!(folders_in_cycles(&cycle), ["rdf::a", "rdf::b"]);
}

fn wrong_imports(sources: &[Source]) -> Vec<String> {
    let rank = |layer: &str| LAYERS.iter().position(|known| *known == layer);
    let mut wrong = Vec::new();
    for source @ (module, _) in sources {
        let own = rank(&module[0]).unwrap_or_else(|| panic!("`{}` is not a layer", module[0]));
        let is_wrong = |path: &Vec<String>| rank(&path[0]).is_none_or(|other| other > own);
        let paths = imports(source).into_iter().filter(is_wrong);
        wrong.extend(paths.map(|path| format!("{} imports {}", module.join("::"), path.join("::"))));
    }
    wrong
}

/// Removes each folder that imports no remaining folder. What is left is in a cycle, or leads to one.
fn folders_in_cycles(sources: &[Source]) -> Vec<String> {
    let mut edges = BTreeMap::<String, BTreeSet<String>>::new();
    for source @ (module, _) in sources.iter().filter(|(module, _)| module.len() > 1) {
        let paths = imports(source).into_iter().filter(|path| path.len() > 1 && path[..2] != module[..2]);
        edges.entry(module[..2].join("::")).or_default().extend(paths.map(|path| path[..2].join("::")));
    }
    edges.retain(|name, _| {
        sources.iter().any(|(module, _)| module.len() > 2 && module[..2].join("::") == *name)
    });
    while let Some(leaf) = edges.iter().find(|(_, to)| !to.iter().any(|other| edges.contains_key(other))) {
        edges.remove(&leaf.0.clone());
    }
    edges.into_keys().collect()
}

/// The paths that start with `crate` or `super`, made absolute, with groups in braces expanded.
fn imports((module, code): &Source) -> Vec<Vec<String>> {
    let start = Regex::new(r"(?:^|[^:\w])((?:crate|super)::)").unwrap();
    let token = Regex::new(r"\w+|::|\S").unwrap();
    let mut paths = Vec::new();
    for found in start.captures_iter(code) {
        let (mut path, mut groups) = (module.clone(), Vec::new());
        let mut is_open = true;
        for token in token.find_iter(&code[found.get(1).unwrap().start()..]).map(|token| token.as_str()) {
            match token {
                "::" => is_open = true,
                "crate" => path.clear(),
                "super" => _ = path.pop(),
                "{" if is_open => groups.push(path.clone()),
                name if is_open && name != "}" => {
                    path.push(name.to_owned());
                    is_open = false;
                }
                _ => {
                    if groups.last() != Some(&path) {
                        paths.push(path.clone());
                    }
                    if token == "}" {
                        groups.pop();
                    }
                    let Some(group) = groups.last() else { break };
                    (path, is_open) = (group.clone(), token == ",");
                }
            }
        }
    }
    paths
}

fn sources() -> Vec<Source> {
    let comment = Regex::new(r"(?m)^\s*//.*$").unwrap();
    let source = |path: &Path| {
        let parts = path.strip_prefix("src").unwrap().with_extension("");
        let module = parts.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod");
        (module.collect(), comment.replace_all(&std::fs::read_to_string(path).unwrap(), "").into_owned())
    };
    let files = glob::glob("src/**/*.rs").unwrap().map(Result::unwrap);
    files
        .filter(|path| !path.ends_with("src/lib.rs") && !path.ends_with("src/main.rs"))
        .map(|path| source(&path))
        .collect()
}
