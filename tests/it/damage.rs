//! A damaged file is noticed, never answered from, never built upon, and survived.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::{Ran, Sandbox};

const SUM: &str = "SELECT (SUM(?price) AS ?sum) (MAX(?name) AS ?last) { ?s ex:price ?price ; ex:name ?name }";

/// A table in which a few prices depend on the version.
fn write_version(sandbox: &Sandbox, version: usize) {
    let rows =
        (0..300).map(|id| format!("{id},Item {id},{}\n", id + 1 + version * usize::from(id % 100 == 0)));
    sandbox.write("items.csv", rows.fold("id,name,price\n".to_owned(), |all, row| all + &row));
}

fn three_generations() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.mapping(
        "source: {start: items.csv}\nentities: {e: {each: row, id: '{id}', fields: {id: {column: id}}, \
         properties: {ex:name: {column: name}, ex:price: {column: price, type: integer}}}}",
    );
    for version in 0..3 {
        write_version(&sandbox, version);
        sandbox.run("run m.yaml").exits(0);
    }
    sandbox
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

fn newest_file(sandbox: &Sandbox, extension: &str, is_shared: bool) -> PathBuf {
    let in_older =
        |path: &Path| sandbox.path("kb/generations/000002").join(path.file_name().unwrap()).exists();
    let mut found = files(&sandbox.path("kb/generations/000003")).into_iter();
    found
        .find(|path| path.extension().is_some_and(|it| it == extension) && in_older(path) == is_shared)
        .unwrap()
}

fn flip(path: &Path) {
    let mut bytes = fs::read(path).unwrap();
    let middle = bytes.len() / 2;
    bytes.get_mut(middle).into_iter().for_each(|byte| *byte ^= 4);
    fs::write(path, bytes).unwrap();
}

fn cut(path: &Path) {
    let file = fs::File::options().write(true).open(path).unwrap();
    file.set_len(file.metadata().unwrap().len() / 2).unwrap();
}

fn delete(path: &Path) {
    fs::remove_file(path).unwrap();
}

#[test]
fn with_any_file_damaged_every_command_is_right_or_says_so() {
    let sandbox = three_generations();
    let copy = |from: &str, to: &str| {
        let _ = fs::remove_dir_all(sandbox.path(to));
        assert!(sandbox.command("cp").args(["-a", from, to]).status().unwrap().success());
    };
    copy("kb", "sound");
    write_version(&sandbox, 3);
    let commands: [&[&str]; 6] = [
        &["query", SUM],
        &["query", "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ex:price ?o } } GROUP BY ?g"],
        &["export", "--format", "ntriples"],
        &["diff"],
        &["why", "http://shop.test/id/7", "ex:price", "8"],
        &["run", "m.yaml"],
    ];
    let right: Vec<Ran> = commands.iter().map(|command| sandbox.call(command).exits(0)).collect();
    let refreshed = sandbox.facts();
    copy("sound", "kb");
    let is_old = |path: &PathBuf| path.starts_with(sandbox.path("kb/generations/000001"));
    for path in files(&sandbox.path("kb")).into_iter().filter(|path| !is_old(path)) {
        for (how, harm) in [("flipped", flip as fn(&Path)), ("cut", cut), ("deleted", delete)] {
            copy("sound", "kb");
            harm(&path);
            let case = format!("{} {how}", path.display());
            let is_generation = path.starts_with(sandbox.path("kb/generations"));
            assert!(!is_generation || sandbox.run("verify").code != 0, "{case}: verify is silent");
            for (command, right) in commands.iter().zip(&right) {
                let ran = sandbox.call(command);
                let is_told = [1, 2].contains(&ran.code) && ran.err.contains("kb");
                assert!(
                    is_told || ran.code == 0 && ran.out == right.out,
                    "{case}: {command:?}: {} {}",
                    ran.out,
                    ran.err
                );
                assert!(is_told || command[0] != "run" || sandbox.facts() == refreshed, "{case}");
            }
        }
    }
}

#[test]
fn a_damaged_oxigraph_store_is_made_again() {
    let sandbox = three_generations();
    flip(&newest_file(&sandbox, "sst", true));
    sandbox.run("verify").exits(3).says(".sst is damaged");
    let kb = ontoscrape::KnowledgeBase::at(sandbox.path("kb"));
    assert!(matches!(kb.current().unwrap().store(), Err(ontoscrape::Error::Damaged { .. })));
    sandbox.run("run m.yaml --keep 1").exits(0).says("has a sound copy");
    sandbox.run("verify").exits(0);
    assert_eq!(kb.current().unwrap().store().unwrap().len().unwrap(), sandbox.facts().len());
}

#[test]
fn rollback_leaves_a_damaged_generation_and_no_sound_one_is_pruned() {
    for extension in ["json", "index", "zst"] {
        let sandbox = three_generations();
        let before = sandbox.call(&["query", SUM, "--at", "2"]).exits(0).out;
        let manifest = sandbox.path("kb/generations/000003/manifest.json");
        cut(&if extension == "json" { manifest } else { newest_file(&sandbox, extension, false) });
        sandbox.run("run m.yaml --keep 3").exits(1).says("is damaged").says("`ontoscrape rollback`");
        sandbox.run("rollback").exits(0).says("published generation 4");
        assert_eq!(sandbox.call(&["query", SUM]).exits(0).out, before);
        assert_eq!(ontoscrape::KnowledgeBase::at(sandbox.path("kb")).numbers().unwrap(), [1, 2, 4]);
        assert!(sandbox.path("kb/damaged/000003").exists());
        sandbox.run("run m.yaml").exits(0).says("3 added");
        sandbox.run("verify").exits(0);
    }
}

#[test]
fn with_no_sound_generation_the_archive_rebuilds_the_store() {
    let sandbox = three_generations();
    let facts = sandbox.facts();
    flip(&newest_file(&sandbox, "index", true));
    sandbox.run("rollback").exits(1).says("no earlier generation is sound");
    fs::rename(sandbox.path("kb/generations"), sandbox.path("lost")).unwrap();
    sandbox.run("run m.yaml --offline").exits(0);
    assert_eq!(sandbox.facts(), facts);
}

#[test]
fn an_older_damaged_generation_stops_no_write_and_takes_no_place() {
    let sandbox = three_generations();
    cut(&sandbox.path("kb/generations/000002/manifest.json"));
    sandbox.run("run m.yaml --keep 2").exits(0).says("nothing has changed");
    sandbox.run("history").exits(0).says("is damaged");
    sandbox.call(&["query", SUM, "--at", "1"]).exits(0);
    sandbox
        .write("kb/ontoscrape.json", sandbox.read("kb/ontoscrape.json").replace("\"keep\":2", "\"keep\":0"));
    sandbox.run("run m.yaml").exits(1).says("ontoscrape.json: its checksum is wrong");
}
