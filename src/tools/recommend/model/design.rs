//! The structure of the factor model: which ratings share a parameter, and the side features of its owner.

use super::Data;

/// A user's bias drifts over time. It has one term for each window of this many consecutive ratings.
const WINDOWS: [usize; 3] = [8, 32, 128];

/// A sparse matrix: for each feature, the users or items that have it, with its value.
pub type SideFeatures = Vec<Vec<(usize, f64)>>;

/// A partition of the ratings into groups that share a parameter.
pub struct Grouping {
    /// Each rating's group.
    pub groups: Vec<usize>,
    pub size: usize,
    pub side: Vec<SideFeatures>,
}

/// The groupings by user, by item and by time window. A user's latest window has the user's index.
pub struct Design {
    pub users: Grouping,
    pub items: Grouping,
    pub windows: Vec<Grouping>,
}

impl Design {
    pub fn new(data: &Data<'_>) -> Self {
        let (mut rated, mut raters) = (vec![Vec::new(); data.users], vec![Vec::new(); data.features.len()]);
        for rating in &data.ratings {
            rated[rating.user].push(rating.item);
            raters[rating.item].push(rating.user);
        }
        Self {
            users: Grouping {
                groups: data.ratings.iter().map(|rating| rating.user).collect(),
                size: data.users,
                side: vec![count_features(&rated), indicators(&rated)],
            },
            items: Grouping {
                groups: data.ratings.iter().map(|rating| rating.item).collect(),
                size: data.features.len(),
                side: vec![count_features(&raters), indicators(data.features), indicators(&raters)],
            },
            windows: WINDOWS.iter().map(|&length| windows(data, length)).collect(),
        }
    }
}

/// Two features of every user or item: a constant, and the centred logarithm of its number of ratings.
fn count_features(sets: &[Vec<usize>]) -> SideFeatures {
    let logarithms: Vec<f64> = sets.iter().map(|set| (set.len() as f64).ln_1p()).collect();
    let mean = logarithms.iter().sum::<f64>() / logarithms.len() as f64;
    let (constant, centred) =
        logarithms.iter().enumerate().map(|(owner, own)| ((owner, 1.0), (owner, own - mean))).unzip();
    vec![constant, centred]
}

/// Cuts each history into windows, from the end. The latest is half full, so the next ratings fall in it.
fn windows(data: &Data<'_>, length: usize) -> Grouping {
    let (mut groups, mut size) = (Vec::new(), data.users);
    for history in data.histories() {
        let window = |age: usize| (age + length / 2) / length;
        let group = |age| window(age).checked_sub(1).map_or(history[0].user, |earlier| size + earlier);
        groups.extend((0..history.len()).rev().map(group));
        size += window(history.len() - 1);
    }
    Grouping { groups, size, side: Vec::new() }
}

/// One indicator feature for each set member, scaled so that every set has unit length.
fn indicators(sets: &[Vec<usize>]) -> SideFeatures {
    let mut side = vec![Vec::new(); sets.iter().flatten().max().map_or(0, |last| last + 1)];
    for (owner, set) in sets.iter().enumerate() {
        set.iter().for_each(|&one| side[one].push((owner, (set.len() as f64).sqrt().recip())));
    }
    // A feature with one owner says nothing about any other.
    side.retain(|owners| owners.len() > 1);
    side
}
