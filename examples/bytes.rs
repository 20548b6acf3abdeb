fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mapping = ontoscrape::Mapping::load("mappings/golf.yaml")?;
    let bytes = std::fs::read("examples/pages/pga-2002.html")?;
    let page = ontoscrape::read(&mapping, "https://example.org/pga-2002", Some("text/html"), &bytes)?;
    assert_eq!(page.records[0].parse::<i64>("golf:score")?, Some(278));
    page.triples.iter().for_each(|triple| println!("{triple} ."));
    Ok(())
}
