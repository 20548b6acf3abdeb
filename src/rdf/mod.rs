//! Layer 2: RDF processing that does not depend on where the triples came from.
//!
//! `index` holds quads, `ontology` reads RDF files, `reason` infers facts and finds contradictions, `sparql`
//! answers queries, and `export` serializes.

pub mod change;
pub mod export;
pub mod index;
pub mod ontology;
pub mod reason;
pub mod sparql;

/// Settings for a property test that runs the same cases each time.
#[cfg(test)]
fn fixed_seed() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
