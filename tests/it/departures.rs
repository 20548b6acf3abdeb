//! Pages leave only when a sound site says so.

use crate::sandbox::Sandbox;
use crate::site::{PRICES, Reply, SHOP_ONTOLOGY, Site, list, product, shop, shop_mapping};

fn names(sandbox: &Sandbox) -> String {
    sandbox.rows("SELECT ?name { [] ex:name ?name } ORDER BY ?name").join(" ")
}

/// `/list` leads to two products and to `/more`, which leads to twelve.
fn two_lists() -> (Site, Sandbox) {
    let (site, many) = (Site::new(), (0..12).map(|number| format!("/p{number}")).collect::<Vec<_>>());
    site.page("/list", &list(&["cup", "jug", "more"])).page("/more", &list(&many));
    for path in many.iter().map(String::as_str).chain(["/cup", "/jug"]) {
        site.page(path, &product(&path[1..], 5));
    }
    let sandbox = shop(&site, "");
    sandbox.run("run m.yaml").exits(0);
    (site, sandbox)
}

#[test]
fn a_page_whose_new_address_fails_keeps_its_facts() {
    let site = Site::new();
    site.page("/list", &list(&["cup?sid=1"])).page("/cup?sid=1", &product("Cup", 5));
    let sandbox = shop(&site, "");
    sandbox.run("run m.yaml").exits(0);
    site.page("/list", &list(&["cup?sid=2"]));
    for reply in
        [Reply::status(403), Reply::status(403), Reply::html("<p>Over quota"), Reply::html("<p>Over quota")]
    {
        site.reply("/cup?sid=2", reply);
        sandbox.run("run m.yaml").exits(3);
        assert_eq!(sandbox.rows(PRICES), ["Cup,5"]);
    }
    site.page("/cup?sid=2", &product("Cup", 6));
    sandbox.run("run m.yaml").exits(0);
    assert_eq!(sandbox.rows(PRICES), ["Cup,6"]);
}

#[test]
fn a_link_that_was_always_broken_does_not_keep_other_pages() {
    let site = Site::new();
    site.page("/list", &list(&["cup", "jug", "bad"]))
        .page("/cup", &product("Cup", 5))
        .page("/jug", &product("Jug", 7))
        .reply("/bad", Reply::status(403));
    let sandbox = shop(&site, "");
    sandbox.run("run m.yaml").exits(3);
    site.page("/list", &list(&["cup", "bad"]));
    sandbox.run("run m.yaml").exits(3);
    assert_eq!(names(&sandbox), "Cup");
}

#[test]
fn most_of_a_site_cannot_leave_unnoticed() {
    let faults: [fn(&Site); 3] = [
        |site| _ = site.reply("/more", Reply::status(404)),
        |site| _ = site.page("/list", &list(&["cup", "jug"])),
        |site| {
            (0..12).for_each(|number| {
                _ = site
                    .page("/home", &product("Featured", 1))
                    .reply(&format!("/p{number}"), Reply::redirect("/home"))
            })
        },
    ];
    for fault in faults {
        let (site, sandbox) = two_lists();
        let before = sandbox.facts();
        fault(&site);
        for _ in 0..2 {
            sandbox.run("run m.yaml").exits(3).says("--accept");
            assert_eq!(sandbox.facts(), before);
        }
        sandbox.run("run m.yaml --accept").exits(0);
        assert!(sandbox.rows(PRICES).len() <= 3);
    }
}

#[test]
fn a_page_that_is_held_for_a_contradiction_drops_none_of_its_links() {
    let site = Site::new();
    site.page("/a/cup", &(product("Cup", 5) + &list(&["/cup", "/jug"]))).page("/list", &list(&["a/cup"]));
    site.page("/cup", &product("Cup", 5)).page("/jug", &product("Jug", 7));
    let sandbox = shop(&site, "");
    sandbox.run("run m.yaml").exits(0);
    site.page("/a/cup", &(product("Cup", 9) + &list(&["/cup"])));
    sandbox.run("run m.yaml").exits(3).says("contradiction");
    assert_eq!(sandbox.rows(PRICES), ["Cup,5", "Jug,7"]);
}

#[test]
fn what_only_a_rejected_version_led_to_goes_when_the_page_recovers() {
    let (site, sound) = (Site::new(), product("Shop", 1) + &list(&["cup"]));
    site.page("/list", &sound).page("/cup", &product("Cup", 5)).page("/spam", &product("Spam", 0));
    let sandbox = shop(&site, "");
    sandbox.run("run m.yaml").exits(0);
    site.page("/list", &list(&["cup", "spam"]));
    sandbox.run("run m.yaml").exits(3);
    sandbox.call(&["run", "m.yaml", "--input", &site.url("/cup")]).exits(0);
    sandbox.run("status").says("held: ");
    assert_eq!(names(&sandbox), "Cup Shop Spam");
    site.page("/list", &sound);
    sandbox.run("run m.yaml").exits(0);
    assert_eq!(names(&sandbox), "Cup Shop");
}

#[test]
fn an_input_that_the_crawl_has_found_is_an_ordinary_page() {
    let (site, sandbox) = two_lists();
    sandbox.call(&["run", "m.yaml", "--input", &site.page("/new", &product("New", 1)).url("/new")]).exits(0);
    for (links, has_new) in [(&["cup", "jug", "more", "new"][..], true), (&["cup", "jug", "more"], false)] {
        site.page("/list", &list(links));
        sandbox.run("run m.yaml").exits(0);
        assert_eq!(names(&sandbox).contains("New"), has_new);
    }
}

#[test]
fn a_replay_does_not_bring_back_what_robots_txt_forbade() {
    let (site, sandbox) = two_lists();
    site.reply("/robots.txt", Reply::of("text/plain", "User-agent: *\nDisallow: /cup"));
    sandbox.run("run m.yaml").exits(0).says("1 gone");
    sandbox.run("run m.yaml --offline").exits(0).says("nothing has changed");
}

#[test]
fn a_redirect_to_a_forbidden_login_page_deletes_nothing() {
    let (site, sandbox) = two_lists();
    site.reply("/robots.txt", Reply::of("text/plain", "User-agent: *\nDisallow: /login"));
    site.reply("/cup", Reply::redirect("/login"));
    sandbox.run("run m.yaml").exits(3).says("robots.txt after a redirect");
    assert_eq!(sandbox.rows(PRICES).len(), 14);
}

#[test]
fn one_site_that_is_down_does_not_stop_another_and_a_query_sees_what_has_left() {
    let (site, sandbox) = two_lists();
    let details = "source: {start: 'URL/{name}', query: 'SELECT ?name { [] ex:wanted ?name }'}\nentities: {e: {properties: {ex:title: h1}}}";
    sandbox.write("d.yaml", format!("{}{}", crate::sandbox::HEAD, details.replace("URL", &site.url(""))));
    sandbox.write(
        "w.yaml",
        format!(
            "{}source: {{start: w}}\nentities: {{e: {{properties: {{ex:wanted: p}}}}}}",
            crate::sandbox::HEAD
        ),
    );
    sandbox.write("w/1.html", "<p>cup").write("w/2.html", "<p>jug").run("run m.yaml w.yaml d.yaml").exits(0);
    std::fs::remove_file(sandbox.path("w/2.html")).unwrap();
    site.reply("/list", Reply::status(403));
    sandbox.run("run m.yaml w.yaml d.yaml").exits(3).says("403");
    assert_eq!(
        (sandbox.rows("SELECT ?title { [] ex:title ?title }"), sandbox.rows(PRICES).len()),
        (vec!["cup".to_owned()], 14)
    );
}

#[test]
fn a_mended_mapping_corrects_the_kept_record_of_the_current_version() {
    let sandbox = Sandbox::new();
    let mapping = |selector| {
        format!(
            "source: {{start: a.html}}\nentities: {{seen: {{keep: true, id: 'o/{{$fetched}}', properties: {{ex:price: {selector}}}}}}}"
        )
    };
    sandbox.write("a.html", "<i>1</i><b>10</b>").mapping(&mapping("i")).run("run m.yaml").exits(0);
    sandbox.write("a.html", "<i>2</i><b>20</b>").run("run m.yaml").exits(0);
    sandbox.mapping(&mapping("b")).run("run m.yaml").exits(0);
    assert_eq!(sandbox.rows("SELECT ?price { ?seen ex:price ?price } ORDER BY ?price"), ["1", "20"]);
}

#[test]
fn a_deleted_input_is_held_when_the_mapping_changes_until_that_is_accepted() {
    let sandbox = Sandbox::new();
    sandbox
        .ontology(SHOP_ONTOLOGY)
        .mapping(&shop_mapping("cup.html", ""))
        .write("cup.html", product("Cup", 5))
        .write("jug.html", product("Jug", 7));
    sandbox.run("run m.yaml --input jug.html").exits(0);
    std::fs::remove_file(sandbox.path("jug.html")).unwrap();
    sandbox
        .write("m.yaml", sandbox.read("m.yaml") + "# edited")
        .run("run m.yaml")
        .exits(3)
        .says("no copy of the page");
    sandbox.run("run m.yaml --accept").exits(0);
    assert_eq!(names(&sandbox), "Cup");
}

/// Three list pages, each with five products, and a mapping with a `follow` for each kind of link.
fn paged(site: &Site, next: &str) -> String {
    for page in 0..3 {
        let items = (0..5).map(|item| format!("/p{page}{item}")).collect::<Vec<_>>();
        items.iter().for_each(|path| _ = site.page(path, &product(&format!("Item {path}"), 5)));
        let more =
            if page < 2 { format!("<a {next} href=/list{}>next</a>", page + 1) } else { String::new() };
        site.page(&format!("/list{page}"), &format!("<ul>{}</ul>{more}", list(&items)));
    }
    shop_mapping(&format!("'{}'", site.url("/list0")), "")
        .replace("follow: a", "follow: [ul a, 'a[rel=next]']")
}

#[test]
fn a_follow_that_stops_finding_links_removes_nothing() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    let mapping = paged(&site, "rel=next");
    sandbox.ontology(SHOP_ONTOLOGY).mapping(&mapping).run("run m.yaml").exits(0);
    let before = names(&sandbox);
    for (right, typo, complaint) in
        [("rel=next", "rel=nxt", "`a[rel=nxt]`) finds no link"), ("ul a", "ol a", "`ol a`) finds no link")]
    {
        for _ in 0..2 {
            sandbox.mapping(&mapping.replace(right, typo)).run("run m.yaml").exits(3).says(complaint);
            assert_eq!(names(&sandbox), before);
        }
        sandbox.mapping(&mapping).run("run m.yaml").exits(0);
    }
    paged(&site, "class=next");
    sandbox.run("run m.yaml").exits(3).says("finds no link, but");
    assert_eq!(names(&sandbox), before);
    sandbox.run("run m.yaml --accept").exits(0).says(&format!("gone: {}", site.url("/list1")));
    assert_eq!(sandbox.rows(PRICES).len(), 5);
}

#[test]
fn a_page_that_an_edited_mapping_does_not_fit_is_held_for_that_reason() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    let mapping = paged(&site, "rel=next");
    sandbox.ontology(SHOP_ONTOLOGY).mapping(&mapping).run("run m.yaml").exits(0);
    let ran = sandbox.mapping(&mapping.replace(".price", ".prize")).run("run m.yaml").exits(3);
    ran.says("`ex:price` (m.yaml:10, `.prize`) matches nothing").says("pages: 18 read, 15 held");
}

#[test]
fn an_outage_that_answers_200_everywhere_is_not_taken_for_data() {
    for outage in [Reply::html(product("Back soon", 1)), Reply::redirect("/outage")] {
        let (site, sandbox) = (Site::new(), Sandbox::new());
        sandbox.ontology(SHOP_ONTOLOGY).mapping(&paged(&site, "rel=next")).run("run m.yaml").exits(0);
        let before = sandbox.facts();
        site.page("/outage", &product("Back soon", 1));
        (0..3).for_each(|item| _ = site.reply(&format!("/p0{item}"), outage.clone()));
        sandbox.run("run m.yaml").exits(3).says("now all give the same");
        assert_eq!(sandbox.facts(), before);
    }
}

/// A list whose pages hold ten products each, and lead to one another.
fn catalogue(site: &Site, paths: &[&str]) -> Sandbox {
    for (page, path) in paths.iter().enumerate() {
        let products = (0..10).map(|item| product(&format!("Item {page}{item}"), 5)).collect::<String>();
        site.page(path, &(products + &list(paths.get(page + 1..page + 2).unwrap_or_default())));
    }
    let (sandbox, mapping) = (Sandbox::new(), shop_mapping(&format!("'{}'", site.url(paths[0])), ""));
    sandbox.ontology(SHOP_ONTOLOGY).mapping(&mapping.replace("{$stem}", "{ex:name}"));
    sandbox
}

#[test]
fn a_cursor_that_has_expired_removes_nothing() {
    let site = Site::new();
    let sandbox = catalogue(&site, &["/api", "/api?c=1", "/api?c=2"]);
    sandbox.run("run m.yaml").exits(0);
    catalogue(&site, &["/api", "/api?c=new"]);
    site.reply("/api?c=new", Reply::status(404));
    for _ in 0..2 {
        sandbox.run("run m.yaml").exits(3).says("20 records would go").says("[dead-link]");
        assert_eq!(sandbox.rows(PRICES).len(), 30);
    }
}

#[test]
fn a_long_list_may_lose_its_last_page() {
    let site = Site::new();
    let sandbox = catalogue(&site, &["/1", "/2", "/3"]);
    sandbox.run("run m.yaml").exits(0);
    catalogue(&site, &["/1", "/2"]);
    sandbox.run("run m.yaml").exits(0).says("1 gone");
    assert_eq!(sandbox.rows(PRICES).len(), 20);
}

#[test]
fn a_list_page_that_comes_up_empty_loses_none_of_its_records() {
    let site = Site::new();
    let names = (0..19).map(|at| format!("p{at}")).collect::<Vec<_>>();
    names.iter().for_each(|name| _ = site.page(&format!("/{name}"), &product(name, 5)));
    let page = |at: usize, items: &[String]| {
        let next = if at < 2 { format!("<a rel=next href=/list{}></a>", at + 1) } else { String::new() };
        let items = items.iter().map(|name| format!("<a class=item href=/{name}></a>")).collect::<String>();
        site.page(&format!("/list{at}"), &(items + &next));
    };
    names[1..].chunks(6).enumerate().for_each(|(at, items)| page(at, items));
    let sandbox = Sandbox::new();
    sandbox.mapping(&format!(
        "source: {{start: '{}', follow: [a.item, 'a[rel=next]']}}
entities: {{item: {{pages: '/p', id: '{{$stem}}', properties: {{ex:name: h1}}}}}}",
        site.url("/list0")
    ));
    sandbox.run("run m.yaml").exits(0);
    // A new record pushes one from the first page on to the empty one.
    page(0, &names[..6]);
    page(1, &[]);
    sandbox.run("run m.yaml").exits(3).says("found 6 links").says("[records-moved]").says(", 0 removed");
}
