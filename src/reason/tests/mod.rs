//! Tests of the reasoner over a real store.
