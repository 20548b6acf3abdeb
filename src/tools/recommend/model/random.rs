//! Seeded draws from the two distributions that the sampler needs.

pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// A standard normal value, by the polar method.
    pub fn normal(&mut self) -> f64 {
        loop {
            let [x, y] = [(); 2].map(|()| 2.0 * self.0.f64() - 1.0);
            let square = x * x + y * y;
            if square < 1.0 && square > 0.0 {
                return x * (-2.0 * square.ln() / square).sqrt();
            }
        }
    }

    /// A value that has this evidence.
    pub fn value(&mut self, evidence: Evidence) -> f64 {
        evidence.pull / evidence.precision + self.normal() / evidence.precision.sqrt()
    }

    /// The precision of `count` deviations whose squares have this sum.
    ///
    /// It has a gamma distribution, which is drawn by Wilson and Hilferty's approximation.
    pub fn precision(&mut self, count: f64, squares: f64) -> f64 {
        let spread = 2.0 / (9.0 * count);
        count / squares * (1.0 - spread + self.normal() * spread.sqrt()).max(0.1).powi(3)
    }
}

/// What is known of one value: a normal distribution whose mean is `pull / precision`.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    pub precision: f64,
    pub pull: f64,
}

impl Evidence {
    /// Notes that `slope` times the value was seen to be `seen`, with this precision.
    pub fn add(&mut self, slope: f64, seen: f64, precision: f64) {
        self.precision += precision * slope * slope;
        self.pull += precision * slope * seen;
    }
}
