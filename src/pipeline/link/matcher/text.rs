//! The measures of agreement between two texts.

use super::bag::{self, Bag};
use super::{Kind, kind, words};

/// A row is compared on this many of its values, titles, codes or names.
pub const MOST_PARTS: usize = 32;

/// One row's text in one column, ready to compare.
#[derive(Default)]
pub struct Text {
    spellings: Vec<Spelling>,
    words: Bag,
    numbers: Bag,
    /// The words that look like codes; or in a name, all of them.
    parts: Vec<String>,
    /// All the words with nothing between them.
    pub joined: String,
}

struct Spelling {
    role: Role,
    triples: Bag,
    doubles: Bag,
}

/// Which piece of a value is spelt.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Main,
    /// Another title, in brackets.
    Aside,
    /// The title without its subtitle.
    Heading,
}

impl Text {
    pub fn new(kind: Kind, values: &[String]) -> Option<Self> {
        let (mut text, mut all) = (Self::default(), Vec::new());
        for (role, piece) in pieces(kind, values).into_iter().take(MOST_PARTS) {
            let mut words = words::words(&piece);
            match kind {
                Kind::Title => {
                    words = words.into_iter().map(|word| words::arabic(&word).unwrap_or(word)).collect()
                }
                Kind::Identifier => words = vec![words.concat()],
                _ => {}
            }
            let triples = Bag::new(words.iter().flat_map(|word| words::triples(word)));
            if !triples.is_empty() {
                text.spellings.push(Spelling {
                    role,
                    triples,
                    doubles: Bag::new(words::doubles(&words.concat())),
                });
            }
            if role != Role::Heading {
                all.extend(words);
            }
        }
        text.words = Bag::new(all.iter().map(|word| words::token(word)));
        text.numbers = Bag::new(all.iter().flat_map(|word| words::digit_runs(word)).map(words::token));
        text.joined = all.concat();
        text.parts = all
            .into_iter()
            .filter(|word| kind == Kind::Name || words::is_code(word))
            .take(MOST_PARTS)
            .collect();
        (!text.spellings.is_empty()).then_some(text)
    }

    /// Weighs the tokens of a column's texts by their rarity in it.
    pub fn weigh(texts: &mut [&mut Self]) {
        bag::weigh(
            texts.iter_mut().flat_map(|text| &mut text.spellings).map(|spelling| &mut spelling.triples),
        );
        bag::weigh(
            texts.iter_mut().flat_map(|text| &mut text.spellings).map(|spelling| &mut spelling.doubles),
        );
        bag::weigh(texts.iter_mut().map(|text| &mut text.words));
        bag::weigh(texts.iter_mut().map(|text| &mut text.numbers));
    }

    /// The best likeness of a main piece to one in these roles. Two asides, such as `(Part 1)`, never count.
    fn closest(&self, other: &Self, roles: &[Role], bag: fn(&Spelling) -> &Bag) -> f32 {
        let counts = |a: &Spelling, b: &Spelling| a.role == Role::Main && roles.contains(&b.role);
        let pairs = self.spellings.iter().flat_map(|a| other.spellings.iter().map(move |b| (a, b)));
        pairs
            .filter(|(a, b)| counts(a, b) || counts(b, a))
            .map(|(a, b)| bag(a).cosine(bag(b)))
            .fold(0.0, f32::max)
    }

    /// How alike the words are spelt, in any order.
    pub fn spelling(&self, other: &Self) -> f32 {
        self.closest(other, &[Role::Main, Role::Aside], |spelling| &spelling.triples)
    }

    /// How alike the letters run, however they are spaced.
    pub fn lettering(&self, other: &Self) -> f32 {
        self.closest(other, &[Role::Main, Role::Aside], |spelling| &spelling.doubles)
    }

    /// Whether one is the other with a subtitle.
    pub fn differs_by_subtitle(&self, other: &Self) -> bool {
        self.closest(other, &[Role::Heading], |spelling| &spelling.triples) > 0.9
    }

    /// How much the shared words say, since two rare words are more than one common one.
    pub fn shared_rarity(&self, other: &Self) -> f32 {
        self.words.shared(&other.words).ln_1p()
    }

    /// How much of the shorter text the longer one holds.
    pub fn containment(&self, other: &Self) -> f32 {
        self.words.containment(&other.words)
    }

    /// How far the numbers in the two differ, as those of sequels, versions and sizes do.
    pub fn number_clash(&self, other: &Self) -> f32 {
        if self.numbers.is_empty() || other.numbers.is_empty() {
            return 0.0;
        }
        1.0 - self.numbers.containment(&other.numbers)
    }

    pub fn has_lone_number(&self, other: &Self) -> bool {
        self.numbers.is_empty() != other.numbers.is_empty()
    }

    /// From 0 to 1, by the length of the longest code of either that the other holds, however it is spaced.
    pub fn shared_code(&self, other: &Self) -> f32 {
        const TELLING_LENGTH: usize = 8;
        let longest = |from: &Self, within: &Self| {
            from.parts.iter().filter(|code| within.joined.contains(*code)).map(String::len).max().unwrap_or(0)
        };
        longest(self, other).max(longest(other, self)).min(TELLING_LENGTH) as f32 / TELLING_LENGTH as f32
    }

    pub fn has_code(&self) -> bool {
        !self.parts.is_empty()
    }

    /// The share of the shorter list of names that the other has too, in full, misspelt or as an initial.
    pub fn shared_names(&self, other: &Self) -> f32 {
        const MISSPELT: f64 = 0.9;
        const INITIAL: f32 = 0.8;
        let (few, many) = if self.parts.len() <= other.parts.len() { (self, other) } else { (other, self) };
        let likeness = |a: &str, b: &str| match strsim::jaro_winkler(a, b) {
            likeness if likeness >= MISSPELT => likeness as f32,
            _ if a.chars().count().min(b.chars().count()) == 1 && a.chars().next() == b.chars().next() => {
                INITIAL
            }
            _ => 0.0,
        };
        let best = |name: &String| many.parts.iter().map(|other| likeness(name, other)).fold(0.0, f32::max);
        few.parts.iter().map(best).sum::<f32>() / few.parts.len() as f32
    }
}

fn pieces(kind: Kind, values: &[String]) -> Vec<(Role, String)> {
    let of_title = |value: &String| {
        let titles = words::titles(value);
        let heading = words::heading(&titles[0]).map(|heading| (Role::Heading, heading.to_owned()));
        let roles = std::iter::once(Role::Main).chain(std::iter::repeat(Role::Aside));
        roles.zip(titles).filter(|(role, piece)| *role == Role::Main || !kind::is_year(piece)).chain(heading)
    };
    match kind {
        Kind::Name => vec![(Role::Main, values.join(" "))],
        Kind::Title => values.iter().flat_map(of_title).collect(),
        _ => values.iter().map(|value| (Role::Main, value.clone())).collect(),
    }
}
