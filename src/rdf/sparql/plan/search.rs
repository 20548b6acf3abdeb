//! Greedy search for a cheap join order. Costs are in microseconds, for a store on disk.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::estimate::Estimate;
use super::joins::Demand;
use super::step::Step;
use crate::rdf::sparql::algebra::Variables;

/// Finding a place in an index.
pub const SEEK: f64 = 3.0;
/// Reading the next triple from there.
const READ: f64 = 0.25;
/// Putting a row in a hash table, or looking for it there.
pub const HASH: f64 = 0.2;
/// Testing a row against a filter.
const TEST: f64 = 1.0;
/// The assumed selectivity of a filter.
const FILTER_SELECTIVITY: f64 = 0.1;

/// The most rows of a step that are put in a hash table.
pub const MAX_HASHED_ROWS: f64 = 2e6;
/// The most steps for which each is tried as the first, and hashing is considered.
const MAX_SEARCHED_STEPS: usize = 24;
/// The share of a plan's cost that may be spent on counting one step, and the range of useful caps.
const PROBE_SHARE: f64 = 0.03;
const PROBE_ROWS: std::ops::Range<f64> = 400.0..20_000.0;

/// How a step is joined to those before it.
#[derive(Clone, Copy)]
pub enum Method {
    /// Index nested-loop join: a lookup in the store for each row so far.
    NestedLoop,
    /// One scan of the step, and a hash table.
    Hash,
}

/// A complete or partial join order.
#[derive(Clone)]
pub struct JoinOrder {
    pub joins: Vec<(usize, Method)>,
    pub rows: f64,
    pub cost: f64,
    /// The number of distinct values of each variable, once it is bound.
    distinct: Vec<Option<f64>>,
}

/// A step that could be joined next.
#[derive(Clone, Copy)]
struct Candidate {
    step: usize,
    method: Method,
    rows: f64,
    cost: f64,
}

/// A join with its variables numbered.
pub struct Search<'a> {
    steps: &'a [Step],
    pub estimates: Vec<Estimate>,
    variables: Vec<Vec<usize>>,
    filters: Vec<Vec<usize>>,
    wanted: f64,
    start: JoinOrder,
}

impl<'a> Search<'a> {
    pub fn new(steps: &'a [Step], estimates: Vec<Estimate>, bound: &Variables, demand: &Demand) -> Self {
        let mut names = IndexSet::<_, FxBuildHasher>::default();
        let variables = steps
            .iter()
            .map(|step| step.variables().into_iter().map(|v| names.insert_full(v).0).collect())
            .collect();
        let numbered = |filter: &Variables| filter.iter().map(|v| names.get_index_of(&v)).collect();
        Self {
            steps,
            estimates,
            variables,
            filters: demand.filters.iter().filter_map(numbered).collect(),
            wanted: demand.rows.unwrap_or(f64::MAX),
            start: JoinOrder {
                joins: Vec::new(),
                rows: 1.0,
                cost: 0.0,
                distinct: names.iter().map(|v| bound.contains(*v).then_some(1.0)).collect(),
            },
        }
    }

    /// Runs the greedy search from each possible first step, and returns the cheapest order.
    pub fn best(&self) -> JoinOrder {
        let firsts = 0..self.steps.len();
        let orders = firsts
            .filter(|_| self.steps.len() <= MAX_SEARCHED_STEPS)
            .map(|first| self.greedy(Some(self.consider(&self.start, first))));
        orders.min_by(|a, b| a.cost.total_cmp(&b.cost)).unwrap_or_else(|| self.greedy(None))
    }

    /// The steps with estimated sizes that are cheap to count relative to the plan, each with a cap.
    pub fn worth_counting(&self, order: &JoinOrder) -> Vec<(usize, usize)> {
        let cost = order.cost * (self.wanted / order.rows).min(1.0);
        if self.steps.len() < 2 {
            return Vec::new();
        }
        let guessed =
            order.joins.iter().enumerate().filter(|(_, (step, _))| !self.estimates[*step].is_counted);
        guessed
            .filter_map(|(place, &(step, _))| {
                // The plan does a lookup for each row of its first step, so counting that step is
                // relatively cheap even if it has many rows.
                let share = if place == 0 && self.wanted > order.rows { 1.0 } else { PROBE_SHARE };
                let cap = cost * share / READ;
                (cap >= PROBE_ROWS.start).then_some((step, cap.min(PROBE_ROWS.end) as usize))
            })
            .collect()
    }

    fn greedy(&self, mut first: Option<Candidate>) -> JoinOrder {
        let mut order = self.start.clone();
        let mut left: Vec<_> = (0..self.steps.len()).collect();
        while let Some(next) = first.take().or_else(|| self.best_candidate(&order, &left)) {
            left.retain(|&step| step != next.step);
            order.joins.push((next.step, next.method));
            order.rows = next.rows;
            order.cost += next.cost;
            let counts = &self.estimates[next.step].distinct;
            for (&variable, &count) in self.variables[next.step].iter().zip(counts) {
                let known = order.distinct[variable].unwrap_or(f64::MAX);
                order.distinct[variable] = Some(known.min(count).min(next.rows));
            }
        }
        order
    }

    /// The step with the lowest cost, including a lookup for each row that it gives. Cartesian products
    /// come last, because they are very expensive when an estimate is too low.
    fn best_candidate(&self, order: &JoinOrder, left: &[usize]) -> Option<Candidate> {
        let is_connected = |step: usize| self.variables[step].iter().any(|&v| order.distinct[v].is_some());
        let any_connected = left.iter().any(|&step| is_connected(step));
        let total_cost = |next: &Candidate| next.cost + next.rows * SEEK;
        left.iter()
            .filter(|&&step| is_connected(step) || !any_connected)
            .map(|&step| self.consider(order, step))
            .min_by(|a, b| total_cost(a).total_cmp(&total_cost(b)))
    }

    fn consider(&self, order: &JoinOrder, step: usize) -> Candidate {
        let (estimate, variables) = (&self.estimates[step], &self.variables[step]);
        let mut rows = order.rows * estimate.rows;
        for (&variable, &count) in variables.iter().zip(&estimate.distinct) {
            if let Some(known) = order.distinct[variable] {
                rows /= known.min(order.rows).max(count).max(1.0);
            }
        }
        let (search, read) = match self.steps[step] {
            Step::Triple(_) => (SEEK, READ),
            // A path searches again from each node that it reaches.
            Step::Path(..) => (SEEK, SEEK),
            Step::Values(..) => (estimate.rows * HASH, 0.0),
        };
        let table = SEEK + estimate.rows * (READ + HASH);
        let may_hash = estimate.is_counted
            && estimate.rows <= MAX_HASHED_ROWS
            && !order.joins.is_empty()
            && self.steps.len() <= MAX_SEARCHED_STEPS;
        let (method, mut cost) = if may_hash && table < order.rows.min(self.wanted) * (search - HASH) {
            (Method::Hash, table + (order.rows + rows) * HASH)
        } else {
            (Method::NestedLoop, order.rows * search + rows * read)
        };
        for filter in &self.filters {
            let mut waiting = filter.iter().filter(|&&v| order.distinct[v].is_none()).peekable();
            if waiting.peek().is_some() && waiting.all(|v| variables.contains(v)) {
                cost += rows * TEST;
                rows *= FILTER_SELECTIVITY;
            }
        }
        // Less than one row would make every later step look free, whatever its size.
        Candidate { step, method, rows: rows.max(1.0), cost }
    }
}
