//! The answers of the two queries, as numbered users, items and features.

use std::cmp::Ordering;

use itertools::Itertools;
use oxigraph::model::{GraphNameRef, NamedNodeRef, Term};
use oxigraph::sparql::QueryResults;
use rustc_hash::FxHashMap;

use super::model::{Data, HELD_OUT, LEAST_RATINGS, Rating};
use crate::base::error::{Error, Result};
use crate::base::prefixes::Prefixes;
use crate::store::Generation;
use crate::tools::assessment::DataSet;

const SAME_AS: NamedNodeRef<'static> = NamedNodeRef::new_unchecked("http://www.w3.org/2002/07/owl#sameAs");
/// A larger number is no rating, and its square would drown all others.
const LARGEST_RATING: f64 = 1e9;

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
        let refusal =
            |term, wanted| Error::Failed(format!("{name}: {term} of {user} for {item} is not {wanted}"));
        let value = text(rating).parse().ok().filter(|value: &f64| value.abs() <= LARGEST_RATING);
        let value = value.ok_or_else(|| refusal(rating, "a rating"))?;
        let time = seconds(text(time)).ok_or_else(|| refusal(time, "a number, a date or a time"))?;
        timed.push((time, Rating { user: user_numbers[user], item: item_numbers[item], value }));
    }
    timed.sort_by(|(time, one), (other_time, other)| {
        let order = (one.user, time, one.item, one.value).partial_cmp(&(
            other.user,
            other_time,
            other.item,
            other.value,
        ));
        order.unwrap_or(Ordering::Equal)
    });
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
        let row = columns.iter().filter_map(|&column| Some(aliases.chief(solution.get(column)?).clone()));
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
        Some(self.data().split()).filter(|(_, test)| !test.is_empty()).ok_or_else(|| {
            let name = &self.name;
            Error::Failed(format!(
                "{name}: no user has {LEAST_RATINGS} ratings, of which to test on the last {HELD_OUT}"
            ))
        })
    }

    /// Some of the ratings, with their items' features, as a statement names them.
    pub(super) fn data_set(&self, part: &str, ratings: &[Rating]) -> DataSet {
        let lines = ratings.iter().map(|&Rating { user, item, value }| {
            let features = self.features_of[item].iter().map(|&feature| &self.features[feature]);
            format!("{} {} {value} {}", self.users[user], self.items[item], features.format(" "))
        });
        DataSet::new(format!("{} {part} ratings of {}", ratings.len(), self.name), lines)
    }
}

/// For each name of a thing that has several, the first of them.
#[derive(Debug)]
pub(super) struct Aliases(FxHashMap<Term, Term>);

impl Aliases {
    fn read(generation: &Generation) -> Result<Self> {
        let mut chiefs = FxHashMap::<Term, Term>::default();
        for quad in
            generation.store()?.quads_for_pattern(None, Some(SAME_AS), None, Some(GraphNameRef::DefaultGraph))
        {
            let quad = quad?;
            let chief = chiefs.entry(quad.subject.clone().into()).or_insert(quad.subject.into());
            if natural(&quad.object) < natural(chief) {
                *chief = quad.object;
            }
        }
        Ok(Self(chiefs))
    }

    pub fn chief<'a>(&'a self, term: &'a Term) -> &'a Term {
        self.0.get(term).unwrap_or(term)
    }
}

/// The distinct terms in order, and each one's place.
fn numbered<'a>(terms: impl Iterator<Item = &'a Term>) -> (Vec<Term>, FxHashMap<&'a Term, usize>) {
    let distinct =
        terms.unique().sorted_by_cached_key(|&term| (natural(term), term.to_string())).collect_vec();
    (distinct.iter().copied().cloned().collect(), distinct.into_iter().zip(0..).collect())
}

/// By the alphabet, except that `movie/9` comes before `movie/10`.
fn natural(term: &Term) -> (&str, usize, &str) {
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
    let moment = || {
        let spellings = [text.to_owned(), format!("{text}Z"), format!("{}T00:00Z", text.get(..10)?)];
        spellings.iter().find_map(|spelling| spelling.parse::<jiff::Timestamp>().ok())
    };
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .or_else(|| Some(moment()?.as_duration().as_secs_f64()))
}
