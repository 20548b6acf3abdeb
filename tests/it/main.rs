//! Tests that run the real program, on a real store, against real HTTP on loopback.

mod answers;
mod corpus;
mod crashes;
mod crawling;
mod departures;
mod docs;
mod formats;
mod inspect;
mod language;
mod link;
mod link_corpus;
mod mistakes;
mod movies;
mod push;
mod reasoning;
mod refreshing;
mod safety;
mod sandbox;
mod scale;
mod site;
mod sites;
mod store;
mod values;
