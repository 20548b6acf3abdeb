//! Finds the rules for one field: tries the cheapest paths first, and stops when none can do better.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use regex::Regex;

use super::cuts::{self, Context};
use super::fit::{Answer, Candidate, Given, Judge, Trust};
use super::goal::{Goal, Sample, Sighting, spread};
use super::outcome::has_choice;
use super::paths::Paths;
use super::rule::{Cut, Path, Rule};
use crate::base::html::{self, Node};
use crate::extract::mapping::Value;
use crate::extract::verify::Looks;
use crate::extract::wrapper::Text;
use crate::extract::wrapper::sheet::{Place, key};

/// How many records, and how many values in each, propose paths. All of them judge.
const PROPOSING_RECORDS: usize = 5;
const PROPOSING_VALUES: usize = 6;
/// How many paths are tried for one field.
const TRIED: usize = 1200;
/// How many records with no label a rule is watched on.
const WATCHED: usize = 40;
/// How many of a record's values are looked for inside each picked text.
const CLOSE_READ: usize = 50;
const FIRST: f64 = 1.2;
const MARKUP: f64 = 0.5;
const NARROWING: f64 = 0.5;
/// Further down, a value is often repeated in a box that not every page has.
const REPEAT: f64 = 0.9;

/// The best rules for the samples, or `None` if no rule gives any wanted value.
pub fn learn(goal: &Goal, samples: &[Sample], trust: Trust) -> Option<Answer> {
    let judged =
        samples.iter().filter(|sample| sample.wanted.is_some() || !sample.rejected.is_empty()).collect_vec();
    let unlabelled = samples.iter().filter(|sample| sample.wanted.is_none()).collect_vec();
    let known = judged.iter().filter_map(|sample| sample.wanted.as_ref()).collect_vec();
    let mut search = Search {
        goal,
        judge: Judge::new(&judged, trust),
        looks: Looks::of(known.iter().copied().flatten().map(String::as_str)),
        is_single: trust != Trust::Some && known.iter().all(|values| values.len() <= 1),
        may_be_shortened: known.iter().copied().flatten().any(|value| is_shortened(value)),
        unlabelled: spread(&unlabelled, WATCHED).copied().collect(),
        judged,
        regexes: HashMap::new(),
        candidates: Vec::new(),
        bound: f64::INFINITY,
    };
    for (tried, (path, cost)) in propose(goal, &search.judged).into_iter().take(TRIED).enumerate() {
        // Several cheap rules together may already do better than any one that is still to come.
        if tried >= 32 && tried.is_power_of_two() {
            let best = search.judge.choose(&search.candidates);
            search.bound = best.map_or(search.bound, |best| search.judge.score(&best.given, best.cost));
        }
        if cost >= search.bound {
            break;
        }
        search.try_path(&path, cost);
        if let Some(path) = goal.unstruck(&path, &search.judged) {
            search.try_path(&path, cost + NARROWING);
        }
    }
    search.judge.choose(&search.candidates)
}

fn propose(goal: &Goal, samples: &[&Sample]) -> Vec<(Path, f64)> {
    let labelled = samples.iter().filter_map(|&sample| Some((sample, sample.wanted.as_ref()?)));
    let labelled = labelled.filter(|(_, wanted)| !wanted.is_empty()).collect_vec();
    let mut paths = Paths::new(&goal.name, labelled.len() > 1);
    for (sample, wanted) in spread(&labelled, PROPOSING_RECORDS) {
        for value in spread(wanted, PROPOSING_VALUES) {
            let mut sightings = goal.sightings_near(sample, value);
            sightings.retain(|found| !goal.shuns(found.spot));
            let main = main_place(sample, &sightings);
            for found in &sightings {
                let part = (!found.is_whole).then(|| key(value));
                let is_repeat =
                    main.zip(found.spot.node()).is_some_and(|(main, node)| !are_nested(main, node));
                paths.add_spot(
                    sample.sheet,
                    sample.record,
                    found.spot,
                    part.as_deref(),
                    if is_repeat { REPEAT } else { 0.0 },
                );
            }
        }
    }
    paths.ranked()
}

/// Where a page first shows the value, from its main heading on.
fn main_place<'a>(sample: &Sample<'_, 'a>, sightings: &[Sighting<'_, 'a>]) -> Option<Node<'a>> {
    let shown = sightings
        .iter()
        .filter(|found| found.is_whole && matches!(found.spot.place, Place::Element(_) | Place::OwnText(_)));
    let shown = shown.filter_map(|found| found.spot.node()).collect_vec();
    let mut nodes = sample.record.descendants().skip_while(|&node| html::name(node) != Some("h1"));
    nodes
        .find(|node| shown.contains(node))
        .or_else(|| sample.record.descendants().find(|node| shown.contains(node)))
}

fn are_nested<'a>(one: Node<'a>, other: Node<'a>) -> bool {
    one == other || one.ancestors().contains(&other) || other.ancestors().contains(&one)
}

struct Search<'g, 's, 'a> {
    goal: &'g Goal,
    judged: Vec<&'g Sample<'s, 'a>>,
    unlabelled: Vec<&'g Sample<'s, 'a>>,
    judge: Judge,
    looks: Looks,
    /// Whether no example has several values.
    is_single: bool,
    may_be_shortened: bool,
    regexes: HashMap<String, Option<Regex>>,
    candidates: Vec<Candidate>,
    /// The best score so far.
    bound: f64,
}

impl Search<'_, '_, '_> {
    fn try_path(&mut self, path: &Path, cost: f64) {
        let Some(value) = path.compile() else { return };
        let picked =
            self.judged.iter().map(|sample| sample.sheet.trial.texts(&value, sample.record)).collect_vec();
        let most = picked.iter().map(Vec::len).max().unwrap_or(0);
        let mut cuts = vec![(Cut::default(), 0.0)];
        if self.goal.ending.steps.is_empty() {
            if path.json.is_some() && picked.iter().flatten().any(|text| text.text.contains(['<', '&'])) {
                cuts.push((Cut { is_markup: true, ..Cut::default() }, MARKUP));
            }
            cuts.extend(cuts::propose(&self.contexts(&picked)));
        }
        // The more a path matches, the more it is luck that the right match is first, or alone passes a regex.
        let crowd = 0.6 * (most.max(1) as f64).ln();
        for (cut, extra) in cuts {
            let cost = cost + extra + if cut.regex.is_some() { crowd } else { 0.0 };
            let rule = Rule { path: path.clone(), cut };
            if self.try_rule(&rule, &value, &picked, cost) {
                let first = Rule { cut: Cut { is_first: true, ..rule.cut }, ..rule };
                self.try_rule(&first, &value, &picked, cost + FIRST + crowd);
            }
        }
    }

    /// Says whether the rule gave several values in some record.
    fn try_rule(&mut self, rule: &Rule, path: &Value, picked: &[Vec<Text>], cost: f64) -> bool {
        let Some(ending) = (cost < self.bound).then(|| self.ending(&rule.cut)).flatten() else {
            return false;
        };
        let finished = self.judged.iter().zip(picked);
        let finished = finished
            .map(|(sample, texts)| self.goal.finish(sample.sheet, &ending, texts.clone()))
            .collect_vec();
        let given = finished.iter().map(|(texts, refused)| Given {
            keys: texts.iter().map(|text| key(&text.text)).collect::<BTreeSet<_>>(),
            refused: *refused,
        });
        let given = given.collect_vec();
        let has_several = finished.iter().any(|(texts, refused)| texts.len() + refused > 1);
        if self.judge.tally(&given).right == 0 {
            return false;
        }
        let repeats = finished.iter().zip(&given).any(|((texts, _), given)| texts.len() > given.keys.len());
        let is_exact = self.judged.iter().zip(&finished).all(|(sample, (texts, _))| {
            sample
                .wanted
                .iter()
                .flatten()
                .take(CLOSE_READ)
                .all(|wanted| texts.iter().any(|text| text.text == *wanted))
        });
        let mut cost = cost + if repeats { 0.3 } else { 0.0 } + if is_exact { 0.0 } else { 1.0 };
        if self.judge.score(&given, cost) < self.bound {
            cost += self.oddness(path, &ending, picked.iter().any(|texts| has_choice(&ending, texts)));
        } else {
            cost += if self.unlabelled.is_empty() { 0.0 } else { 3.0 };
        }
        self.bound = self.bound.min(self.judge.score(&given, cost));
        self.candidates.push(Candidate { rule: rule.clone(), cost, given });
        has_several
    }

    fn ending(&mut self, cut: &Cut) -> Option<Value> {
        cut.ending(&self.goal.ending, |source| {
            self.regexes.entry(source.to_owned()).or_insert_with(|| Regex::new(source).ok()).clone()
        })
    }

    /// Each wanted value in the first picked text that holds it; nothing if half of them are in none.
    fn contexts<'t>(&self, picked: &'t [Vec<Text>]) -> Vec<Context<'t>> {
        let (mut contexts, mut balance) = (Vec::new(), 0);
        for (sample, texts) in self.judged.iter().zip(picked) {
            let places = sample.wanted.iter().flatten().take(CLOSE_READ).filter_map(|wanted| {
                let find = |text: &Text| self.goal.find(sample.sheet, &text.text, wanted);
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

    /// How badly the rule behaves where nobody has said what is right. `may_choose` says that its regex has a
    /// choice in the examples too.
    fn oddness(&self, path: &Value, ending: &Value, may_choose: bool) -> f64 {
        let (mut sum, mut shortens) = (0.0, false);
        for Sample { sheet, record, .. } in &self.unlabelled {
            let picked = sheet.trial.texts(path, *record);
            let is_guess = !may_choose && has_choice(ending, &picked);
            let (texts, refused) = self.goal.finish(sheet, ending, picked);
            let unlike = texts.iter().map(|text| 1.0 - self.looks.likeness(&text.text)).sum::<f64>();
            let is_crowded = self.is_single && !texts.iter().map(|text| &text.text).all_equal();
            shortens |= texts.iter().any(|text| is_shortened(&text.text));
            sum += match texts.len() {
                _ if refused > 0 || is_guess => 8.0,
                0 => 5.0,
                count => 6.0 * unlike / count as f64 + if is_crowded { 2.0 } else { 0.0 },
            };
        }
        sum / self.unlabelled.len().max(1) as f64 + if shortens && !self.may_be_shortened { 2.5 } else { 0.0 }
    }
}

fn is_shortened(value: &str) -> bool {
    value.ends_with("...") || value.ends_with('…')
}
