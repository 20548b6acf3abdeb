//! Layer 2: RDF that does not depend on where it came from. It reads ontologies, reasons, queries and serializes.

pub mod change;
pub mod export;
pub mod ontology;
pub mod reason;
pub mod sparql;
