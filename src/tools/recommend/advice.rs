//! Recommendations: the items that one user has not rated, best first, each with its reasons.

use std::fmt;

use itertools::Itertools;
use oxigraph::model::vocab::rdf;
use oxigraph::model::{Literal, NamedNode, Term, Triple};
use serde::Serialize;

use super::model::{Data, Tally, mean_rating};
use super::table::text;
use super::{Model, Ratings};
use crate::base::error::{Error, Result};
use crate::base::vocab::{about, own};
use crate::base::{hint, iri};
use crate::pipeline::{Report, put_derived};
use crate::store::KnowledgeBase;
use crate::tools::assessment::{Program, decimal};

/// A feature's mean rating is shrunk towards the user's mean by this many pseudo-ratings.
const PRIOR_RATINGS: f64 = 3.0;
/// A feature is a reason only if its mean rating exceeds the user's mean by more than this.
const MIN_DIFFERENCE: f64 = 0.1;
/// The most features that are given as reasons for one item.
const FEATURE_REASONS: usize = 2;

/// The recommendations for one user.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// The user's IRI or name.
    pub user: String,
    /// Which model gave the ratings.
    pub model: Model,
    /// Best first.
    pub items: Vec<Recommendation>,
    #[serde(skip)]
    user_term: Term,
}

/// An item that the user has not rated.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Recommendation {
    /// Its IRI or name.
    pub item: String,
    /// The rating that the user is expected to give.
    pub rating: f64,
    /// Why: how others rated it, and how the user rated similar items.
    pub reasons: Vec<String>,
    #[serde(skip)]
    item_term: Term,
}

impl Ratings {
    /// Learns from all the ratings, and lists up to `count` items that are new to the user.
    ///
    /// The user is an IRI, a prefixed name, a literal's text, or the end of an IRI if only one has it.
    pub fn recommend(&self, user: &str, model: Model, count: usize) -> Result<Advice> {
        let (user, data) = (self.find_user(user)?, self.data());
        let profile = UserProfile::new(self, &data, user);
        let unseen = (0..self.items.len()).filter(|&item| profile.given[item].is_none());
        let pairs = unseen.map(|item| (user, item)).collect_vec();
        let predictions = pairs.iter().zip(model.predict(&data, &pairs).0);
        let ranked = predictions.sorted_by(|one, other| other.1.total_cmp(&one.1));
        let (low, high) = data.scale();
        let items = ranked.take(count).map(|(&(_, item), rating)| Recommendation {
            item: text(&self.items[item]).to_owned(),
            rating: rating.clamp(low, high),
            reasons: profile.reasons(item),
            item_term: self.items[item].clone(),
        });
        let user_term = self.users[user].clone();
        Ok(Advice { user: text(&user_term).to_owned(), model, items: items.collect(), user_term })
    }

    fn find_user(&self, written: &str) -> Result<usize> {
        let full =
            self.prefixes.expand(written).unwrap_or_else(|| written.trim_matches(['<', '>']).to_owned());
        let node = NamedNode::new_unchecked(&full).into();
        let exact = self
            .users
            .iter()
            .position(|user| user == self.aliases.representative(&node) || text(user) == written);
        let names = || self.users.iter().map(|user| iri::local_name(text(user)));
        match (exact, &names().positions(|name| name == written).collect_vec()[..]) {
            (Some(user), _) | (None, &[user]) => Ok(user),
            (None, []) => {
                let near = hint::nearest(written, names()).map(|name| format!("; did you mean `{name}`?"));
                let (name, near) = (&self.name, near.unwrap_or_default());
                Err(Error::Usage(format!("{name} has no user `{written}`{near}")))
            }
            (None, _) => Err(Error::Usage(format!("several users end in `{written}`; give the whole IRI"))),
        }
    }
}

/// The statistics that explain one user's recommendations.
struct UserProfile<'a> {
    names: &'a Ratings,
    data: &'a Data<'a>,
    /// The user's rating of each item.
    given: Vec<Option<f64>>,
    mean: f64,
    by_feature: Vec<Tally>,
    by_item: Vec<Tally>,
    /// For each user, the items that they rate above their own mean.
    likes: Vec<Vec<usize>>,
    /// For each item, the users who do.
    fans: Vec<Vec<usize>>,
}

impl<'a> UserProfile<'a> {
    fn new(names: &'a Ratings, data: &'a Data<'a>, user: usize) -> Self {
        let (mut likes, mut fans) = (vec![Vec::new(); data.users], vec![Vec::new(); names.items.len()]);
        for history in data.histories() {
            let mean = mean_rating(history);
            for rating in history.iter().filter(|rating| rating.value > mean) {
                likes[rating.user].push(rating.item);
                fans[rating.item].push(rating.user);
            }
        }
        let history = data.histories().find(|history| history[0].user == user).unwrap_or_default();
        let (mut given, mut by_feature) =
            (vec![None; names.items.len()], vec![Tally::default(); names.features.len()]);
        for rating in history {
            given[rating.item] = Some(rating.value);
            data.features[rating.item].iter().for_each(|&feature| by_feature[feature].add(rating.value));
        }
        Self {
            names,
            data,
            given,
            mean: mean_rating(history),
            by_feature,
            by_item: data.by_item(),
            likes,
            fans,
        }
    }

    fn reasons(&self, item: usize) -> Vec<String> {
        let show = |term: &Term| self.names.prefixes.show(term.as_ref());
        let ratings = self.by_item[item];
        let mut reasons = vec![ratings.mean().map_or_else(
            || "nobody has rated it yet".to_owned(),
            |mean| format!("others give it {mean:.1} (ratings: {})", ratings.count),
        )];
        let liking = |feature: usize| self.by_feature[feature].shrunk(self.mean, PRIOR_RATINGS);
        let is_liked = |feature: &usize| self.by_feature[*feature].mean() > Some(self.mean + MIN_DIFFERENCE);
        let liked = self.data.features[item].iter().copied().filter(is_liked);
        for feature in liked.sorted_by(|&a, &b| liking(b).total_cmp(&liking(a))).take(FEATURE_REASONS) {
            let name = show(&self.names.features[feature]);
            let mean = self.by_feature[feature].mean().unwrap_or_default();
            reasons.push(format!("the user gives {name} {mean:.1}, and all items {:.1}", self.mean));
        }
        if let Some((other, value, shared)) = self.most_similar_liked(item) {
            let other = show(&self.names.items[other]);
            reasons.push(format!("{shared} who like it also like {other}, which the user gave {value}"));
        }
        reasons
    }

    /// The liked item that is most similar to `item`, by the cosine of their fans.
    /// Returns that item, its rating, and the number of shared fans.
    fn most_similar_liked(&self, item: usize) -> Option<(usize, f64, usize)> {
        let shared = self.fans[item].iter().flat_map(|&fan| &self.likes[fan]).counts().into_iter().sorted();
        let liked = shared.filter_map(|(&other, count)| {
            Some((other, self.given[other].filter(|&value| value > self.mean)?, count))
        });
        let cosine =
            |&(other, _, count): &(usize, f64, usize)| count as f64 / (self.fans[other].len() as f64).sqrt();
        liked.filter(|&(.., count)| count > 1).max_by(|one, other| cosine(one).total_cmp(&cosine(other)))
    }
}

/// Publishes the predictions as a graph of their own, in place of that user's earlier ones.
pub fn save_advice(kb: &KnowledgeBase, advice: &Advice) -> Result<Report> {
    let mut name = "predictions:".to_owned();
    iri::push_part(&mut name, &advice.user);
    let describe = |(rank, recommendation): (i64, &Recommendation)| -> Vec<Triple> {
        let mut properties = vec![
            (rdf::TYPE.into(), own("Prediction").into()),
            (own("user"), advice.user_term.clone()),
            (own("item"), recommendation.item_term.clone()),
            (own("predictedRating"), decimal(recommendation.rating)),
            (own("rank"), Literal::from(rank).into()),
            (own("model"), Program::model(advice.model.name()).node.into()),
        ];
        let reasons = recommendation.reasons.iter().map(|reason| Literal::from(&**reason).into());
        properties.extend(reasons.map(|reason| (own("reason"), reason)));
        about(&own(&format!("{name}:{rank}")), properties)
    };
    put_derived(kb, &name, "recommend", |_| (1..).zip(&advice.items).flat_map(describe).collect())
}

impl fmt::Display for Advice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.items.is_empty() {
            return writeln!(out, "the user has rated every item");
        }
        self.items.iter().try_for_each(|Recommendation { item, rating, reasons, .. }| {
            writeln!(out, "{rating:.2}  {}", hint::printable(item.clone()))?;
            reasons.iter().try_for_each(|reason| writeln!(out, "      {reason}"))
        })
    }
}
