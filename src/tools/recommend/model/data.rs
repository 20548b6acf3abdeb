//! Ratings of numbered users and items, and their split into training and test sets.

/// How many of each user's last ratings are tested on.
const HELD_OUT: usize = 5;
/// A user with fewer ratings takes no part in an evaluation.
pub const MIN_RATINGS: usize = 2 * HELD_OUT;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub user: usize,
    pub item: usize,
    pub value: f64,
}

/// The training data of a model.
#[derive(Clone, Debug)]
pub struct Data<'a> {
    /// Sorted by user, and then by time.
    pub ratings: Vec<Rating>,
    pub users: usize,
    /// Each item's features, in ascending order.
    pub features: &'a [Vec<usize>],
}

/// A count and a sum.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub count: usize,
    pub sum: f64,
}

impl Tally {
    pub fn add(&mut self, value: f64) {
        self.count += 1;
        self.sum += value;
    }

    pub fn mean(self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }

    /// The Bayesian average: the mean after adding `weight` values equal to `prior`.
    pub fn shrunk(self, prior: f64, weight: f64) -> f64 {
        (self.sum + prior * weight) / (self.count as f64 + weight)
    }
}

impl FromIterator<f64> for Tally {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut tally = Self::default();
        values.into_iter().for_each(|value| tally.add(value));
        tally
    }
}

impl Data<'_> {
    /// The ratings of each user who has any.
    pub fn histories(&self) -> impl Iterator<Item = &[Rating]> {
        self.ratings.chunk_by(|one, other| one.user == other.user)
    }

    /// The training data, and the held-out test ratings.
    pub fn split(&self) -> (Self, Vec<Rating>) {
        let (mut ratings, mut test) = (Vec::new(), Vec::new());
        for history in self.histories().filter(|history| history.len() >= MIN_RATINGS) {
            let (earlier, last) = history.split_at(history.len() - HELD_OUT);
            ratings.extend(earlier);
            test.extend(last);
        }
        (Self { ratings, ..*self }, test)
    }

    /// The lowest and the highest rating.
    pub fn scale(&self) -> (f64, f64) {
        let values = || self.ratings.iter().map(|rating| rating.value);
        (values().reduce(f64::min).unwrap_or_default(), values().reduce(f64::max).unwrap_or_default())
    }

    /// Each item's ratings.
    pub fn by_item(&self) -> Vec<Tally> {
        let mut items = vec![Tally::default(); self.features.len()];
        self.ratings.iter().for_each(|rating| items[rating.item].add(rating.value));
        items
    }
}

pub fn mean_rating(ratings: &[Rating]) -> f64 {
    ratings.iter().map(|rating| rating.value).collect::<Tally>().mean().unwrap_or_default()
}

/// The mean squared error of predictions, given in the order of the ratings.
pub fn mse(ratings: &[Rating], predictions: impl IntoIterator<Item = f64>) -> f64 {
    let errors = ratings.iter().zip(predictions).map(|(one, predicted)| (one.value - predicted).powi(2));
    errors.collect::<Tally>().mean().unwrap_or_default()
}
