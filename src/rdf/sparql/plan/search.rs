//! Finds a cheap order for the steps of a join. Costs are in microseconds, on a store on disk.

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
/// The share of rows that is taken to pass a filter.
const FILTER_PASSES: f64 = 0.1;

/// The most rows of a step that are put in a hash table.
pub const MAX_HASHED_ROWS: f64 = 2e6;
/// The most steps for which each is tried as the first, and hashing is considered.
const MAX_SEARCHED_STEPS: usize = 24;
/// The share of a plan's cost that may go to counting one step, and the counts that are worth making.
const PROBE_SHARE: f64 = 0.03;
const PROBE_ROWS: std::ops::Range<f64> = 400.0..20_000.0;

/// How a step is joined to those before it.
#[derive(Clone, Copy)]
pub enum Method {
    /// A search in the store for each row so far.
    Loop,
    /// One scan of the step, and a hash table.
    Hash,
}

/// Some of the steps, in order.
#[derive(Clone)]
pub struct Route {
    pub moves: Vec<(usize, Method)>,
    pub rows: f64,
    pub cost: f64,
    /// The number of distinct values of each variable, once it is bound.
    distinct: Vec<Option<f64>>,
}

/// One more step on a route.
#[derive(Clone, Copy)]
struct Move {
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
    start: Route,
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
            start: Route {
                moves: Vec::new(),
                rows: 1.0,
                cost: 0.0,
                distinct: names.iter().map(|v| bound.contains(*v).then_some(1.0)).collect(),
            },
        }
    }

    /// The cheapest of the greedy routes from each first step.
    pub fn best(&self) -> Route {
        let firsts = 0..self.steps.len();
        let routes = firsts
            .filter(|_| self.steps.len() <= MAX_SEARCHED_STEPS)
            .map(|first| self.greedy(Some(self.consider(&self.start, first))));
        routes.min_by(|a, b| a.cost.total_cmp(&b.cost)).unwrap_or_else(|| self.greedy(None))
    }

    /// The steps whose size is a guess that is cheap to check beside the route, each with a cap.
    pub fn worth_counting(&self, route: &Route) -> Vec<(usize, usize)> {
        let cost = route.cost * (self.wanted / route.rows).min(1.0);
        if self.steps.len() < 2 {
            return Vec::new();
        }
        let guessed =
            route.moves.iter().enumerate().filter(|(_, (step, _))| !self.estimates[*step].is_counted);
        guessed
            .filter_map(|(place, &(step, _))| {
                // The route searches the store for each row of its first step, so counting that
                // step is cheap even when it turns out to be long.
                let share = if place == 0 && self.wanted > route.rows { 1.0 } else { PROBE_SHARE };
                let cap = cost * share / READ;
                (cap >= PROBE_ROWS.start).then_some((step, cap.min(PROBE_ROWS.end) as usize))
            })
            .collect()
    }

    fn greedy(&self, mut first: Option<Move>) -> Route {
        let mut route = self.start.clone();
        let mut left: Vec<_> = (0..self.steps.len()).collect();
        while let Some(next) = first.take().or_else(|| self.next_move(&route, &left)) {
            left.retain(|&step| step != next.step);
            route.moves.push((next.step, next.method));
            route.rows = next.rows;
            route.cost += next.cost;
            let counts = &self.estimates[next.step].distinct;
            for (&variable, &count) in self.variables[next.step].iter().zip(counts) {
                let known = route.distinct[variable].unwrap_or(f64::MAX);
                route.distinct[variable] = Some(known.min(count).min(next.rows));
            }
        }
        route
    }

    /// The step that costs least now and leaves least for the next. A product comes last, since
    /// it is ruinous when an estimate is too low.
    fn next_move(&self, route: &Route, left: &[usize]) -> Option<Move> {
        let is_connected = |step: usize| self.variables[step].iter().any(|&v| route.distinct[v].is_some());
        let any_connected = left.iter().any(|&step| is_connected(step));
        let burden = |next: &Move| next.cost + next.rows * SEEK;
        left.iter()
            .filter(|&&step| is_connected(step) || !any_connected)
            .map(|&step| self.consider(route, step))
            .min_by(|a, b| burden(a).total_cmp(&burden(b)))
    }

    fn consider(&self, route: &Route, step: usize) -> Move {
        let (estimate, variables) = (&self.estimates[step], &self.variables[step]);
        let mut rows = route.rows * estimate.rows;
        for (&variable, &count) in variables.iter().zip(&estimate.distinct) {
            if let Some(known) = route.distinct[variable] {
                rows /= known.min(route.rows).max(count).max(1.0);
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
            && !route.moves.is_empty()
            && self.steps.len() <= MAX_SEARCHED_STEPS;
        let (method, mut cost) = if may_hash && table < route.rows.min(self.wanted) * (search - HASH) {
            (Method::Hash, table + (route.rows + rows) * HASH)
        } else {
            (Method::Loop, route.rows * search + rows * read)
        };
        for filter in &self.filters {
            let mut waiting = filter.iter().filter(|&&v| route.distinct[v].is_none()).peekable();
            if waiting.peek().is_some() && waiting.all(|v| variables.contains(v)) {
                cost += rows * TEST;
                rows *= FILTER_PASSES;
            }
        }
        // Less than one row would make every later step look free, whatever its size.
        Move { step, method, rows: rows.max(1.0), cost }
    }
}
