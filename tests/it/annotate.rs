//! The annotator: its server, and its page in a real browser.

use serde_json::{Value as Json, json};

use crate::browser::Tab;
use crate::sandbox::Sandbox;
use crate::server::{Answer, Server, eventually};
use crate::site::{SHOP_ONTOLOGY, Site};

const COMMAND: &str = "annotate --ontology o.ttl --base http://shop.test/id/ --output mappings/tea.yaml";
const FRAME: &str = "document.querySelector('iframe')?.contentDocument";
const TEAS: [(&str, &str); 4] =
    [("Assam", "4.50"), ("Sencha", "6.25"), ("Rooibos", "3.10"), ("Oolong", "8.75")];

/// A list of teas, and an advertisement that looks like one of them.
fn teas(head: &str) -> String {
    let item = |name, price| format!("<li class=item><h3>{name}</h3><p class=price>£{price}</p></li>");
    let items = TEAS.map(|(name, price)| item(name, price)).concat();
    let advertisement = item("Gift card", "20.00");
    format!(
        "<!doctype html><title>Teas</title><style>h3 {{ color: rgb(0, 90, 0) }} li {{ display: inline-block }}</style>
        {head}<h1>Teas</h1><ul class=teas>{items}</ul><ul class=sponsored>{advertisement}</ul>"
    )
}

/// Each way in which a page can run something, load something or lead away.
fn reaching_out(to: &str) -> String {
    format!(
        "<meta http-equiv=refresh content='0; url={to}'><base href={to}><link rel=stylesheet href={to}>
        <link rel=prefetch href={to}><script src={to}></script><script>fetch('{to}'); top.ran = true</script>
        <style>@import '{to}'; @font-face {{ font-family: f; src: url({to}) }}
            body {{ background: url({to}); font-family: f }}</style>
        <img src={to} srcset='{to} 2x' onerror='top.ran = true'><iframe src={to}></iframe><object data={to}></object>
        <video poster={to} src={to}></video><svg><image href={to} /><a href={to}><text>x</text></a></svg>
        <noscript><img src={to}></noscript><p style='background: url({to})'><a href={to} ping={to}>Away</a>
        <form action={to}><button formaction={to}>Send</button></form>"
    )
}

/// The running annotator, and its token.
fn start(sandbox: &Sandbox, pages: &str) -> (Server, String) {
    sandbox.ontology(SHOP_ONTOLOGY);
    let server = Server::start(sandbox, &format!("{COMMAND} {pages}"));
    let token = eventually("the token", || {
        Some(sandbox.read("server.log").split_once("#token=")?.1.split_once('\n')?.0.to_owned())
    });
    (server, token)
}

fn post(server: &Server, token: &str, path: &str, marks: &Json) -> Answer {
    let headers = [("authorization", &*format!("Bearer {token}")), ("content-type", "application/json")];
    server.request("POST", path, &headers).body(marks.to_string()).into()
}

fn marks(term: &str, value: &str) -> Json {
    json!({"is_list": true, "types": {}, "pages": [{"records": [{term: [value]}], "rejected": {}}]})
}

/// Clicks, with the mouse, the last element in the frame that has this text.
fn click_on_page(tab: &mut Tab, text: &str) {
    let middle = tab.until(&format!(
        "[...{FRAME}.querySelectorAll('body *')].filter(it => it.textContent == {text:?}).slice(-1)
            .map(it => (it.scrollIntoView({{block: 'center'}}), it.getBoundingClientRect()))
            .map(box => [box.x + box.width / 2, box.y + box.height / 2 + stage.offsetTop])[0]"
    ));
    tab.click_at(&middle);
    tab.until(&format!("document.getElementById('value')?.value == {text:?}"));
}

#[track_caller]
fn sees_lit(tab: &mut Tab, texts: &str) {
    tab.until(&format!(
        "[...{FRAME}.querySelectorAll('[data-ontoscrape-mark]:not([data-ontoscrape-mark=rejected])')]
            .map(it => it.textContent).join(' ') == {texts:?}"
    ));
}

fn extracted(sandbox: &Sandbox) -> Vec<String> {
    sandbox.run("extract mappings/tea.yaml --format ntriples").exits(0).objects()
}

#[test]
#[ignore = "needs Chromium"]
fn clicks_lead_to_a_mapping_and_the_page_reaches_nobody() {
    let (sandbox, outside) = (Sandbox::new(), Site::new());
    sandbox.write("teas.html", teas(&reaching_out(&outside.url("/seen"))));
    let (server, token) = start(&sandbox, "teas.html");
    let mut tab = Tab::open(&format!("{}#token={token}", server.url));
    tab.call(
        "Emulation.setDeviceMetricsOverride",
        json!({"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": false}),
    );
    for live in ["Away", "Send"] {
        click_on_page(&mut tab, live);
    }
    assert_eq!(tab.until(&format!("getComputedStyle({FRAME}.querySelector('h3')).color")), "rgb(0, 90, 0)");

    click_on_page(&mut tab, "Assam");
    tab.click("[role=option]", "ex:name");
    sees_lit(&mut tab, "Assam Sencha Rooibos Oolong Gift card");
    click_on_page(&mut tab, "£4.50");
    tab.click("[role=option]", "ex:price");
    tab.sees("#summary", "5 records, 10 values");
    click_on_page(&mut tab, "Gift card");
    tab.click("button", "Reject");
    sees_lit(&mut tab, "Assam £4.50 Sencha £6.25 Rooibos £3.10 Oolong £8.75");
    tab.sees("#view tr:last-child", "Oolong×8.75");

    sandbox.write("mappings/tea.yaml", "mine");
    tab.click("button", "Save");
    tab.sees(".notice", "would replace mappings/tea.yaml");
    assert_eq!(sandbox.read("mappings/tea.yaml"), "mine");
    tab.click("button", "Replace");
    tab.sees(".notice", "Saved");
    let values = TEAS.map(|(name, price)| {
        [format!("\"{name}\""), format!("\"{}\"^^<decimal>", price.trim_end_matches('0'))]
    });
    assert_eq!(extracted(&sandbox), values.concat());

    assert_eq!(tab.until("typeof ran"), "undefined");
    assert_eq!(json!(tab.errors()), json!([]));
    assert_eq!(outside.requests().len(), 0);
}

#[test]
#[ignore = "needs Chromium"]
fn keys_alone_annotate_a_fetched_page_with_a_new_term() {
    let (sandbox, site) = (Sandbox::new(), Site::new());
    site.page("/assam", "<h1>Assam</h1><dl><dt>Origin<dd>India<dt>Leaf<dd>Broken</dl>");
    site.page("/sencha", "<h1>Sencha</h1><dl><dt>Leaf<dd>Whole<dt>Origin<dd>Japan</dl>");
    let (server, token) = start(&sandbox, &format!("{} {}", site.url("/assam"), site.url("/sencha")));
    let mut tab = Tab::open(&format!("{}#token={token}", server.url));
    tab.sees("#chooser", "Click a value");
    tab.press("/");
    tab.write("origin");
    for key in ["Enter", "ArrowDown", "Enter"] {
        tab.press(key);
    }
    tab.until("document.activeElement.id == 'term'");
    tab.write("grown in");
    tab.press("Enter");
    tab.sees("#view", "my:grownIn1India×2Japan");

    tab.call("Page.reload", json!({}));
    tab.until("performance.getEntriesByType('navigation')[0].type == 'reload'");
    sees_lit(&mut tab, "India");
    tab.until("!save.disabled");
    tab.press("Ctrl+s");
    tab.sees(".notice", "Saved");
    assert_eq!(site.requests().len(), 2);
    assert_eq!(extracted(&sandbox), ["\"India\"", "\"Japan\""]);
    assert_eq!(json!(tab.errors()), json!([]));
}

#[test]
fn the_saved_examples_give_the_saved_mapping_and_edits_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("teas.html", teas(""));
    let (server, token) = start(&sandbox, "teas.html");
    for value in ["Assam", "Sencha"] {
        post(&server, &token, "save", &marks("ex:name", value)).is(200).says("written");
    }
    sandbox.run("learn mappings/tea.examples.yaml --output mappings/again.yaml").exits(0);
    assert_eq!(sandbox.read("mappings/again.yaml"), sandbox.read("mappings/tea.yaml"));

    sandbox.write("mappings/tea.yaml", "edited");
    let answer = post(&server, &token, "save", &marks("ex:name", "Oolong")).json();
    assert_eq!(answer, json!({"taken": ["mappings/tea.yaml"]}));
    assert_eq!(sandbox.read("mappings/tea.yaml"), "edited");
    assert!(!sandbox.read("mappings/tea.examples.yaml").contains("Oolong"));
    assert_eq!(server.stop(), Some(0));
}

#[test]
fn only_the_holder_of_the_token_gets_a_page_and_it_names_no_address() {
    let (sandbox, outside) = (Sandbox::new(), Site::new());
    sandbox.write("teas.html", teas(&reaching_out(&outside.url("/seen"))));
    let (server, token) = start(&sandbox, "teas.html");
    let bearer = ("authorization", &*format!("Bearer {token}"));
    for path in ["session", "pages/0", "pages/0/1"] {
        server.get(path, &[]).is(401);
        assert!(!server.get(path, &[bearer, ("origin", "http://shop.test")]).is(403).body.contains("--"));
    }
    for path in ["learn", "save"] {
        post(&server, "guess", path, &marks("ex:name", "Assam")).is(401);
    }
    let replica = server.get("pages/0", &[bearer]).is(200).json();
    let mentions = replica["nodes"].as_array().unwrap().iter().map(Json::to_string);
    let mentions: Vec<String> =
        mentions.filter(|node| node.contains(&outside.host) || node.contains("top.ran")).collect();
    assert!(
        mentions.len() == 2 && mentions.iter().all(|style| style.contains("background: url")),
        "{mentions:?}"
    );
    assert!(server.get("frame", &[]).header("content-security-policy").contains("default-src 'none'"));

    server.get("pages/1", &[bearer]).is(400).says("no page 1");
    server.get("pages/0/9999", &[bearer]).is(400).says("no node");
    post(&server, &token, "learn", &marks("ex:nmae", "Assam")).is(400).says("ex:name");
}

#[test]
fn what_cannot_be_annotated_is_refused_before_listening() {
    let sandbox = Sandbox::new();
    sandbox.write("teas.html", teas("")).write("teas.json", "{\"teas\": []}");
    for (arguments, code, message) in [
        ("teas.json", 2, "is not HTML"),
        ("none.html", 1, "none.html"),
        ("teas.html --ontology none.ttl", 2, "none.ttl"),
        ("teas.html --base tea", 2, "not an absolute IRI"),
        ("teas.html --output .", 2, "is a folder"),
    ] {
        sandbox.run(&format!("annotate {arguments}")).exits(code).says(message);
    }
}
