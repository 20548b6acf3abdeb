//! What rules give in a record, and from which elements.

use std::sync::LazyLock;

use regex::Regex;

use super::cuts::NUMBER;
use super::goal::{Goal, Sample};
use super::rule::{Anchor, Path, Rule};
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

/// Whether an ending cuts a number out of a text that has several, such as `Was £9, now £5`.
pub fn has_choice(ending: &Value, picked: &[Text]) -> bool {
    static NUMBERS: LazyLock<Regex> = LazyLock::new(|| Regex::new(NUMBER).expect("a valid regex"));
    matches!(ending.steps.first(), Some(Step::Regex(regex)) if regex.as_str().contains(NUMBER))
        && picked.iter().any(|text| NUMBERS.find_iter(&text.text).nth(1).is_some())
}

pub struct Reader {
    rules: Vec<Compiled>,
    is_any: bool,
}

struct Compiled {
    path: Value,
    /// The path in two halves: to the elements, and from one of them to its text.
    elements: Value,
    text: Value,
    ending: Value,
    is_first: bool,
}

impl Reader {
    pub fn new(goal: &Goal, rules: &[Rule], is_any: bool) -> Self {
        let compile = |Rule { path, cut }: &Rule| {
            Some(Compiled {
                path: path.compile()?,
                elements: Path { attribute: None, json: None, ..path.clone() }.compile()?,
                text: Path { anchor: Anchor::Record, css: None, ..path.clone() }.compile()?,
                ending: cut.ending(&goal.ending, |source| Regex::new(source).ok())?,
                is_first: cut.is_first,
            })
        };
        Self { rules: rules.iter().filter_map(compile).collect(), is_any }
    }

    pub fn read<'a>(&self, samples: &[&Sample<'_, 'a>]) -> Vec<Outcome<'a>> {
        samples.iter().map(|sample| self.outcome(sample)).collect()
    }

    fn outcome<'a>(&self, Sample { sheet, record, .. }: &Sample<'_, 'a>) -> Outcome<'a> {
        let (trial, mut outcome) = (&sheet.trial, Outcome::default());
        for rule in &self.rules {
            if self.is_any && outcome.values().next().is_some() {
                break;
            }
            let picked = trial.texts(&rule.path, *record);
            outcome.had_choice |= has_choice(&rule.ending, &picked);
            let (texts, refused) = trial.finish(&rule.ending, picked.clone());
            let is_refused =
                |text: &Text| refused > 0 && trial.finish(&rule.ending, vec![text.clone()]).1 > 0;
            outcome.refused = outcome.refused.or(picked.into_iter().find(is_refused).map(|text| text.text));
            outcome.texts.extend(texts);
            let nodes = trial.records(&rule.elements, *record).into_iter().filter(|&node| {
                let (texts, refused) = trial.finish(&rule.ending, trial.texts(&rule.text, node));
                texts.len() + refused > 0
            });
            outcome.nodes.extend(nodes.take(if rule.is_first { 1 } else { usize::MAX }));
        }
        outcome
    }
}
