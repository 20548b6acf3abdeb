//! A refresh skips the rows that it knows, and still gives what a first run gives.

use crate::sandbox::Sandbox;

const ENTITIES: &str = "entities:
  item:
    each: row
    a: ex:Item
    id: '{id}'
    fields: {id: {column: id}, kind: {column: kind}}
    where: ?kind != 'hidden'
    properties:
      ex:name: {column: name}
      ex:price: {column: price, type: decimal}
      ex:size: {column: size, type: int}
      ex:kind: {id: 'kind/{kind}', properties: {ex:label: {column: kind}}}
";

fn row(id: usize, random: &mut fastrand::Rng) -> [String; 5] {
    let kind = match random.u8(..40) {
        0 => "hidden".to_owned(),
        1 => format!("rare {}", random.u8(..60)),
        _ => "common".to_owned(),
    };
    let size = if random.bool() { random.u8(..).to_string() } else { String::new() };
    [id.to_string(), format!("Item {}", random.u32(..)), format!("{}.5", random.u16(1..900)), size, kind]
}

fn write(sandbox: &Sandbox, header: &str, rows: &[[String; 5]]) {
    sandbox.write("a.csv", rows.iter().fold(format!("{header}\n"), |all, row| all + &row.join(";") + "\n"));
}

/// The facts, and the page's entry in the page table without what differs from run to run.
fn state(sandbox: &Sandbox, store: &str) -> (Vec<String>, serde_json::Value) {
    let generation = ontoscrape::KnowledgeBase::at(sandbox.path(store)).current().unwrap();
    let mut files = std::fs::read_dir(generation.path()).unwrap().map(|entry| entry.unwrap().path());
    let layer = files.find(|path| path.to_string_lossy().ends_with(".pages.zst")).unwrap();
    let table: serde_json::Value =
        serde_json::from_slice(&zstd::decode_all(std::fs::File::open(layer).unwrap()).unwrap()).unwrap();
    let entry = table["m"].as_object().unwrap().values().next().unwrap();
    let parts = serde_json::json!([entry["profile"], entry["listing"]["records"], entry["listing"]["last"]]);
    (sandbox.run(&format!("export --format ntriples --store {store}")).exits(0).facts(), parts)
}

#[track_caller]
fn refresh_and_compare(sandbox: &Sandbox) {
    let _ = std::fs::remove_dir_all(sandbox.path("fresh"));
    let codes =
        ["kb", "fresh"].map(|store| sandbox.run(&format!("run m.yaml --accept --store {store}")).code);
    assert!(codes[0] == codes[1] && [0, 3].contains(&codes[0]), "{codes:?}");
    assert!(state(sandbox, "kb") == state(sandbox, "fresh"));
}

#[test]
fn any_series_of_edits_gives_the_state_of_a_first_run() {
    let (sandbox, random) = (Sandbox::new(), &mut fastrand::Rng::with_seed(1));
    sandbox.mapping(&format!("source: {{start: a.csv}}\n{ENTITIES}"));
    let (mut rows, mut header) =
        (Vec::from_iter((0..3000).map(|id| row(id, random))), "id;name;price;size;kind");
    for step in 0..9 {
        for _ in 0..30 {
            let (at, other) = (random.usize(..rows.len()), random.usize(..rows.len()));
            match random.u8(..5) {
                0 => rows[at] = row(at, random),
                1 => rows.insert(at, row(3000 + other, random)),
                2 => rows.insert(at, rows[other].clone()),
                3 => rows.swap(at, other),
                _ => _ = rows.remove(at),
            }
        }
        match step {
            2 => _ = sandbox.run("compact").exits(0),
            4 => _ = sandbox.run("rollback").exits(0),
            5 => rows[7][2] = "on request".to_owned(),
            7 => header = "name;id;price;size;kind",
            _ => {}
        }
        write(&sandbox, header, &rows);
        refresh_and_compare(&sandbox);
        assert_eq!(std::fs::read_dir(sandbox.path("kb/cache")).unwrap().count(), 1);
    }
}

#[test]
fn a_row_that_depends_on_others_is_read_again() {
    for (property, first, later) in [
        // The first row decides how the others' separators are read.
        ("{column: a, type: decimal}", "1.5", "1,5"),
        ("{column: a, carry: true}", "x", "y"),
        ("{template: '{$index}'}", "x", "x\n0;inserted"),
    ] {
        let sandbox = Sandbox::new();
        let fields = "each: row, id: '{id}', fields: {id: {column: id}}";
        sandbox.mapping(&format!("source: {{start: a.csv}}\nentities: {{e: {{{fields}, a: ex:E, properties: {{ex:a: {property}}}}}}}"));
        let rest =
            |id| format!("{id};{}\n", if id % 2 == 0 && property.contains("decimal") { "1.250" } else { "" });
        for value in [first, later] {
            sandbox.write("a.csv", format!("id;a\n1;{value}\n") + &(2..5000).map(rest).collect::<String>());
            refresh_and_compare(&sandbox);
        }
    }
}
