//! Similarity measures for two texts.

use super::tfidf::{TfIdf, apply_idf};
use super::{ValueKind, value_kind, words};

/// At most this many of a row's values, titles, codes or names are compared.
pub const MAX_PARTS: usize = 32;

/// One row's text in one column, ready to compare.
#[derive(Default)]
pub struct Text {
    variants: Vec<Variant>,
    words: TfIdf,
    numbers: TfIdf,
    /// The words that look like model codes, or all the words of a name.
    parts: Vec<String>,
    /// All the words with nothing between them.
    pub joined: String,
}

/// The n-grams of a value, or of one form of a title.
struct Variant {
    role: Role,
    trigrams: TfIdf,
    bigrams: TfIdf,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Main,
    /// An alternative title, in brackets.
    Bracketed,
    /// The title without its subtitle.
    Short,
}

impl Text {
    pub fn new(kind: ValueKind, values: &[String]) -> Option<Self> {
        let (mut text, mut all) = (Self::default(), Vec::new());
        for (role, piece) in pieces(kind, values).into_iter().take(MAX_PARTS) {
            let mut words = words::words(&piece);
            match kind {
                ValueKind::Title => words = words.into_iter().map(words::roman_to_digits).collect(),
                ValueKind::Identifier => words = vec![words.concat()],
                _ => {}
            }
            let trigrams = TfIdf::new(words.iter().flat_map(|word| words::trigrams(word)));
            if !trigrams.is_empty() {
                let bigrams = TfIdf::new(words::bigrams(&words.concat()));
                text.variants.push(Variant { role, trigrams, bigrams });
            }
            if role != Role::Short {
                all.extend(words);
            }
        }
        text.words = TfIdf::new(all.iter().map(|word| words::token(word)));
        text.numbers = TfIdf::new(all.iter().flat_map(|word| words::digit_runs(word)).map(words::token));
        text.joined = all.concat();
        all.retain(|word| kind == ValueKind::Name || words::is_code(word));
        text.parts = all.into_iter().take(MAX_PARTS).collect();
        (!text.variants.is_empty()).then_some(text)
    }

    /// Computes the IDF weights over all the texts of a column.
    pub fn apply_idf(texts: &mut [&mut Self]) {
        apply_idf(texts.iter_mut().flat_map(|text| &mut text.variants).map(|one| &mut one.trigrams));
        apply_idf(texts.iter_mut().flat_map(|text| &mut text.variants).map(|one| &mut one.bigrams));
        apply_idf(texts.iter_mut().map(|text| &mut text.words));
        apply_idf(texts.iter_mut().map(|text| &mut text.numbers));
    }

    /// The best cosine of a main variant with one in `roles`. Two brackets, such as `(Part 1)`, never count.
    fn best_cosine(&self, other: &Self, roles: &[Role], ngrams: fn(&Variant) -> &TfIdf) -> f32 {
        let counts = |a: &Variant, b: &Variant| a.role == Role::Main && roles.contains(&b.role);
        let pairs = self.variants.iter().flat_map(|a| other.variants.iter().map(move |b| (a, b)));
        pairs
            .filter(|(a, b)| counts(a, b) || counts(b, a))
            .map(|(a, b)| ngrams(a).cosine(ngrams(b)))
            .fold(0.0, f32::max)
    }

    /// The similarity of the spelling, in any word order.
    pub fn trigram_cosine(&self, other: &Self) -> f32 {
        self.best_cosine(other, &[Role::Main, Role::Bracketed], |variant| &variant.trigrams)
    }

    /// The similarity of the letters, ignoring spaces.
    pub fn bigram_cosine(&self, other: &Self) -> f32 {
        self.best_cosine(other, &[Role::Main, Role::Bracketed], |variant| &variant.bigrams)
    }

    /// Whether one is the other with a subtitle.
    pub fn differs_by_subtitle(&self, other: &Self) -> bool {
        self.best_cosine(other, &[Role::Short], |variant| &variant.trigrams) > 0.9
    }

    /// The weight of the shared words: two rare words count for more than one common word.
    pub fn shared_idf(&self, other: &Self) -> f32 {
        self.words.dot(&other.words).ln_1p()
    }

    /// The share of the shorter text that the longer one contains.
    pub fn containment(&self, other: &Self) -> f32 {
        self.words.containment(&other.words)
    }

    /// How far the numbers in the two differ, as those of sequels, versions and sizes do.
    pub fn number_mismatch(&self, other: &Self) -> f32 {
        if self.numbers.is_empty() || other.numbers.is_empty() {
            return 0.0;
        }
        1.0 - self.numbers.containment(&other.numbers)
    }

    pub fn has_lone_number(&self, other: &Self) -> bool {
        self.numbers.is_empty() != other.numbers.is_empty()
    }

    /// From 0 to 1, by the length of the longest model code that both contain, ignoring spaces.
    pub fn shared_code(&self, other: &Self) -> f32 {
        const FULL_LENGTH: usize = 8;
        let longest = |from: &Self, within: &Self| {
            from.parts.iter().filter(|code| within.joined.contains(*code)).map(String::len).max().unwrap_or(0)
        };
        longest(self, other).max(longest(other, self)).min(FULL_LENGTH) as f32 / FULL_LENGTH as f32
    }

    pub fn has_code(&self) -> bool {
        !self.parts.is_empty()
    }

    /// The share of the shorter list of names that the other has too, in full, misspelt or as an initial.
    pub fn shared_names(&self, other: &Self) -> f32 {
        const MISSPELT: f64 = 0.9;
        const INITIAL: f32 = 0.8;
        let (few, many) = if self.parts.len() <= other.parts.len() { (self, other) } else { (other, self) };
        let is_initial = |letter: &str, name: &str| letter.chars().count() == 1 && name.starts_with(letter);
        let similarity = |a: &str, b: &str| match strsim::jaro_winkler(a, b) {
            similarity if similarity >= MISSPELT => similarity as f32,
            _ if is_initial(a, b) || is_initial(b, a) => INITIAL,
            _ => 0.0,
        };
        let best = |name: &String| many.parts.iter().map(|other| similarity(name, other)).fold(0.0, f32::max);
        few.parts.iter().map(best).sum::<f32>() / few.parts.len() as f32
    }
}

fn pieces(kind: ValueKind, values: &[String]) -> Vec<(Role, String)> {
    let of_title = |value: &String| {
        let titles = words::split_brackets(value);
        let heading = words::before_subtitle(&titles[0]).map(|heading| (Role::Short, heading.to_owned()));
        let roles = std::iter::once(Role::Main).chain(std::iter::repeat(Role::Bracketed));
        roles
            .zip(titles)
            .filter(|(role, piece)| *role == Role::Main || !value_kind::is_year(piece))
            .chain(heading)
    };
    match kind {
        ValueKind::Name => vec![(Role::Main, values.join(" "))],
        ValueKind::Title => values.iter().flat_map(of_title).collect(),
        _ => values.iter().map(|value| (Role::Main, value.clone())).collect(),
    }
}
