//! Runs the ratings query and the features query, and numbers their users, items and features.

use std::cmp::Ordering;

use itertools::Itertools;
use oxigraph::model::{GraphNameRef, Term};
use oxigraph::sparql::QueryResults;
use rustc_hash::FxHashMap;

use super::model::{Data, MIN_RATINGS, Rating};
use crate::base::error::{Error, Result};
use crate::base::prefixes::Prefixes;
use crate::base::vocab::owl;
use crate::store::Generation;
use crate::tools::assessment::DataSet;

/// A larger number is not a rating, and its squared error would outweigh all others.
const MAX_RATING: f64 = 1e9;

/// Who rated what, and the features of the items.
#[derive(Debug)]
pub struct Ratings {
    pub(super) name: String,
    pub(super) users: Vec<Term>,
    pub(super) items: Vec<Term>,
    pub(super) features: Vec<Term>,
    pub(super) prefixes: Prefixes,
    pub(super) aliases: Aliases,
    features_of: Vec<Vec<usize>>,
    ratings: Vec<Rating>,
}

/// Runs a query for `?user ?item ?rating ?time`, and one for `?item ?feature`.
///
/// Things that are `owl:sameAs` each other count as one. Of a user's ratings of one item, the last counts.
pub fn ratings(
    generation: &Generation,
    name: &str,
    ratings: &str,
    features: Option<&str>,
) -> Result<Ratings> {
    let aliases = Aliases::read(generation)?;
    let rows = select(generation, ratings, ["user", "item", "rating", "time"], &aliases)?;
    if rows.is_empty() {
        return Err(Error::Failed(format!("{name}: the query finds no rating")));
    }
    let described =
        features.map(|query| select(generation, query, ["item", "feature"], &aliases)).transpose()?;
    let described = described.unwrap_or_default();
    let (users, user_numbers) = numbered(rows.iter().map(|[user, ..]| user));
    let (items, item_numbers) =
        numbered(rows.iter().map(|[_, item, ..]| item).chain(described.iter().map(|[item, _]| item)));
    let (features, feature_numbers) = numbered(described.iter().map(|[_, feature]| feature));

    let mut features_of = vec![Vec::new(); items.len()];
    let pairs = described.iter().map(|[item, feature]| (item_numbers[item], feature_numbers[feature]));
    pairs.sorted().dedup().for_each(|(item, feature)| features_of[item].push(feature));
    let mut timed = Vec::new();
    for [user, item, rating, time] in &rows {
        let invalid =
            |term, wanted| Error::Failed(format!("{name}: {term} of {user} for {item} is not {wanted}"));
        let value = text(rating).parse().ok().filter(|value: &f64| value.abs() <= MAX_RATING);
        let value = value.ok_or_else(|| invalid(rating, "a rating"))?;
        let time = seconds(text(time)).ok_or_else(|| invalid(time, "a number, a date or a time"))?;
        timed.push((time, Rating { user: user_numbers[user], item: item_numbers[item], value }));
    }
    let key = |&(time, Rating { user, item, value }): &(f64, Rating)| (user, time, item, value);
    timed.sort_by(|one, other| key(one).partial_cmp(&key(other)).unwrap_or(Ordering::Equal));
    let latest_first = timed.into_iter().rev().map(|(_, rating)| rating);
    let mut ratings = latest_first.unique_by(|rating| (rating.user, rating.item)).collect_vec();
    ratings.reverse();
    let (name, prefixes) = (name.to_owned(), generation.prefixes().clone());
    Ok(Ratings { name, users, items, features, prefixes, aliases, features_of, ratings })
}

fn select<const N: usize>(
    generation: &Generation,
    query: &str,
    columns: [&str; N],
    aliases: &Aliases,
) -> Result<Vec<[Term; N]>> {
    let wanted = || Error::Usage(format!("the query must be a SELECT of ?{}", columns.join(" ?")));
    let QueryResults::Solutions(solutions) = generation.query(query)? else { return Err(wanted()) };
    if !columns.iter().all(|column| solutions.variables().iter().any(|given| given.as_str() == *column)) {
        return Err(wanted());
    }
    let mut rows = Vec::new();
    for solution in solutions {
        let solution = solution.map_err(|cause| Error::Failed(format!("the query failed: {cause}")))?;
        let row =
            columns.iter().filter_map(|&column| Some(aliases.representative(solution.get(column)?).clone()));
        // An item may have no feature, but a rating needs all its parts.
        match columns.iter().find(|&&column| solution.get(column).is_none()) {
            None | Some(&"feature") => rows.extend(row.collect_array()),
            Some(column) => return Err(Error::Failed(format!("a row of the query has no ?{column}"))),
        }
    }
    Ok(rows)
}

impl Ratings {
    pub(super) fn data(&self) -> Data<'_> {
        Data { ratings: self.ratings.clone(), users: self.users.len(), features: &self.features_of }
    }

    /// The training data and the test ratings.
    pub(super) fn split(&self) -> Result<(Data<'_>, Vec<Rating>)> {
        let (train, test) = self.data().split();
        let message = || format!("{}: no user has {MIN_RATINGS} ratings, the minimum for a test", self.name);
        if test.is_empty() { Err(Error::Failed(message())) } else { Ok((train, test)) }
    }

    /// Identifies some ratings, with their items' features, for a statement.
    pub(super) fn data_set(&self, part: &str, ratings: &[Rating]) -> DataSet {
        let lines = ratings.iter().map(|&Rating { user, item, value }| {
            let features = self.features_of[item].iter().map(|&feature| &self.features[feature]);
            format!("{} {} {value} {}", self.users[user], self.items[item], features.format(" "))
        });
        DataSet::new(format!("{} {part} ratings of {}", ratings.len(), self.name), lines)
    }
}

/// Maps each of the `owl:sameAs` names of a thing to the first of them in natural order.
#[derive(Debug)]
pub(super) struct Aliases(FxHashMap<Term, Term>);

impl Aliases {
    fn read(generation: &Generation) -> Result<Self> {
        let mut firsts = FxHashMap::<Term, Term>::default();
        let graph = Some(GraphNameRef::DefaultGraph);
        for quad in generation.index()?.quads_for_pattern(None, Some(owl::SAME_AS), None, graph) {
            let quad = quad?;
            let first = firsts.entry(quad.subject.clone().into()).or_insert(quad.subject.into());
            if natural_key(&quad.object) < natural_key(first) {
                *first = quad.object;
            }
        }
        Ok(Self(firsts))
    }

    pub fn representative<'a>(&'a self, term: &'a Term) -> &'a Term {
        self.0.get(term).unwrap_or(term)
    }
}

/// The distinct terms in order, and the index of each.
fn numbered<'a>(terms: impl Iterator<Item = &'a Term>) -> (Vec<Term>, FxHashMap<&'a Term, usize>) {
    let distinct =
        terms.unique().sorted_by_cached_key(|&term| (natural_key(term), term.to_string())).collect_vec();
    (distinct.iter().copied().cloned().collect(), distinct.into_iter().zip(0..).collect())
}

/// Natural sort order: alphabetical, except that `movie/9` comes before `movie/10`.
fn natural_key(term: &Term) -> (&str, usize, &str) {
    let stem = text(term).trim_end_matches(|character: char| character.is_ascii_digit());
    let number = &text(term)[stem.len()..];
    (stem, number.trim_start_matches('0').len(), number)
}

pub(super) fn text(term: &Term) -> &str {
    match term {
        Term::NamedNode(node) => node.as_str(),
        Term::BlankNode(node) => node.as_str(),
        Term::Literal(literal) => literal.value(),
    }
}

/// Only the order of times matters. One without a zone is taken to be in UTC.
fn seconds(text: &str) -> Option<f64> {
    let timestamp = || {
        let spellings = [text.to_owned(), format!("{text}Z"), format!("{}T00:00Z", text.get(..10)?)];
        spellings.iter().find_map(|spelling| spelling.parse::<jiff::Timestamp>().ok())
    };
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    number.or_else(|| Some(timestamp()?.as_duration().as_secs_f64()))
}
