//! Reads the entities of a mapping from one document, and builds their records.

use std::cell::OnceCell;
use std::mem::take;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use typed_arena::Arena;

use super::context::Context;
use super::embedded::Embedded;
use super::layout::{Preceding, Tables};
use super::rows::Row;
use super::script::Data;
use super::survey::Survey;
use super::{Findings, Record, Text, totals};
use crate::base::hint;
use crate::base::html::{Html, Node};
use crate::base::limits::DOCUMENT_VALUES;
use crate::extract::mapping::{Entity, EntityId, Field, FieldId, Mapping, Presence, Value};

/// From this many records on, their memory matters more than their speed.
const MANY_RECORDS: usize = 1000;

/// A part of a document that a value is read from.
#[derive(Clone)]
pub enum Item<'a> {
    Node(Node<'a>),
    /// Consecutive nodes, such as the section under a heading.
    Nodes(Vec<Node<'a>>),
    Json(&'a Json),
    Row(Row<'a>),
    /// One position in lists that run in step: each list's name, and its item there.
    Tuple(Vec<(String, Item<'a>)>),
    Text(Text),
}

impl<'a> Item<'a> {
    /// Empty if the item is not markup.
    pub fn nodes(&self) -> &[Node<'a>] {
        match self {
            Self::Node(node) => std::slice::from_ref(node),
            Self::Nodes(nodes) => nodes,
            _ => &[],
        }
    }

    fn cells(&self) -> usize {
        match self {
            Self::Node(node) => node.children().filter(|child| child.value().is_element()).count(),
            Self::Row(row) => row.headers().len(),
            _ => 0,
        }
    }

    /// The nodes of several items.
    pub fn all_nodes(items: &[Self]) -> Vec<Node<'a>> {
        items.iter().flat_map(Self::nodes).copied().collect()
    }

    pub fn description(&self) -> &'static str {
        match self {
            Self::Node(_) | Self::Nodes(_) => "markup",
            Self::Json(_) => "JSON, which is read with a JSONPath such as `$.name`",
            Self::Row(_) => "a CSV row, which is read with `column`",
            Self::Tuple(_) => "a position in the lists of `zip`, which is read with `column`",
            Self::Text(_) => "text, which is read with `.`",
        }
    }
}

/// Holds the data that is found inside a document.
#[derive(Default)]
pub struct Arenas {
    pub json: OnceCell<Arena<Json>>,
    pub names: OnceCell<Arena<String>>,
    pub trees: OnceCell<Arena<Html>>,
}

/// What passes from one row of a file to the next.
#[derive(Default)]
pub struct Memory {
    pub survey: Survey,
    /// The latest values of each field that has `carry`.
    carried: FxHashMap<FieldId, Vec<Text>>,
}

/// A place in the mapping: a field, an entity's `each`, or an entry of `source.follow`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Field(FieldId),
    Each(EntityId),
    Follow(usize),
}

impl Place {
    /// Its name, its line and its value.
    pub fn in_mapping(self, mapping: &Mapping) -> (&str, usize, Option<&Value>) {
        match self {
            Self::Field(id) => {
                (&mapping.fields[id].name, mapping.fields[id].line, Some(&mapping.fields[id].value))
            }
            Self::Each(id) => {
                (&mapping.entities[id].label, mapping.entities[id].line, mapping.entities[id].each.as_ref())
            }
            Self::Follow(at) => {
                ("follow", mapping.source.follows[at].line, Some(&mapping.source.follows[at].value))
            }
        }
    }
}

pub struct DocumentReader<'a, 'f> {
    pub context: &'a Context<'a>,
    pub document: Item<'a>,
    pub findings: &'f mut Findings,
    pub tables: Tables<'a>,
    pub arenas: &'a Arenas,
    pub memory: Memory,
    /// The data in each script, by the script's `html::key`.
    pub scripts: FxHashMap<usize, Vec<Data<'a>>>,
    pub preceding: Preceding<'a>,
    /// The element of the current record.
    pub record: Option<Node<'a>>,
    /// Whether a missing value keeps its position, as in the lists of `zip`.
    pub keeps_gaps: bool,
    pub embedded: Option<Embedded>,
    /// The values of each field in the current record and its parents.
    pub fields: Vec<Vec<Text>>,
    pub index: usize,
    pub place: Place,
    /// Whether the scope is the whole document. A format mismatch is not a problem there, because a
    /// mapping may serve several formats.
    pub is_at_root: bool,
    /// The fields of the open records whose values could not be read.
    pub unreadable: Vec<FieldId>,
    values_read: usize,
}

impl<'a, 'f> DocumentReader<'a, 'f> {
    pub fn new(
        context: &'a Context<'a>,
        document: Item<'a>,
        arenas: &'a Arenas,
        findings: &'f mut Findings,
    ) -> Self {
        Self {
            context,
            document,
            findings,
            tables: Tables::default(),
            arenas,
            memory: Memory::default(),
            scripts: FxHashMap::default(),
            preceding: Preceding::default(),
            record: None,
            keeps_gaps: false,
            embedded: None,
            fields: vec![Vec::new(); context.mapping.fields.len()],
            index: context.row.map_or(1, |(number, _)| number),
            place: Place::Follow(0),
            is_at_root: true,
            unreadable: Vec::new(),
            values_read: 0,
        }
    }

    pub fn read(&mut self) -> Result<Vec<Record>, String> {
        let (context, document) = (self.context, self.document.clone());
        let Mapping { entities, fields, page_fields, source, .. } = context.mapping;
        if let Some(error) = &source.error
            && let Some(found) = self.items(error, &document).first()
            && !matches!(found, Item::Json(json) if json.is_null() || **json == false || **json == "")
        {
            let text = self.texts(error, &document).first().map(|it| format!(": {}", hint::quote(&it.text)));
            return Err(format!("it has an error that `source.error` matches{}", text.unwrap_or_default()));
        }
        let before = self.findings.problem_count;
        for &field in page_fields.iter().filter(|&&field| context.applies[fields[field].entity]) {
            self.read_field(field, &document);
        }
        let refused = self.findings.problem_count > before;

        let roots = || (0..entities.len()).filter(|&id| entities[id].parent.is_none() && context.applies[id]);
        let mut records = Vec::new();
        for id in roots().filter(|&id| entities[id].is_page_wide()) {
            if self.meets_filter(id) != Some(true) {
                continue;
            }
            let children = self.children(&entities[id], &document, true);
            let values = entities[id].fields.iter().map(|&field| self.fields[field].clone()).collect();
            let record =
                Record { entity: id, values, children, unreadable: take(&mut self.unreadable), cells: 0 };
            let cells = if entities[id].is_positional { document.cells() } else { 0 };
            records.extend(self.complete(Record { cells, ..record }, refused).flatten());
        }
        for id in roots().filter(|&id| !entities[id].is_page_wide()) {
            self.records(id, &document, true, &mut records);
        }
        if self.values_read > DOCUMENT_VALUES {
            return Err(format!(
                "it gives more than {DOCUMENT_VALUES} records and values; split it into several pages"
            ));
        }
        self.follow_links(&records);
        Ok(records)
    }

    fn children(&mut self, entity: &Entity, scope: &Item<'a>, is_at_root: bool) -> Vec<Record> {
        let mut records = Vec::new();
        for &child in entity.children.iter().filter(|&&child| self.context.applies[child]) {
            self.records(child, scope, is_at_root, &mut records);
        }
        records
    }

    fn records(&mut self, id: EntityId, scope: &Item<'a>, is_at_root: bool, records: &mut Vec<Record>) {
        let entity = &self.context.mapping.entities[id];
        let outer_index = self.index;
        (self.place, self.is_at_root) = (Place::Each(id), is_at_root);
        // Without `each`, or if `each` names the current row, the record has its parent's scope.
        let each = entity.each.as_ref().filter(|each| !self.selects_current_row(each, scope));
        let mut items = each.map_or_else(|| vec![scope.clone()], |each| self.items(each, scope));
        if let Some(each) = each {
            if !self.extra_rows().has_totals() {
                totals::remove(&mut items);
            }
            self.memory.carried.retain(|&field, _| self.context.mapping.fields[field].entity != id);
            self.note_read(each, scope, !items.is_empty());
        }
        let is_at_root = is_at_root && entity.each.is_none();
        let (mut count, first) = (0, records.len());
        for item in &items {
            self.index = if each.is_some() { count + 1 } else { outer_index };
            (self.is_at_root, self.record) = (is_at_root, item.nodes().first().copied());
            let (before, outer) = (self.findings.problem_count, self.unreadable.len());
            for &field in &entity.fields {
                self.read_field(field, item);
            }
            match self.meets_filter(id) {
                Some(true) => {}
                Some(false) => {
                    self.findings.forget_problems_after(before);
                    self.unreadable.truncate(outer);
                    continue;
                }
                None => {
                    self.findings.skipped += self.unreadable.drain(outer..).len().min(1);
                    continue;
                }
            }
            let refused = self.findings.problem_count > before;
            let children = self.children(entity, item, is_at_root);
            let mut values = entity.fields.iter().map(|&field| take(&mut self.fields[field])).collect_vec();
            self.values_read += 1 + values.iter().map(|values| values.len().max(1)).sum::<usize>();
            if self.values_read > DOCUMENT_VALUES {
                break;
            } else if items.len() > MANY_RECORDS {
                // A list starts with room for four values.
                values.iter_mut().for_each(Vec::shrink_to_fit);
            }
            // An entity without `each` may be left out for its one refused value, so its parent takes note.
            let is_own_record = entity.each.is_some();
            let unreadable = if is_own_record { self.unreadable.split_off(outer) } else { Vec::new() };
            let cells = if entity.is_positional { item.cells() } else { 0 };
            if let Some(record) =
                self.complete(Record { entity: id, values, children, unreadable, cells }, refused)
            {
                count += 1;
                self.findings.skipped += usize::from(is_own_record && record.is_none());
                records.extend(record);
            }
        }
        self.index = outer_index;
        if entity.is_single && !self.has_one_id(entity, &records[first..]) {
            records.truncate(first);
        }
    }

    /// Whether the fields that were just read meet the entity's `where`. `None` if it has no result.
    fn meets_filter(&mut self, id: EntityId) -> Option<bool> {
        let Some(filter) = &self.context.mapping.entities[id].filter else { return Some(true) };
        self.place = Place::Each(id);
        self.compute(filter).iter().map(|result| result.text == "true").max()
    }

    /// Whether all the records have the same id. A page may list one thing twice.
    fn has_one_id(&self, entity: &Entity, records: &[Record]) -> bool {
        let Some(id) = entity.id else { return records.len() <= 1 };
        let slot = self.context.mapping.fields[id].slot;
        records.iter().flat_map(|record| &record.values[slot]).map(|id| &id.text).all_equal()
    }

    /// Whether `each` asks for the rows of a file that is already being read row by row.
    fn selects_current_row(&self, each: &Value, scope: &Item<'a>) -> bool {
        let Some(pick) = each.pick().filter(|_| self.context.row.is_some() && self.is_at_root) else {
            return false;
        };
        let is_object = matches!(scope, Item::Json(Json::Object(_)));
        pick.css.as_ref().is_some_and(|css| css.source().eq_ignore_ascii_case("row"))
            || pick.json.as_ref().is_some_and(|path| is_object && matches!(&*path.to_string(), "$" | "$[*]"))
    }

    fn read_field(&mut self, field: FieldId, scope: &Item<'a>) {
        self.place = Place::Field(field);
        let (Field { value, is_carried, .. }, before) =
            (&self.context.mapping.fields[field], self.findings.problem_count);
        self.fields[field] = self.texts(value, scope);
        self.note_read(value, scope, !self.fields[field].is_empty());
        self.refuse_mixed_measures(field);
        if *is_carried {
            self.findings.context_uses += 1;
            // A value that is refused still ends the group before it.
            let carried = self.memory.carried.entry(field).or_default();
            match self.fields[field].is_empty() && self.findings.problem_count == before {
                true => self.fields[field].clone_from(carried),
                false => carried.clone_from(&self.fields[field]),
            }
        }
    }

    /// Checks a record. `None`: there is none here. `Some(None)`: it is skipped, but counts for the index.
    fn complete(&mut self, mut record: Record, refused: bool) -> Option<Option<Record>> {
        let mapping = self.context.mapping;
        let entity = &mapping.entities[record.entity];
        let fields = || entity.fields.iter().map(|&id| (id, &mapping.fields[id])).zip(&record.values);
        let own = || fields().filter(|((_, field), _)| field.is_written && field.presence >= entity.presence);
        // A row that has only the heading of a group is no record.
        let all_carried = own().all(|((_, field), _)| field.is_carried);
        let has_value =
            own().any(|((_, field), values)| !values.is_empty() && (all_carried || !field.is_carried));
        let has_child = record.children.iter().any(|child| {
            let child = &mapping.entities[child.entity];
            child.presence == Presence::Read || child.each.is_some()
        });
        if entity.presence != Presence::Constant && !has_value && !has_child {
            return refused.then_some(None);
        }
        self.note_record(&record);
        let lacking = fields().filter(|((_, field), values)| field.required && values.is_empty());
        for id in lacking.map(|((id, _), _)| id).filter(|_| !record.is_tombstone(mapping)).collect_vec() {
            record.unreadable.extend((!record.unreadable.contains(&id)).then_some(id));
            if !refused {
                self.place = Place::Field(id);
                self.refuse("this required value is missing".to_owned());
            }
        }
        if let Some(id) = entity.id.filter(|&id| record.values[mapping.fields[id].slot].is_empty()) {
            if !refused {
                let first = record.values.iter().flatten().next();
                let sample = first.map_or(String::new(), |it| format!(" with {}", hint::quote(&it.text)));
                self.place = Place::Field(id);
                self.refuse(format!("the record{sample} is skipped: a part of its id is missing"));
            }
            return Some(None);
        }
        Some(Some(record))
    }

    /// The label and the line of the current place in the mapping.
    pub fn named_place(&self) -> Option<(String, usize)> {
        let mapping = self.context.mapping;
        match self.place {
            Place::Field(id) => Some((mapping.label(id), mapping.fields[id].line)),
            Place::Each(id) => Some((mapping.entities[id].label.clone(), mapping.entities[id].line)),
            Place::Follow(_) => None,
        }
    }

    pub fn refuse(&mut self, message: String) {
        let message = match self.context.row {
            Some((_, line)) => format!("line {line}: {message}"),
            None => message,
        };
        if self.context.diagnostics.is_some() {
            self.findings.problem_count += 1;
            return self.note_refusal(&message);
        }
        self.findings.report(&self.context.page.address, self.named_place(), message);
    }
}
