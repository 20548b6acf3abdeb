//! The detectors, the judge and the planner, on pages in memory.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;
use oxigraph::model::Triple;

use super::{
    Baseline, Code, Evidence, Listing, Profile, Site, SitePage, Unsound, Version, examine, judge,
    plan_removals,
};
use crate::base::error::Result;
use crate::extract::mapping::{Checks, Mapping};
use crate::extract::reading::{self, Sink};
use crate::extract::source::{Page, PageCopy};
use crate::extract::translate::ExtractedFact;
use crate::extract::wrapper::Record;

const MAPPING: &str = "base: https://shop.test/id/\nprefixes: {ex: 'https://shop.test/ns#'}
entities:
  item:
    each: li
    id: '{id}'
    fields: {id: '@id'}
    properties:
      ex:name: h2
      ex:price: {css: .price, type: decimal}
      ex:stock: {css: .stock, type: integer}
      ex:day: {css: time, type: date, locale: en-GB}";
const ITEM: &str = "<li id=N><h2>Kettle NAME</h2><b class=price>£N.50</b><i class=stock>STOCK</i><time>02/03/2031</time></li>";

struct Read<'m> {
    mapping: &'m Mapping,
    page: Page,
    profile: Profile,
    listing: Listing,
    facts: Vec<Triple>,
}

impl Sink for (&Mapping, Listing, Vec<Triple>) {
    fn fact(&mut self, fact: ExtractedFact<'_>) {
        self.2.push(fact.triple);
    }

    fn document(&mut self, records: &[Record]) -> Result<()> {
        records.iter().for_each(|record| self.1.add(self.0, record, 0, false));
        Ok(())
    }
}

impl<'m> Read<'m> {
    fn new(mapping: &'m Mapping, markup: &str) -> Self {
        let page = PageCopy::new("https://shop.test/", Some("text/html"), markup.into()).unwrap();
        let (mut page, mut sink) =
            (page.open(mapping).unwrap().unwrap(), (mapping, Listing::default(), Vec::new()));
        let profile = reading::read(mapping, &page, false, &mut sink).unwrap().unwrap().profile;
        (page.hash, sink.1.is_terminated) = (markup.to_owned(), page.is_terminated());
        Self { mapping, page, profile, listing: sink.1, facts: sink.2 }
    }

    fn version(&self) -> Version<'_> {
        let Self { mapping, page, profile, listing, facts } = self;
        Version { hashes: (&page.hash, &mapping.hash), profile, listing, links: &[], facts }
    }
}

/// Items 10 and up, with one replacement made in those that `is_changed`.
fn items(count: usize, (from, to): (&str, &str), is_changed: impl Fn(usize) -> bool) -> Vec<String> {
    let item = |at: usize| {
        let item = if is_changed(at) { ITEM.replace(from, to) } else { ITEM.to_owned() };
        let name = format!("{}{}", char::from(b'A' + (at % 26) as u8), "o".repeat(1 + at / 26));
        item.replace("NAME", &name)
            .replace("STOCK", &(200 + at * 37 % 90).to_string())
            .replace('N', &(10 + at).to_string())
    };
    (0..count).map(item).collect()
}

/// The first code for each new page, which is compared with the old page at its position.
fn verdicts(old: &[String], new: &[String]) -> Vec<Option<Code>> {
    let mapping = Mapping::parse(MAPPING, "m.yaml").unwrap();
    let [old, new] = [old, new].map(|pages| pages.iter().map(|page| Read::new(&mapping, page)).collect_vec());
    let baseline = Baseline::new(old.iter().map(|page| (&page.profile, &page.listing)));
    let evidence = |(at, new): (usize, &Read)| {
        let old = old.get(at);
        let is_unchanged = old.is_some_and(|old| old.page.hash == new.page.hash);
        if is_unchanged {
            Evidence::default()
        } else {
            examine(&mapping, &new.page, &baseline, old.map(Read::version), new.version())
        }
    };
    let pages = new.iter().enumerate().map(evidence).collect_vec();
    let site = Evidence::sum(&mapping, &baseline, pages.iter());
    pages.iter().map(|page| judge(page, &site).first().map(|finding| finding.code)).collect()
}

#[test]
fn a_break_has_its_code_whatever_the_size_and_layout_of_the_site() {
    let breaks = [
        ("<b class=price>£N.50</b>", "", Code::FieldMissing),
        ("£N.50", "£N,5,0", Code::FieldMissing),
        ("£", "€", Code::UnitChanged),
        ("£N.50", "N50", Code::UnitChanged),
        ("STOCK", "STOCK000", Code::Outlier),
        ("Kettle NAME", "undefined", Code::Placeholder),
        ("Kettle NAME", "Kettle NAME Add to basket", Code::ValuesWrapped),
        ("02/03", "03/02", Code::DatesTransposed),
        ("02/03/2031", "01/01/1970", Code::Placeholder),
        ("Kettle NAME", "CafÃ© NAME", Code::Placeholder),
        ("<b class=price>£N.50</b>", "<s><b class=price>£N.50</b></s>", Code::CrossedOut),
        ("<time>", "<b class=price>£N</b><time>", Code::ExtraValues),
        ("</h2>", "</h2><h2>Jug</h2><h2>Pan</h2><h2>Pot</h2>", Code::ExtraValues),
        ("£N.50</b><i class=stock>STOCK", "£STOCK</b><i class=stock>N", Code::FieldsSwapped),
    ];
    for ((from, to, code), count) in breaks.into_iter().cartesian_product([9, 60]) {
        let (old, new) = (items(count, ("", ""), |_| false), items(count, (from, to), |_| true));
        assert_eq!(verdicts(&[old.concat()], &[new.concat()]), [Some(code)], "{to} in one list of {count}");
        assert_eq!(verdicts(&old, &new), vec![Some(code); count], "{to} on {count} pages");
    }
}

#[test]
fn honest_change_is_not_held() {
    let changes = [
        (("£N.50", "£7.25"), 1),
        (("STOCK", "0"), 1),
        (("£N.50", "N.50"), 1),
        (("02/03", "09/04"), 1),
        (("Kettle", "Update: Kettle"), 5),
        (("STOCK", "STOCK000"), 30),
        (("<b class=price>£N.50</b>", "<p>Sold out"), 4),
        (("£N.50", "Sold out"), 4),
        (("<b class=price>£N.50</b>", "<p>Sold out<aside>Try <b>£N.90</b></aside>"), 30),
    ];
    for (change, every) in changes {
        let (old, new) = (items(30, change, |_| false), items(30, change, |at| at % every == 0));
        assert_eq!(verdicts(&[old.concat()], &[new.concat()]), [None], "{change:?}");
        assert_eq!(verdicts(&old, &new), [None; 30], "{change:?}");
    }
}

#[test]
fn one_record_is_held_when_its_page_shows_the_break() {
    let changes = [
        (("class=price", "class=cost"), Code::FieldUnread),
        (("class=price>£N.50", "class=cost>£N.95"), Code::FieldUnread),
        (("£N.50", "£N.50 to £99"), Code::ValueUnreadable),
    ];
    for (change, code) in changes {
        let found = verdicts(&items(30, change, |_| false), &items(30, change, |at| at == 4));
        assert_eq!(found.iter().positions(Option::is_some).collect_vec(), [4], "{change:?}");
        assert_eq!(found[4], Some(code));
    }
}

#[test]
fn a_few_records_may_lose_most_of_their_fields_but_not_many() {
    let (_, details) = ITEM.split_once("</h2>").unwrap();
    let change = (details, "<p>Subscribe to read on</li>");
    for (every, code) in [(30, None), (5, Some(Code::RecordsEmptied))] {
        let (old, new) = (items(30, change, |_| false), items(30, change, |at| at % every == 0));
        assert_eq!(verdicts(&old, &new)[0], code);
        assert_eq!(verdicts(&[old.concat()], &[new.concat()]), [code]);
    }
}

#[test]
fn one_exception_in_the_baseline_switches_no_check_off() {
    for change in [("<b class=price>£N.50</b>", ""), ("£", "€"), ("Kettle NAME", "undefined")] {
        let found = verdicts(&items(30, change, |at| at == 0), &items(30, change, |_| true));
        assert!(found[1..].iter().all(Option::is_some), "{change:?}");
    }
}

#[test]
fn new_pages_are_judged_by_the_site() {
    let old = items(30, ("", ""), |_| false);
    for change in [("class=price", "class=cost"), ("£", "€"), ("£N.50", "N50"), ("Kettle NAME", "null")] {
        let found = verdicts(&old, &items(33, change, |at| at >= 30));
        assert_eq!(found.iter().positions(Option::is_some).collect_vec(), [30, 31, 32], "{change:?}");
    }
    assert_eq!(verdicts(&old, &items(33, ("<b class=price>£N.50</b>", ""), |at| at == 31)), [None; 33]);
}

#[test]
fn a_page_that_is_cut_off_or_empty_is_held() {
    let whole = format!("{}</html>", items(30, ("", ""), |_| false).concat());
    let cut = whole[..whole.rfind(".50").unwrap() - 1].to_owned();
    assert_eq!(verdicts(std::slice::from_ref(&whole), &[cut]), [Some(Code::PageCut)]);
    assert_eq!(verdicts(std::slice::from_ref(&whole), &[whole.replace("</html>", "")]), [None]);
    assert_eq!(
        verdicts(std::slice::from_ref(&whole), &[whole.replace(".50", ".75") + "<!-- cached -->"]),
        [None]
    );
    assert_eq!(verdicts(&[whole], &["<h1>Back soon</h1>".to_owned()]), [Some(Code::NoRecords)]);
}

#[test]
fn a_new_page_that_is_cut_off_or_has_no_name_is_held() {
    let whole = items(10, ("</li>", "</li></html>"), |_| true);
    for (from, code) in [("</html>", Code::PageCut), ("h2", Code::FieldMissing)] {
        let new = [&whole[..9], &[whole[9].replace(from, "p")]].concat();
        assert_eq!(verdicts(&whole[..9], &new)[9], Some(code));
    }
}

#[test]
fn values_that_become_one_are_held() {
    let same = items(20, ("", ""), |_| false);
    let dated =
        same.iter().zip(3..).map(|(page, day)| page.replace("02/03", &format!("{day}/03"))).collect_vec();
    assert_eq!(verdicts(&dated, &same), [Some(Code::ValuesCollapsed); 20]);
    assert_eq!(verdicts(&dated[..9], &vec![same[19].clone(); 10])[9], Some(Code::IdenticalPages));
    assert_eq!(verdicts(&dated, &[&same[..8], &dated[8..]].concat()), [None; 20]);

    let sorted = [same[..10].concat(), dated[10..].concat()];
    assert_eq!(verdicts(&sorted, &[sorted[1].clone(), sorted[0].clone()]), [None; 2]);

    let names = |between| items(1, ("</h2>", &format!("{between}Jug</h2>")), |_| true);
    assert_eq!(verdicts(&names("</h2><h2>"), &names(", ")), [Some(Code::ValuesJoined)]);
}

#[test]
fn a_histogram_of_version_0_1_keeps_its_counts_and_units() {
    let profile = r#"{"records":9,"links":0,"digest":1,"entities":{"item":{"records":9,"fields":{"ex:price":[8,8,1,2,2,2]}}}}"#;
    let profile: Profile = serde_json::from_str(profile).unwrap();
    let price = profile.named("item", "ex:price");
    assert_eq!((price.records, price.unit()), (8, Some(21)));
    assert_eq!(serde_json::from_value::<Profile>(serde_json::json!(profile)).unwrap(), profile);
}

const PAGES: [&str; 4] = ["/1", "/2", "/3", "/4"];

/// A list with ten records on each page.
fn paged(keys: impl Iterator<Item = u32>) -> Site<'static> {
    let keys = keys.collect_vec();
    let page = |(at, own): (usize, &[u32])| {
        let links = PAGES.get(at + 1).filter(|_| keys.len() > 10 * (at + 1)).into_iter().copied().collect();
        (
            PAGES[at],
            SitePage {
                is_start: at == 0,
                links,
                records: vec![("item", Cow::Owned(own.to_vec()))],
                ..SitePage::default()
            },
        )
    };
    keys.chunks(10).enumerate().map(page).collect()
}

fn plan<const N: usize>(
    before: &Site,
    after: &Site,
    unsound: [(&'static str, Unsound); N],
) -> Vec<(String, Code)> {
    let checks = Checks { records: true, fields: true, links: true, values: true };
    let holds = plan_removals(checks, false, before, after, &BTreeMap::from(unsound));
    holds.into_iter().map(|(page, finding)| (page.to_owned(), finding.code)).unique().collect()
}

#[test]
fn a_list_may_shrink_all_over_but_not_from_its_end() {
    let before = paged(0..40);
    assert_eq!(plan(&before, &paged((0..40).filter(|key| key % 3 == 0)), []), []);
    assert_eq!(plan(&before, &paged((100..120).chain(0..20)), []), []);
    assert_eq!(plan(&before, &paged(0..30), []), []);
    assert_eq!(plan(&before, &paged(0..20), []), [("/2".to_owned(), Code::ListTruncated)]);
    assert_eq!(plan(&before, &paged((0..19).chain([39])), [])[0].1, Code::ListTruncated);
    assert_eq!(plan(&before, &paged((0..40).step_by(2).rev()), [])[0].1, Code::ListTruncated);
}

#[test]
fn an_index_may_drop_a_section_but_not_nearly_all() {
    let site = |sections: &[&'static str]| {
        let mut site: Site = paged(0..40).into_iter().filter(|(page, _)| sections.contains(page)).collect();
        site.values_mut().for_each(|page| (page.is_start, page.links) = (false, Vec::new()));
        site.insert("/", SitePage { is_start: true, links: sections.to_vec(), ..SitePage::default() });
        site
    };
    assert_eq!(plan(&site(&PAGES), &site(&[]), []), [("/".to_owned(), Code::MassLoss)]);
    assert_eq!(plan(&site(&PAGES), &site(&["/1", "/3"]), []), []);
}

#[test]
fn nothing_is_deleted_through_a_page_that_is_not_sound() {
    let before = paged(0..40);
    let without =
        |pages: &[&str]| before.clone().into_iter().filter(|(page, _)| !pages.contains(page)).collect();
    assert_eq!(
        plan(&before, &without(&["/3", "/4"]), [("/3", Unsound::Gone)]),
        [("/3".to_owned(), Code::ListGone)]
    );
    assert_eq!(plan(&before, &without(&["/4"]), [("/4", Unsound::Gone)]), []);

    // Record 9 has been pushed on to the next page.
    let mut after = before.clone();
    after.insert("/1", paged([99].into_iter().chain(0..39))["/1"].clone());
    for unsound in [Unsound::Failed, Unsound::Held((9..19).collect())] {
        assert_eq!(plan(&before, &after, [("/2", unsound)]), [("/1".to_owned(), Code::RecordsMoved)]);
    }
}
