//! Why a page is held: stable codes, and the messages that go with them.

use std::fmt;

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::extract::mapping::{Checks, Mapping};
use crate::extract::wrapper::Place;

/// The kind of a finding. Its name in kebab case, such as `field-missing`, never changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "docs/verification.md explains each")]
pub enum Code {
    NoRecords,
    PageCut,
    FieldMissing,
    FieldUnread,
    RecordsEmptied,
    RequiredMissing,
    LinksUnread,
    ValueUnreadable,
    FieldsSwapped,
    ColumnsShifted,
    DatesTransposed,
    Placeholder,
    UnitChanged,
    CrossedOut,
    Outlier,
    ExtraValues,
    ValuesCollapsed,
    ValuesJoined,
    ValuesWrapped,
    ValuesUnread,
    StrayValue,
    IdenticalPages,
    ListTruncated,
    MassLoss,
    ListGone,
    DeadLink,
    RecordsMoved,
    PageSkipped,
    NoCopy,
    Contradiction,
    UnitsMixed,
    #[default]
    PageFailed,
}

impl Code {
    /// Whether the mapping's `verify` keys leave it on. An edited mapping is meant to give other values.
    pub(super) fn is_on(self, checks: Checks, is_edited: bool) -> bool {
        match self {
            Self::NoRecords => checks.records,
            Self::FieldMissing | Self::FieldUnread | Self::RecordsEmptied => checks.fields,
            Self::LinksUnread | Self::ListGone | Self::DeadLink => checks.links,
            Self::RequiredMissing => !is_edited,
            _ => checks.values && !is_edited,
        }
    }

    /// Whether the fields are still found, but their values look wrong.
    pub(crate) fn is_about_values(self) -> bool {
        (Self::FieldsSwapped..=Self::IdenticalPages).contains(&self)
    }

    /// Whether it is weighed against all the site's records, and not only those on the pages that changed.
    pub(super) fn needs_all(self) -> bool {
        matches!(
            self,
            Self::FieldMissing | Self::RecordsEmptied | Self::ValuesCollapsed | Self::ValuesWrapped
        )
    }

    /// Whether it shows that a field's values are misread, also where they look right.
    pub(super) fn spreads(self) -> bool {
        use Code::{
            DatesTransposed, ExtraValues, FieldsSwapped, Outlier, UnitChanged, ValueUnreadable, ValuesJoined,
        };
        matches!(
            self,
            ValueUnreadable
                | FieldsSwapped
                | DatesTransposed
                | UnitChanged
                | Outlier
                | ExtraValues
                | ValuesJoined
        )
    }
}

impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// One reason to hold a page.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub code: Code,
    /// The part of the mapping that it is about. The message follows its name.
    pub place: Option<Place>,
    pub message: String,
}

impl Finding {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, place: None, message: message.into() }
    }

    /// The message, after the name, file, line and selector of its place.
    pub fn describe(&self, mapping: &Mapping) -> String {
        let Some((name, line, value)) = self.place.map(|place| place.in_mapping(mapping)) else {
            return self.message.clone();
        };
        let css = value.and_then(|value| value.pick()?.css.as_ref());
        let css = css.map(|css| format!(", `{}`", css.source())).unwrap_or_default();
        let file = mapping.path.file_name().unwrap_or_default().display();
        format!("`{name}` ({file}:{line}{css}) {}", self.message)
    }
}

/// A page whose new version was not published. It keeps its last good facts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Held {
    /// Its address.
    pub page: String,
    /// The mapping's name.
    pub mapping: String,
    /// The kind of the first finding.
    #[serde(default)]
    pub code: Code,
    /// The findings, in words.
    pub reason: String,
    /// Whether `--accept` would take it.
    pub can_accept: bool,
    /// The first of the runs in a row that have held it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
}

impl Held {
    pub(crate) fn new(mapping: &Mapping, page: String, findings: &[Finding]) -> Self {
        let code = findings.first().map(|finding| finding.code).unwrap_or_default();
        let first_of_each_place = findings.iter().unique_by(|finding| finding.place).take(3);
        let reason = first_of_each_place.map(|finding| finding.describe(mapping)).join("; ");
        let can_accept = !matches!(code, Code::PageFailed | Code::Contradiction | Code::UnitsMixed);
        Self { page, mapping: mapping.name.clone(), code, reason, can_accept, since: None }
    }
}
