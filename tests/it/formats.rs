//! JSON, JSON Lines, XML, CSV and WARC, as people really save them.

use std::io::Write;

use crate::sandbox::{Sandbox, extract};

const CUPS: [&str; 2] = [r#"<Crème> <price> "2.125"^^<decimal>"#, r#"<Jug> <price> "7"^^<decimal>"#];

fn mapping(each: &str, name: &str, price: &str) -> String {
    format!(
        "entities: {{e: {{each: '{each}', id: '{{name}}', fields: {{name: {name}}}, properties: {{ex:price: {{{price}, type: decimal}}}}}}}}"
    )
}

/// One response in a WARC file.
pub fn record(path: &str, response: &[u8]) -> Vec<u8> {
    let head = format!(
        "WARC/1.0\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:test:{path}>\r\nWARC-Date: 2031-03-09T10:00:00Z\r\nWARC-Target-URI: <http://shop.test/{path}>\r\nContent-Length: {}\r\n\r\n",
        response.len()
    );
    [head.as_bytes(), response, b"\r\n\r\n"].concat()
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn csv_reads_alike_however_it_was_saved() {
    let clean = "Name,Price\nCrème,2.125\nJug,7\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{}", clean.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, content) in [
        ("a.csv", clean.as_bytes().to_vec()),
        ("a.CSV", "\u{feff}Price list\r\n\r\n NAME ;price\r\nCrème;2.125\r\n;\r\nJug;7".into()),
        ("a.csv", b"Name,Price\nCr\xe8me,2.125\nJug,7\n".to_vec()),
        ("a.txt", utf16),
        ("a.csv.gz", gzip(clean.as_bytes())),
        ("a.csv.zst", zstd::encode_all(clean.as_bytes(), 1).unwrap()),
    ] {
        assert_eq!(
            extract(name, content, &mapping("row", "{column: Name}", "column: Price")).exits(0).facts(),
            CUPS,
            "{name}"
        );
    }
}

#[test]
fn json_numbers_are_not_read_by_the_locale() {
    let rows = [r#"{"name": "Crème", "price": 2.125}"#, r#"{"name": ["Jug"], "price": "7,0", "more": null}"#];
    let array = format!(r#"{{"items": [{}]}}"#, rows.join(","));
    for (name, content, each) in [
        ("a.json", array.clone(), "$.items"),
        ("a.json", array, "$.items[*]"),
        ("a.jsonl", rows.join("\n\n"), "$"),
        ("a.jsonl", rows.join("\r\n"), "row"),
        ("a.json", rows.join("\n"), "$[*]"),
    ] {
        assert_eq!(
            extract(name, content, &format!("locale: de\n{}", mapping(each, "$.name", "json: $.price")))
                .exits(0)
                .facts(),
            CUPS,
            "{name} {each}"
        );
    }
}

#[test]
fn a_bad_line_is_reported_and_the_rest_is_read() {
    let ran = extract(
        "a.jsonl",
        "{\"n\": \"a\"}\n{\"n\": \n{\"n\": {\"x\": 1}}\n{\"n\": \"b\"}",
        "entities: {e: {properties: {ex:n: $.n}}}",
    );
    let ran = ran.exits(3).says("line 2 is not JSON").says("line 3: this is an object");
    assert_eq!(ran.objects(), [r#""a""#, r#""b""#]);
    assert_ne!(ran.facts()[0].split(' ').next(), ran.facts()[1].split(' ').next());
}

#[test]
fn xml_is_read_with_selectors() {
    let xml = b"<?xml version='1.0' encoding='ISO-8859-1'?><root xmlns:p='urn:p'><Item name='Cr\xe8me'><p:price>2.125</p:price></Item><Item name='Jug'><p:price><![CDATA[7]]></p:price></Item></root>";
    assert_eq!(
        extract("a.xml", xml, &mapping("root > Item", "'@name'", "css: price")).exits(0).facts(),
        CUPS
    );
    extract("a.xml", "<root><Item></root>", &mapping("Item", "'@name'", "css: price"))
        .exits(1)
        .says("a/a.xml");
}

#[test]
fn a_folder_gives_only_the_files_that_the_mapping_can_read() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a/1.html", "<p>a")
        .write("a/deep/2.htm", "<p>b")
        .write("a/answers.json", "{")
        .write("a/logo.png", [0x89, 0])
        .write("a/.hidden.html", "<p>c");
    sandbox.mapping("entities: {e: {properties: {ex:p: p}}}");
    assert_eq!(sandbox.run("extract m.yaml a --format ntriples").exits(0).objects(), [r#""a""#, r#""b""#]);
    assert_eq!(sandbox.run("extract m.yaml a/**/*.htm --format ntriples").exits(0).objects(), [r#""b""#]);
    sandbox.run("run m.yaml --input absent").exits(1).says("no such file or folder");
    assert!(!sandbox.path("kb").exists());
}

#[test]
fn a_warc_file_gives_its_pages_and_a_broken_one_deletes_nothing() {
    let records = [
        record("cup", b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n<p>C\r\n2\r\nup\r\n0\r\n\r\n"),
        record("lost", b"HTTP/1.1 404 Not Found\r\nContent-Type: text/html\r\n\r\n<p>Not found"),
        record("jug", &[&b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\n\r\n"[..], &gzip(b"<p>Jug")].concat()),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("a.warc.gz", records.iter().flat_map(|record| gzip(record)).collect::<Vec<_>>());
    sandbox
        .mapping("source: {start: a.warc.gz}\nentities: {e: {id: '{$url}', properties: {ex:p: p}}}")
        .run("run m.yaml")
        .exits(0);
    let facts = sandbox.facts();
    assert_eq!(facts, [r#"<http://shop.test/cup> <p> "Cup""#, r#"<http://shop.test/jug> <p> "Jug""#]);
    sandbox
        .write("a.warc.gz", [gzip(&records[0]), gzip(&records[1])[..30].to_vec()].concat())
        .run("run m.yaml")
        .exits(3)
        .says("WARC file is broken");
    for rest in [&b"WARC/1.0\r\nWARC-Type: resp"[..], b"not a record"] {
        sandbox
            .write("a.warc.gz", [&records[0], rest].concat())
            .run("run m.yaml")
            .exits(3)
            .says("WARC file is broken");
    }
    assert_eq!(sandbox.facts(), facts);
}

#[test]
fn a_capture_of_a_fault_keeps_the_page_unless_a_second_try_follows() {
    let (sandbox, fault) = (Sandbox::new(), record("cup", b"HTTP/1.1 503 Busy\r\n\r\n"));
    let page = |path, text| {
        record(path, format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>{text}").as_bytes())
    };
    sandbox.mapping("source: {start: a.warc}\nentities: {e: {id: '{$stem}', properties: {ex:p: p}}}");
    sandbox
        .write("a.warc", [fault.clone(), page("cup", "Cup"), page("jug", "Jug")].concat())
        .run("run m.yaml")
        .exits(0);
    sandbox
        .write("a.warc", [fault, page("jug", "Jug")].concat())
        .run("run m.yaml")
        .exits(3)
        .says("recorded only with an error");
    assert_eq!(sandbox.facts().len(), 2);
}

#[test]
fn odd_file_names_are_read_or_accounted_for() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = Sandbox::new();
    sandbox
        .write("p[1]/a/item.php?id=3", "<p>a")
        .write("p[1]/a/index.html?page=2", "<p>b")
        .write("p[1]/a/index.html.bak", "<p>c");
    std::os::unix::fs::symlink("absent", sandbox.path("p[1]/a/logo.png")).unwrap();
    let mapping = sandbox.mapping("source: {start: '?', address: {a: 'http://shop.test/'}}\nentities: {e: {id: '{$url}', properties: {ex:p: p}}}").read("m.yaml");
    sandbox.write("p[1]/m.yaml", mapping).run("run p[1]/m.yaml").exits(0).says("1 in a format");
    assert_eq!(
        sandbox.facts(),
        [r#"<http://shop.test/index.html?page=2> <p> "b""#, r#"<http://shop.test/item.php?id=3> <p> "a""#]
    );
    std::fs::write(sandbox.path("p[1]/a").join(std::ffi::OsStr::from_bytes(b"\xe9.html")), "<p>d").unwrap();
    sandbox.run("run p[1]/m.yaml").exits(3).says("name is not UTF-8");
}

#[test]
fn records_show_each_field() {
    let sandbox = Sandbox::with_examples();
    let ran =
        sandbox.run("extract mappings/movies.yaml examples/pages/movie.xml --format records").exits(0).json();
    assert_eq!(ran["fields"]["code"][0], "tt0064665");
    assert_eq!(ran["nested"][0]["fields"]["movie:name"][0], "John Schlesinger");
}

#[test]
fn rdf_xml_is_read_in_its_encoding_and_only_if_it_is_whole() {
    let sandbox = Sandbox::new();
    let whole = b"<?xml version='1.0' encoding='ISO-8859-1'?>
        <!DOCTYPE r [<!ENTITY site \"http://shop.test/\"><!ENTITY id \"&site;id/\">]>
        <r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='http://shop.test/ns#'>
        <r:Description r:about='&id;a'><name>Cr\xe8me</name></r:Description></r:RDF>";
    sandbox.write("a.rdf", whole).run("load a.rdf").exits(0);
    for length in [0, whole.len() - "</r:RDF>".len()] {
        sandbox.write("a.rdf", &whole[..length]).run("load a.rdf").exits(1).says("ends before its root");
    }
    assert_eq!(sandbox.facts(), ["<a> <name> \"Crème\""]);
}
