//! Whether a mapping still fits a page that has changed.

use itertools::Itertools;

use super::Profile;
use crate::extract::mapping::{Entity, Mapping};

/// Why a page's new version is not trusted.
pub struct Mismatch {
    pub reason: String,
    /// Whether its new links must not be followed.
    pub distrusts_links: bool,
}

pub struct Verifier<'a> {
    pub(super) mapping: &'a Mapping,
    /// The sum over the pages as they were last accepted.
    pub(super) usual: Profile,
    /// For each entity, whether every page with records that it applies to had it.
    is_everywhere: Vec<bool>,
}

impl<'a> Verifier<'a> {
    pub fn new(mapping: &'a Mapping, pages: impl Iterator<Item = (&'a str, &'a Profile)>) -> Self {
        let mut verifier =
            Self { mapping, usual: Profile::default(), is_everywhere: vec![true; mapping.entities.len()] };
        for (address, profile) in pages.filter(|(_, profile)| profile.records > 0) {
            verifier.usual.add(profile);
            for (entity, is_everywhere) in mapping.entities.iter().zip(&mut verifier.is_everywhere) {
                *is_everywhere &= profile.records_of(&entity.label) > 0 || !entity.applies_to(address);
            }
        }
        verifier
    }

    /// `is_same_page` says that only the mapping has changed, so that it may have dropped things on purpose.
    pub fn judge(&self, address: &str, old: &Profile, new: &Profile, is_same_page: bool) -> Option<Mismatch> {
        let checks = self.mapping.checks;
        let follows = self
            .mapping
            .source
            .follows
            .iter()
            .any(|follow| follow.pages.as_ref().is_none_or(|pages| pages.is_match(address)));
        if checks.links && new.links * 2 < old.links && (!is_same_page || (follows && new.links == 0)) {
            return Some(Mismatch {
                reason: format!("it has lost links: it had {}, and now has {}", old.links, new.links),
                distrusts_links: true,
            });
        }
        let entities = || {
            self.mapping
                .entities
                .iter()
                .zip(&self.is_everywhere)
                .filter(|(entity, _)| entity.applies_to(address))
        };
        let is_read =
            self.mapping.embedded.is_some() || entities().any(|(entity, _)| entity.parent.is_none());
        let reason = if checks.records && old.records > 0 && new.records == 0 && is_read {
            format!(
                "it gave {} record{}, and now gives none",
                old.records,
                if old.records == 1 { "" } else { "s" }
            )
        } else {
            let is_gone = |entity: &Entity| {
                entity.parent.is_none()
                    && old.records_of(&entity.label) > 0
                    && new.records_of(&entity.label) == 0
            };
            let gone = entities()
                .filter(|&(entity, &is_everywhere)| is_everywhere && is_gone(entity))
                .map(|(entity, _)| entity.label.clone());
            let lost: Vec<String> =
                gone.chain(entities().flat_map(|(entity, _)| self.lost_fields(entity, old, new))).collect();
            if !checks.fields || lost.is_empty() || new.records == 0 {
                return None;
            }
            format!(
                "it has lost `{}`, which every record of the site had; run `ontoscrape repair`",
                lost.iter().format("`, `")
            )
        };
        Some(Mismatch { reason, distrusts_links: false })
    }

    fn lost_fields(&self, entity: &Entity, old: &Profile, new: &Profile) -> Vec<String> {
        let label = &entity.label;
        let fields = entity
            .fields
            .iter()
            .map(|&field| &self.mapping.fields[field])
            .filter(|field| field.is_written)
            .map(|field| &field.name);
        let names = fields.chain(entity.children.iter().map(|&child| &self.mapping.entities[child].label));
        let was_always_there = |name: &str| {
            old.records_with(label, name) > 0
                && self.usual.records_with(label, name) == self.usual.records_of(label)
        };
        names
            .filter(|name| {
                new.records_of(label) > 0 && new.records_with(label, name) == 0 && was_always_there(name)
            })
            .cloned()
            .collect()
    }
}
