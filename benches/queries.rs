//! Times queries in process, from their text to their answer as TSV. `queries.py` drives it.
//!
//! The argument is the folder of an Oxigraph store. Each line of input is a query as a JSON string;
//! each line of output is its time in seconds and its number of lines.

use std::error::Error;
use std::io::stdin;
use std::time::Instant;

use ontoscrape::Prefixes;
use ontoscrape::sparql::{Format, Query, Statistics};
use oxigraph::model::GraphNameRef;
use oxigraph::store::Store;

/// The allocator that the program uses.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let Some(folder) = std::env::args().nth(1).filter(|a| !a.starts_with('-')) else {
        eprintln!("run benches/queries.py, which gives this program a store and queries");
        return Ok(());
    };
    let store = Store::open_read_only(folder)?;
    let mut statistics = Statistics::default();
    for quad in store.quads_for_pattern(None, None, None, Some(GraphNameRef::DefaultGraph)) {
        statistics.add(quad?.as_ref().into());
    }
    let prefixes = Prefixes::well_known();
    for line in stdin().lines() {
        let text: String = serde_json::from_str(&line?)?;
        let mut answer = Vec::new();
        let start = Instant::now();
        let query = Query::parse(&text, &prefixes)?;
        query.answer(&store, &statistics, Some(Format::Tsv), &prefixes, &mut answer)?;
        let seconds = start.elapsed().as_secs_f64();
        println!("{seconds} {}", str::from_utf8(&answer)?.lines().count());
    }
    Ok(())
}
