//! How much a value looks like others, going by its length and its kinds of characters.

/// How many known values a new one is compared with.
const COMPARED: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Digit,
    Letter,
    Space,
    Sign,
}

impl Class {
    const ALL: [Self; 4] = [Self::Digit, Self::Letter, Self::Space, Self::Sign];

    fn of(character: char) -> Self {
        match character {
            _ if character.is_numeric() => Self::Digit,
            _ if character.is_alphabetic() => Self::Letter,
            ' ' => Self::Space,
            _ => Self::Sign,
        }
    }
}

struct Features {
    length: f64,
    /// The share of each class.
    shares: [f64; 4],
    ends: [Option<Class>; 2],
}

impl Features {
    fn of(text: &str) -> Self {
        let mut counts = [0.0; 4];
        text.chars().for_each(|character| counts[Class::of(character) as usize] += 1.0);
        let length = counts.iter().sum::<f64>().max(1.0);
        let ends = [text.chars().next(), text.chars().next_back()].map(|end| end.map(Class::of));
        Self { length, shares: counts.map(|count| count / length), ends }
    }

    fn similarity(&self, other: &Self) -> f64 {
        let lengths = (self.length.min(other.length) / self.length.max(other.length)).sqrt();
        let shared: f64 = self.shares.iter().zip(other.shares).map(|(one, other)| one.min(other)).sum();
        let ends =
            self.ends.iter().zip(other.ends).map(|(one, other)| if *one == other { 1.0 } else { 0.85 });
        lengths * shared * ends.product::<f64>()
    }
}

/// What a field's values look like.
pub struct ValuePattern(Vec<Features>);

impl ValuePattern {
    pub fn of<'t>(values: impl IntoIterator<Item = &'t str>) -> Self {
        let values: Vec<&str> = values.into_iter().collect();
        Self(values.iter().step_by(values.len() / COMPARED + 1).map(|value| Features::of(value)).collect())
    }

    /// From 0 to 1: how well the two agree as a whole, in length and in their kinds of characters.
    pub fn resemblance(&self, other: &Self) -> f64 {
        let mean = |looks: &Self, measure: &dyn Fn(&Features) -> f64| {
            looks.0.iter().map(measure).sum::<f64>() / looks.0.len().max(1) as f64
        };
        let shared = |measure: &dyn Fn(&Features, Class) -> f64| -> f64 {
            let share = |looks, class| mean(looks, &|look| measure(look, class));
            Class::ALL.into_iter().map(|class| share(self, class).min(share(other, class))).sum()
        };
        let ends = [0, 1].map(|end| shared(&|look, class| f64::from(look.ends[end] == Some(class))));
        let [one, two] = [self, other].map(|looks| mean(looks, &|look| look.length).max(1.0));
        let classes = shared(&|look, class| look.shares[class as usize]);
        (one.min(two) / one.max(two)).sqrt() * classes * (0.5 + 0.25 * (ends[0] + ends[1]))
    }

    /// From 0 to 1: how near the value is to the nearest of them.
    pub fn similarity(&self, value: &str) -> f64 {
        let look = Features::of(value);
        self.0.iter().map(|known| known.similarity(&look)).fold(0.0, f64::max)
    }
}
