//! Seeded draws from the normal and gamma distributions.

pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// A standard normal value, by Marsaglia's polar method.
    pub fn normal(&mut self) -> f64 {
        loop {
            let [x, y] = [(); 2].map(|()| 2.0 * self.0.f64() - 1.0);
            let square = x * x + y * y;
            if square < 1.0 && square > 0.0 {
                return x * (-2.0 * square.ln() / square).sqrt();
            }
        }
    }

    pub fn value(&mut self, posterior: Gaussian) -> f64 {
        posterior.weighted_sum / posterior.precision + self.normal() / posterior.precision.sqrt()
    }

    /// The precision of `count` deviations whose squares have this sum.
    ///
    /// It has a gamma distribution, which is drawn by Wilson and Hilferty's approximation.
    pub fn precision(&mut self, count: f64, squares: f64) -> f64 {
        let variance = 2.0 / (9.0 * count);
        count / squares * (1.0 - variance + self.normal() * variance.sqrt()).max(0.1).powi(3)
    }
}

/// A normal distribution in information form. Its mean is `weighted_sum / precision`.
#[derive(Clone, Copy, Default)]
pub struct Gaussian {
    pub precision: f64,
    pub weighted_sum: f64,
}

impl Gaussian {
    /// Adds an observation of `slope` times the value, made with this precision.
    pub fn add(&mut self, slope: f64, observed: f64, precision: f64) {
        self.precision += precision * slope * slope;
        self.weighted_sum += precision * slope * observed;
    }
}
