//! What a repair needs to know about the fields of an entity's old records.

use itertools::Itertools;

use crate::extract::mapping::{Step, Typing};
use crate::extract::verify::{Group, Row, StoredField, TextClass};
use crate::tools::learn::spec::FieldSpec;

impl<'m> Group<'m> {
    /// The specs to relearn a field with: with its own steps if it has any (`true`), and then without them.
    pub fn specs(&self, old_field: &StoredField) -> Vec<(FieldSpec, bool)> {
        let [field, stated] = [old_field.field, old_field.stated].map(|id| &self.mapping.fields[id]);
        let later: &[Step] = if old_field.field == old_field.stated { &[] } else { &stated.value.steps };
        let typed = if matches!(stated.value.typing, Typing::Natural) { field } else { stated };
        let own = field.value.steps.iter().filter(|step| !matches!(step, Step::First)).cloned().collect_vec();
        let spec = |steps: &[Step]| FieldSpec {
            skips_struck: true,
            ..FieldSpec::new(&field.name, &typed.value, [steps, later].concat())
        };
        let with_steps = (!own.is_empty()).then(|| (spec(&own), true));
        with_steps.into_iter().chain([(spec(&[]), false)]).collect()
    }

    /// The field that best identifies the records. Text is preferred to links and numbers.
    pub fn key(&self, records: &[Row]) -> Option<&StoredField<'m>> {
        self.fields.iter().max_by_key(|old_field| {
            let values = records.iter().filter_map(|record| record.get(&old_field.field)?.first());
            let values = values.unique().collect_vec();
            let is_words = values
                .first()
                .is_some_and(|one| TextClass::of(one) == TextClass::Text && !one.contains("://"));
            let bytes: usize = values.iter().map(|value| value.len()).sum();
            (values.len() * 10 >= records.len() * 9, is_words, bytes)
        })
    }

    pub fn key_first(&self, key: &StoredField) -> impl Iterator<Item = &StoredField<'m>> {
        self.fields.iter().sorted_by_key(|one| one.field != key.field)
    }
}
