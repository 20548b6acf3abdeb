//! Times the reasoner on N-Triples files, for `reason.py`, and prints the figures as JSON.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs::File;
use std::time::Instant;

use ontoscrape::internal::{Fact, Index, Reasoner, Toggles};
use oxigraph::io::{RdfFormat, RdfParser};
use oxigraph::model::{NamedNodeRef, Triple};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const DATA: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:data");

/// How many facts are removed, from all over the data.
const REMOVED: usize = 100;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let paths: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [ontology, data] = &paths[..] else {
        eprintln!("run this through benches/reason.py");
        return Ok(());
    };
    let (ontology, data) = (read(ontology)?, read(data)?);
    let removed: Vec<_> = data.iter().step_by(data.len().div_ceil(REMOVED).max(1)).cloned().collect();
    let triples = [ontology, data].concat();
    let folder = tempfile::tempdir()?;

    let start = Instant::now();
    let mut reasoner = Reasoner::new(&Index::default(), &[])?;
    let facts = intern(&mut reasoner, &triples);
    reasoner.assert(&facts)?;
    let closure = reasoner.take_changes().added;
    let close = start.elapsed().as_secs_f64();

    let graph = reasoner.terms().intern(DATA.into())?;
    let named =
        facts.iter().map(|&[s, p, o]| [s, p, o, graph]).collect::<BTreeSet<_>>().into_iter().collect();
    let toggles = Toggles { default: closure.clone(), named };
    let index = Index::default().toggled(reasoner.terms(), &toggles, Some(folder.path()))?;
    let load = start.elapsed().as_secs_f64();

    let start = Instant::now();
    let lost = remove(&mut reasoner, &removed)?;
    let remove_warm = start.elapsed().as_secs_f64();

    let start = Instant::now();
    let lost_cold = remove(&mut Reasoner::new(&index, &[])?, &removed)?;
    let remove_cold = start.elapsed().as_secs_f64();
    assert_eq!(lost, lost_cold, "both sessions must remove the same");

    let figures = serde_json::json!({
        "facts": closure.len(), "lost": lost, "close": close, "load": load,
        "remove_warm": remove_warm, "remove_cold": remove_cold,
    });
    println!("{figures}");
    Ok(())
}

fn read(path: &str) -> Result<Vec<Triple>> {
    let quads = RdfParser::from_format(RdfFormat::NTriples).for_reader(File::open(path)?);
    quads.map(|quad| Ok(quad?.into())).collect()
}

fn intern(reasoner: &mut Reasoner, triples: &[Triple]) -> Vec<Fact> {
    triples.iter().map(|triple| reasoner.intern(triple.as_ref())).collect()
}

/// Retracts the triples, and counts the facts that go with them.
fn remove(reasoner: &mut Reasoner, triples: &[Triple]) -> Result<usize> {
    let facts = intern(reasoner, triples);
    reasoner.retract(&facts)?;
    Ok(reasoner.take_changes().removed.len())
}
