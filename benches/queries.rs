//! Times queries in process, from their text to their answer as TSV. `queries.py` drives it.
//!
//! The first argument is the folder of a knowledge base.
//! Each line of input is a query as a JSON string; each line of output is its time in seconds and
//! its number of lines.

use std::error::Error;
use std::io::stdin;
use std::time::Instant;

use ontoscrape::{AnswerFormat, KnowledgeBase};

/// The allocator that the program uses.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let Some(folder) = arguments.next() else {
        eprintln!("run benches/queries.py, which gives this program a store and queries");
        return Ok(());
    };
    let generation = KnowledgeBase::at(folder).current()?;
    for line in stdin().lines() {
        let text: String = serde_json::from_str(&line?)?;
        let mut answer = Vec::new();
        let start = Instant::now();
        generation.answer(&text, Some(AnswerFormat::Tsv), &mut answer)?;
        let seconds = start.elapsed().as_secs_f64();
        println!("{seconds} {}", str::from_utf8(&answer)?.lines().count());
    }
    Ok(())
}
