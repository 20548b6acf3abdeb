//! Runs the differential checks of `oracle` on generated pages, html5lib's cases and real pages.

use super::page;
use crate::base::corpus;
use crate::base::html::oracle::generate::Random;
use crate::base::html::oracle::{check_page, check_selector};

/// `ONTOSCRAPE_CASES` asks for a longer run.
fn cases() -> u64 {
    std::env::var("ONTOSCRAPE_CASES").map_or(2000, |cases| cases.parse().unwrap())
}

#[test]
fn broken_markup_gives_the_same_results() {
    let mut pruned = 0;
    for seed in 0..cases() {
        let mut random = Random(seed);
        let markup = random.markup();
        pruned += check_page(&markup, &markup, 4, &mut random) as u64;
        let cut = &markup[..markup.floor_char_boundary(random.below(markup.len()))];
        check_page(cut, cut, 1, &mut random);
    }
    assert!(pruned > cases(), "only {pruned} trees were pruned");
}

#[test]
fn selectors_find_what_scraper_finds() {
    let mut compared = 0;
    for seed in 0..cases() {
        let mut random = Random(seed);
        let html = page(&random.markup());
        let selector = random.region(&html).selector;
        compared += u64::from(check_selector(&selector, html.tree.root()));
    }
    assert!(compared > cases() / 2);
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn html5lib_cases_give_the_same_results() {
    let (mut random, mut count) = (Random(1), 0);
    for file in corpus::path("rdf/html5lib/tree-construction").read_dir().unwrap() {
        let text = String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).into_owned();
        for case in text.split("#data\n").skip(1) {
            let markup = case.split("\n#errors").next().unwrap();
            check_page(markup, markup, 30, &mut random);
            count += 1;
        }
    }
    assert!(count > 1000, "only {count} cases");
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn real_pages_give_the_same_results() {
    const MAPPINGS: usize = 6;
    let (mut random, mut pages, mut pruned) = (Random(2), 0, 0);
    for entry in walkdir::WalkDir::new(corpus::path("pages")).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "html" || extension == "htm") {
            let markup = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
            pruned += check_page(&markup, &path.to_string_lossy(), MAPPINGS, &mut random);
            pages += 1;
        }
    }
    assert!(pruned > pages * MAPPINGS / 2, "{pruned} pruned trees for {pages} pages");
}
