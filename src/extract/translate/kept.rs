//! Records whose facts outlast their page: those of an entity with `keep` or `incremental`.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Translator;
use crate::base::hint::quote;
use crate::base::iri;
use crate::extract::mapping::EntityId;
use crate::extract::wrapper::Record;

/// An outermost kept record. Its nested records go with it.
#[derive(Clone, Debug)]
pub struct KeptRecord {
    pub node: String,
    /// Hashes of what it is about and of what it says. Neither changes with `{$fetched}`.
    pub identity: u64,
    pub values: u64,
    /// Whether it would be a new version with each new `{$fetched}`.
    pub is_timestamped: bool,
    /// For an incremental record, a number that is greater in a newer one.
    pub version: Option<f64>,
}

impl Translator<'_> {
    pub(super) fn kept_record(&self, record: &Record) -> Result<KeptRecord, String> {
        let (mapping, entity) = (self.mapping, &self.mapping.entities[record.entity]);
        let node = |entity: EntityId| self.nodes[entity].as_ref().map_or("", |node| node.as_str());
        let (time, encoded) = (self.fetched.to_string(), iri::time_part(self.fetched));
        let id = entity.id.map(|_| node(record.entity).replace(&encoded, "").replace(&time, ""));
        let owner = entity.parent.map(node).or(id.as_deref()).unwrap_or(self.page);
        let (values, is_timestamped) = self.values_hash(record);
        // Siblings with no id differ only by their values.
        let own = if id.is_none() && entity.each.is_some() { values } else { 0 };
        let identity = xxh3_64_with_seed(
            [&entity.label, owner, &id.clone().unwrap_or_default()].join(" ").as_bytes(),
            own,
        );
        let version = entity.incremental.map(|incremental| match incremental.modified {
            None => Ok(self.fetched.as_millisecond() as f64 / 1e3),
            Some(field) => {
                let text = record.first(mapping, field).map_or("", |value| &value.text);
                seconds(text).ok_or_else(|| {
                    format!(
                        "the record is skipped: `modified` gives {}, which is no ISO date, time or number",
                        quote(text)
                    )
                })
            }
        });
        let node = node(record.entity).to_owned();
        Ok(KeptRecord { node, identity, values, is_timestamped, version: version.transpose()? })
    }

    pub(super) fn is_in_incremental(&self, entity: EntityId) -> bool {
        let entities = &self.mapping.entities;
        std::iter::successors(Some(entity), |&id| entities[id].parent)
            .any(|id| entities[id].incremental.is_some())
    }

    /// A hash of the values that do not depend on `{$fetched}`, and whether there are any that do.
    fn values_hash(&self, record: &Record) -> (u64, bool) {
        let (mut hash, mut is_timestamped) = (0_u64, false);
        let fields =
            self.mapping.entities[record.entity].fields.iter().map(|&field| &self.mapping.fields[field]);
        for (field, values) in fields.zip(&record.values) {
            is_timestamped |= field.is_timestamp;
            let values = values.iter().filter(|_| !field.is_timestamp);
            let seed = xxh3_64(field.name.as_bytes());
            hash = values
                .fold(hash, |hash, value| hash.wrapping_add(xxh3_64_with_seed(value.text.as_bytes(), seed)));
        }
        for (nested, has_time) in record.children.iter().map(|child| self.values_hash(child)) {
            (hash, is_timestamped) =
                (hash.wrapping_add(xxh3_64(&nested.to_le_bytes())), is_timestamped || has_time);
        }
        (hash, is_timestamped)
    }
}

/// A number as it stands, or a time as seconds since 1970. A time with no zone is taken as UTC.
fn seconds(text: &str) -> Option<f64> {
    let civil = || TimeZone::UTC.to_timestamp(text.trim_end_matches('Z').parse::<DateTime>().ok()?).ok();
    let time =
        || text.parse::<Timestamp>().ok().or_else(civil).map(|time| time.as_microsecond() as f64 / 1e6);
    text.parse().ok().filter(|number: &f64| number.is_finite()).or_else(time)
}
