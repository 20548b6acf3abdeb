//! Searches for the rules of one field. It tries the cheapest paths first, and stops when the cost of a path
//! alone exceeds the best loss so far (branch and bound).

use std::collections::HashMap;

use itertools::Itertools;
use regex::Regex;

use super::cuts::{self, Context};
use super::outcome::has_choice;
use super::paths::Paths;
use super::ranking::{Labelling, Prediction, RuleSet, Scorer};
use super::rule::{Cut, Path, Rule};
use super::spec::{FieldSpec, Hit, Sample, spread};
use crate::base::html::{self, Node, lineage};
use crate::extract::mapping::Value;
use crate::extract::wrapper::Text;
use crate::extract::wrapper::indexed::{ValueLocation, key};
use crate::tools::learn::pattern::ValuePattern;

/// How many records, and how many values in each, generate candidates. All records are used to rank them.
const PROPOSING_RECORDS: usize = 5;
const PROPOSING_VALUES: usize = 6;
/// How many paths are tried for one field.
const TRIED: usize = 1200;
/// How many unlabelled records a rule is tested on.
const UNLABELLED: usize = 40;
/// How many of a record's values are looked for inside each picked text.
const LOCATED_VALUES: usize = 50;
const FIRST_COST: f64 = 1.2;
const MARKUP_COST: f64 = 0.5;
const NARROWING_COST: f64 = 0.5;
/// The cost of a later occurrence of a value, which is often in a box that not every page has.
const REPEAT: f64 = 0.9;

/// The best rules for the samples, or `None` if no rule finds any wanted value.
pub fn learn(spec: &FieldSpec, samples: &[Sample], labelling: Labelling) -> Option<RuleSet> {
    let training = samples.iter().filter(|sample| sample.wanted.is_some() || !sample.rejected.is_empty());
    let training = training.collect_vec();
    let unlabelled = samples.iter().filter(|sample| sample.wanted.is_none()).collect_vec();
    let known = || samples.iter().flat_map(Sample::values).map(String::as_str);
    let mut search = Search {
        spec,
        scorer: Scorer::new(&training, labelling),
        looks: ValuePattern::of(known()),
        is_single: labelling.is_single_valued(samples),
        may_be_shortened: known().any(is_shortened),
        unlabelled: spread(&unlabelled, UNLABELLED).copied().collect(),
        training,
        regexes: HashMap::new(),
        candidates: Vec::new(),
        bound: f64::INFINITY,
    };
    for (tried, (path, cost)) in propose(spec, &search.training).into_iter().take(TRIED).enumerate() {
        // A combination of cheap rules may already beat every remaining path.
        if tried >= 32 && tried.is_power_of_two() {
            let best = search.scorer.choose(&search.candidates);
            search.bound = best.map_or(search.bound, |best| search.scorer.loss(&best.output, best.cost));
        }
        if cost >= search.bound {
            break;
        }
        search.try_path(&path, cost);
        if let Some(path) = spec.without_struck(&path, &search.training) {
            search.try_path(&path, cost + NARROWING_COST);
        }
    }
    search.scorer.choose(&search.candidates)
}

fn propose(spec: &FieldSpec, samples: &[&Sample]) -> Vec<(Path, f64)> {
    let labelled = samples.iter().filter(|sample| !sample.values().is_empty()).collect_vec();
    let mut paths = Paths::new(&spec.name, labelled.len() > 1);
    for sample in spread(&labelled, PROPOSING_RECORDS) {
        for value in spread(sample.values(), PROPOSING_VALUES) {
            let mut hits = spec.hits_near(sample, value);
            hits.retain(|found| !spec.skips(found.page_value));
            let main = main_place(sample, &hits);
            for found in &hits {
                let part = (!found.is_whole).then(|| key(value));
                let is_repeat = main.zip(found.page_value.node()).is_some_and(are_apart);
                paths.add_spot(
                    sample,
                    found.page_value,
                    part.as_deref(),
                    if is_repeat { REPEAT } else { 0.0 },
                );
            }
        }
    }
    paths.ranked()
}

/// The first element that shows the value, searching from the main heading if there is one.
fn main_place<'a>(sample: &Sample<'_, 'a>, hits: &[Hit<'_, 'a>]) -> Option<Node<'a>> {
    let shown = hits.iter().filter_map(|found| match found.page_value.place {
        ValueLocation::Element(node) | ValueLocation::OwnText(node) if found.is_whole => Some(node),
        _ => None,
    });
    let (shown, nodes) = (shown.collect_vec(), sample.record.descendants());
    let from_heading = nodes.clone().skip_while(|&node| html::name(node) != Some("h1"));
    from_heading.chain(nodes).find(|node| shown.contains(node))
}

/// Whether neither node contains the other.
fn are_apart<'a>((one, other): (Node<'a>, Node<'a>)) -> bool {
    !lineage(one).contains(&other) && !lineage(other).contains(&one)
}

struct Search<'g, 's, 'a> {
    spec: &'g FieldSpec,
    training: Vec<&'g Sample<'s, 'a>>,
    unlabelled: Vec<&'g Sample<'s, 'a>>,
    scorer: Scorer,
    looks: ValuePattern,
    /// Whether no example has several values.
    is_single: bool,
    may_be_shortened: bool,
    regexes: HashMap<String, Option<Regex>>,
    candidates: Vec<RuleSet>,
    /// The lowest loss so far.
    bound: f64,
}

impl Search<'_, '_, '_> {
    fn try_path(&mut self, path: &Path, cost: f64) {
        let Some(value) = path.compile() else { return };
        let picked = self.training.iter().map(|sample| sample.texts(&value)).collect_vec();
        let most = picked.iter().map(Vec::len).max().unwrap_or(0);
        let mut cuts = vec![(Cut::default(), 0.0)];
        if self.spec.transform.steps.is_empty() {
            if path.json.is_some() && picked.iter().flatten().any(|text| text.text.contains(['<', '&'])) {
                cuts.push((Cut { is_markup: true, ..Cut::default() }, MARKUP_COST));
            }
            cuts.extend(cuts::propose(&self.contexts(&picked)));
        }
        // The more elements a path matches, the more likely `first` or a regex picks the right one by chance.
        let ambiguity = 0.6 * (most.max(1) as f64).ln();
        for (cut, extra) in cuts {
            let cost = cost + extra + if cut.regex.is_some() { ambiguity } else { 0.0 };
            let rule = Rule { path: path.clone(), cut };
            if self.try_rule(&rule, &value, &picked, cost) {
                let first = Rule { cut: Cut { is_first: true, ..rule.cut }, ..rule };
                self.try_rule(&first, &value, &picked, cost + FIRST_COST + ambiguity);
            }
        }
    }

    /// Adds the rule as a candidate. Returns whether it found several values in some record.
    fn try_rule(&mut self, rule: &Rule, path: &Value, picked: &[Vec<Text>], cost: f64) -> bool {
        let transform = (cost < self.bound).then(|| self.transform(&rule.cut));
        let Some(Some(transform)) = transform else { return false };
        let finish = |(sample, texts): (&&Sample, _)| self.spec.finish(sample.indexed, &transform, texts);
        let finished = self.training.iter().zip(picked.iter().cloned()).map(finish).collect_vec();
        let output = finished.iter().map(|(texts, refused)| Prediction {
            keys: texts.iter().map(|text| key(&text.text)).collect(),
            refused: *refused,
        });
        let output = output.collect_vec();
        let has_several = finished.iter().any(|(texts, refused)| texts.len() + refused > 1);
        if self.scorer.counts(&output).right == 0 {
            return false;
        }
        let repeats = finished.iter().zip(&output).any(|((texts, _), own)| texts.len() > own.keys.len());
        let is_exact = self.training.iter().zip(&finished).all(|(sample, (texts, _))| {
            let mut wanted = sample.values().iter().take(LOCATED_VALUES);
            wanted.all(|wanted| texts.iter().any(|text| text.text == *wanted))
        });
        let mut cost = cost + if repeats { 0.3 } else { 0.0 } + if is_exact { 0.0 } else { 1.0 };
        if self.scorer.loss(&output, cost) < self.bound {
            cost += self.penalty(path, &transform, picked.iter().any(|texts| has_choice(&transform, texts)));
        } else {
            cost += if self.unlabelled.is_empty() { 0.0 } else { 3.0 };
        }
        self.bound = self.bound.min(self.scorer.loss(&output, cost));
        self.candidates.push(RuleSet::single(rule.clone(), cost, output));
        has_several
    }

    fn transform(&mut self, cut: &Cut) -> Option<Value> {
        cut.transform(&self.spec.transform, |source| {
            self.regexes.entry(source.to_owned()).or_insert_with(|| Regex::new(source).ok()).clone()
        })
    }

    /// Locates each wanted value in the first picked text that contains it. Empty if most are not found.
    fn contexts<'t>(&self, picked: &'t [Vec<Text>]) -> Vec<Context<'t>> {
        let (mut contexts, mut balance) = (Vec::new(), 0);
        for (sample, texts) in self.training.iter().zip(picked) {
            let places = sample.values().iter().take(LOCATED_VALUES).filter_map(|wanted| {
                let find = |text: &Text| self.spec.find(sample.indexed, &text.text, wanted);
                let place = texts.iter().enumerate().find_map(|(at, text)| Some((at, find(text)?)));
                balance += if place.is_some() { 1 } else { -1 };
                place
            });
            let places = places.sorted_by_key(|(at, range)| (*at, range.start)).collect_vec();
            contexts.extend(places.chunk_by(|one, other| one.0 == other.0).map(|places| Context {
                text: &texts[places[0].0].text,
                values: places.iter().map(|(_, range)| range.clone()).collect(),
            }));
        }
        if balance < 0 { Vec::new() } else { contexts }
    }

    /// The penalty for what the rule reads in unlabelled records: refused, missing or unusual values.
    /// `may_choose` is true if its regex also chooses among several numbers in the examples.
    fn penalty(&self, path: &Value, transform: &Value, may_choose: bool) -> f64 {
        let (mut sum, mut shortens) = (0.0, false);
        for sample in &self.unlabelled {
            let picked = sample.texts(path);
            let is_guess = !may_choose && has_choice(transform, &picked);
            let (texts, refused) = self.spec.finish(sample.indexed, transform, picked);
            let unlike = texts.iter().map(|text| 1.0 - self.looks.similarity(&text.text)).sum::<f64>();
            let has_several = self.is_single && !texts.iter().map(|text| &text.text).all_equal();
            shortens |= texts.iter().any(|text| is_shortened(&text.text));
            sum += match texts.len() {
                _ if refused > 0 || is_guess => 8.0,
                0 => 5.0,
                count => 6.0 * unlike / count as f64 + if has_several { 2.0 } else { 0.0 },
            };
        }
        sum / self.unlabelled.len().max(1) as f64 + if shortens && !self.may_be_shortened { 2.5 } else { 0.0 }
    }
}

fn is_shortened(value: &str) -> bool {
    value.ends_with("...") || value.ends_with('…')
}
