//! Which ratings share a number in the factor model, and what is known of each owner beforehand.

use super::Data;

/// A mood lasts for this many ratings in a row; there is one of each length.
const MOODS: [usize; 3] = [8, 32, 128];

/// For each trait of one kind, who has it and how strongly.
pub type Traits = Vec<Vec<(usize, f64)>>;

/// One way to sort the ratings into groups that share a number.
pub struct Grouping {
    /// Each rating's group.
    pub groups: Vec<usize>,
    pub size: usize,
    pub traits: Vec<Traits>,
}

/// By user, by item, and by mood. A user's latest mood has the user's own number.
pub struct Design {
    pub users: Grouping,
    pub items: Grouping,
    pub moods: Vec<Grouping>,
}

impl Design {
    pub fn new(data: &Data<'_>) -> Self {
        let (mut chosen, mut raters) = (vec![Vec::new(); data.users], vec![Vec::new(); data.features.len()]);
        for rating in &data.ratings {
            chosen[rating.user].push(rating.item);
            raters[rating.item].push(rating.user);
        }
        Self {
            users: Grouping {
                groups: data.ratings.iter().map(|rating| rating.user).collect(),
                size: data.users,
                traits: vec![sizes(&chosen), traits_of(&chosen)],
            },
            items: Grouping {
                groups: data.ratings.iter().map(|rating| rating.item).collect(),
                size: data.features.len(),
                traits: vec![sizes(&raters), traits_of(data.features), traits_of(&raters)],
            },
            moods: MOODS.iter().map(|&length| moods(data, length)).collect(),
        }
    }
}

/// Two traits that everyone has: a constant, and the logarithm of their number of ratings.
fn sizes(sets: &[Vec<usize>]) -> Traits {
    let logarithms: Vec<f64> = sets.iter().map(|set| (set.len() as f64).ln_1p()).collect();
    let mean = logarithms.iter().sum::<f64>() / logarithms.len() as f64;
    let (constant, centred) =
        logarithms.iter().enumerate().map(|(owner, own)| ((owner, 1.0), (owner, own - mean))).unzip();
    vec![constant, centred]
}

/// Cuts each history into runs, from the end. The latest is half over, so that what comes next belongs to it.
fn moods(data: &Data<'_>, length: usize) -> Grouping {
    let (mut groups, mut size) = (Vec::new(), data.users);
    for history in data.histories() {
        let run = |age: usize| (age + length / 2) / length;
        let group = |age| run(age).checked_sub(1).map_or(history[0].user, |earlier| size + earlier);
        groups.extend((0..history.len()).rev().map(group));
        size += run(history.len() - 1);
    }
    Grouping { groups, size, traits: Vec::new() }
}

/// The traits of owners that each have a set of them. A big set counts for no more than a small one.
fn traits_of(sets: &[Vec<usize>]) -> Traits {
    let mut traits = vec![Vec::new(); sets.iter().flatten().max().map_or(0, |last| last + 1)];
    for (owner, set) in sets.iter().enumerate() {
        set.iter().for_each(|&one| traits[one].push((owner, (set.len() as f64).sqrt().recip())));
    }
    // A trait of one owner says nothing about any other.
    traits.retain(|owners| owners.len() > 1);
    traits
}
