use ontoscrape::oxigraph::sparql::QueryResults;
use ontoscrape::{KnowledgeBase, Mapping, RunOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let kb = KnowledgeBase::at(folder.path());
    let report = kb.run(&[Mapping::load("mappings/golf.yaml")?], &RunOptions::default())?;
    assert!(report.is_clean());

    let generation = kb.current()?;
    let query = "SELECT ?person ?score { ?person a golf:Person; golf:score ?score } ORDER BY ?score";
    if let QueryResults::Solutions(rows) = generation.query(query)? {
        for row in rows {
            let row = row?;
            println!("{} {}", row["person"], row["score"]);
        }
    }
    Ok(())
}
