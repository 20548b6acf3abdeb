//! Runs learned rules on records, and reports the values and the elements that they come from.

use std::sync::LazyLock;

use regex::Regex;

use super::cuts::NUMBER;
use super::rule::{Anchor, Path, Rule};
use super::spec::{FieldSpec, Sample};
use crate::base::html::Node;
use crate::extract::mapping::{Step, Value};
use crate::extract::wrapper::Text;

#[derive(Default)]
pub struct Outcome<'a> {
    pub texts: Vec<Text>,
    /// The first text that is refused.
    pub refused: Option<String>,
    /// Whether a regex could have taken another number.
    pub had_choice: bool,
    /// The elements that they are read from. Embedded data, and text after a label, have none.
    pub nodes: Vec<Node<'a>>,
}

impl Outcome<'_> {
    /// Each value, and then the text that is refused.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(|text| &*text.text).chain(self.refused.as_deref())
    }
}

/// Whether a transform cuts a number out of a text that has several, such as `Was £9, now £5`.
pub fn has_choice(transform: &Value, picked: &[Text]) -> bool {
    static NUMBERS: LazyLock<Regex> = LazyLock::new(|| Regex::new(NUMBER).expect("a valid regex"));
    matches!(transform.steps.first(), Some(Step::Regex(regex)) if regex.as_str().contains(NUMBER))
        && picked.iter().any(|text| NUMBERS.find_iter(&text.text).nth(1).is_some())
}

struct Compiled {
    path: Value,
    /// The path in two halves: to the elements, and from one of them to its text.
    elements: Value,
    text: Value,
    transform: Value,
    is_first: bool,
}

/// What the rules read in each sample. With `is_any`, only the first rule that finds something is used.
pub fn read<'a>(
    spec: &FieldSpec,
    rules: &[Rule],
    is_any: bool,
    samples: &[&Sample<'_, 'a>],
) -> Vec<Outcome<'a>> {
    let compile = |Rule { path, cut }: &Rule| {
        Some(Compiled {
            path: path.compile()?,
            elements: Path { attribute: None, json: None, ..path.clone() }.compile()?,
            text: Path { anchor: Anchor::Record, css: None, ..path.clone() }.compile()?,
            transform: cut.transform(&spec.transform, |source| Regex::new(source).ok())?,
            is_first: cut.is_first,
        })
    };
    let rules: Vec<_> = rules.iter().filter_map(compile).collect();
    samples.iter().map(|sample| read_one(&rules, is_any, sample)).collect()
}

fn read_one<'a>(rules: &[Compiled], is_any: bool, sample: &Sample<'_, 'a>) -> Outcome<'a> {
    let (evaluator, mut outcome) = (&sample.indexed.evaluator, Outcome::default());
    for rule in rules {
        if is_any && outcome.values().next().is_some() {
            break;
        }
        let picked = sample.texts(&rule.path);
        outcome.had_choice |= has_choice(&rule.transform, &picked);
        let (texts, refused) = evaluator.finish(&rule.transform, picked.clone());
        let is_refused =
            |text: &Text| refused > 0 && evaluator.finish(&rule.transform, vec![text.clone()]).1 > 0;
        outcome.refused = outcome.refused.or(picked.into_iter().find(is_refused).map(|text| text.text));
        outcome.texts.extend(texts);
        let nodes = evaluator.records(&rule.elements, sample.record).into_iter().filter(|&node| {
            let (texts, refused) = evaluator.finish(&rule.transform, evaluator.texts(&rule.text, node));
            texts.len() + refused > 0
        });
        outcome.nodes.extend(nodes.take(if rule.is_first { 1 } else { usize::MAX }));
    }
    outcome
}
