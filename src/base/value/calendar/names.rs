//! The words and the field order of dates in a locale. They are derived from samples that ICU4X formats.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use icu_locale_core::{Locale, locale};

use super::sampler::Sampler;
use crate::base::value::Convention;
use crate::base::value::text::{is_digit, is_letter, is_listed, split_while, strip_word};

/// Words that are ignored in every locale: English ones, ordinal endings and East Asian field marks.
const FILLERS: &str = "the of at on t st nd rd th er º ª 年 月 日 号 년 월 일";
/// Articles and words for "year" that people write in a date, and CLDR does not.
const LOCAL_FILLERS: [(&str, &str); 9] = [
    ("da de nb nn no sv", "den"),
    ("es", "el del"),
    ("fr", "le"),
    ("it", "il"),
    ("nl", "op"),
    ("pl", "r roku dnia"),
    ("pt", "em"),
    ("ru", "года"),
    ("uk", "року"),
];
/// The fewest letters that a name may be cut to, as in `Sept` and `Thurs`.
const MIN_ABBREVIATION: usize = 3;

/// What a word of a date may mean. With neither meaning, it is a filler such as `de`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Meaning {
    pub month: Option<i8>,
    /// From 1, for Monday.
    pub weekday: Option<i8>,
}

/// A locale's folded words for dates, with the English ones as a fallback.
#[derive(Debug, Default)]
pub struct Names {
    /// Longest first.
    words: Vec<(String, Meaning)>,
    /// Each name for `am` or `pm`, and whether it is `pm`.
    pub periods: Vec<(String, bool)>,
    /// The order of an all-numeric date that ends with its year.
    pub order: Option<Convention>,
    /// Whether a date that starts with its year goes on with the day, as in Kyrgyz.
    pub day_follows_year: bool,
    /// Whether a time is written `14.30`.
    pub has_dotted_time: bool,
}

impl Names {
    /// Whether ICU4X has this language. For one that it lacks, it numbers the months.
    pub fn exist_for(id: &Locale) -> bool {
        Sampler::new(id).write("MMMM", 1, 1, 0).is_some_and(|name| name != "m01")
    }

    pub fn load(id: &Locale) -> Self {
        let own = Sampler::new(id);
        let mut words = BTreeMap::new();
        let mut names = Self::default();
        for sampler in [&own, &Sampler::new(&locale!("en"))] {
            sampler.add_names(&mut words);
            names.periods.extend(sampler.periods());
        }
        names.periods.extend([("a.m".to_owned(), false), ("p.m".to_owned(), true)]);
        names.words = words.into_iter().collect();
        names.words.sort_by_key(|(word, _)| Reverse(word.len()));
        names.add_words(FILLERS, None);
        for (languages, fillers) in LOCAL_FILLERS {
            if is_listed(languages, id.id.language.as_str()) {
                names.add_words(fillers, None);
            }
        }
        for (month, text) in own.whole_dates() {
            names.add_words(&text, Some(month));
        }
        names.learn_order(&own.numeric_date().unwrap_or_default());
        // English speakers disagree on the order, so only a region settles it.
        if id.id.language.as_str() == "en" && id.id.region.is_none() {
            names.order = None;
        }
        names.has_dotted_time = own.time().is_some_and(|time| time.contains("15.04"));
        names
    }

    /// The meaning of the word that starts the text, and what follows it.
    pub fn strip<'a>(&self, text: &'a str) -> Option<(Meaning, &'a str)> {
        let listed = self.words.iter().find_map(|(word, meaning)| Some((*meaning, strip_word(text, word)?)));
        listed.or_else(|| {
            let (cut, rest) = split_while(text, is_letter);
            let named = self
                .words
                .iter()
                .filter(|(word, meaning)| word.starts_with(cut) && *meaning != Meaning::default());
            let mut meanings = named.map(|(_, meaning)| *meaning);
            let first = meanings.next()?;
            (cut.chars().count() >= MIN_ABBREVIATION && meanings.all(|other| other == first))
                .then_some((first, rest))
        })
    }

    pub fn is_month(&self, word: &str) -> bool {
        self.words.iter().any(|(known, meaning)| meaning.month.is_some() && known == word)
    }

    /// Adds a sample's new words: fillers, or its month with an affix, as Hebrew and Basque write it.
    fn add_words(&mut self, mut text: &str, month: Option<i8>) {
        while let Some(start) = text.find(is_letter) {
            text = &text[start..];
            let known = self.words.iter().find_map(|(word, _)| strip_word(text, word));
            text = known.unwrap_or_else(|| {
                let (word, rest) = split_while(text, is_letter);
                let at = self.words.partition_point(|(known, _)| known.len() >= word.len());
                let holds_month =
                    |(name, meaning): &(String, Meaning)| meaning.month == month && word.contains(name);
                let month = month.filter(|_| self.words.iter().any(holds_month));
                self.words.insert(at, (word.to_owned(), Meaning { month, weekday: None }));
                rest
            });
        }
    }

    /// Derives the field order from 25 November 2024, formatted in digits.
    fn learn_order(&mut self, sample: &str) {
        let numbers: Vec<&str> = sample.split(|c| !is_digit(c)).filter(|number| !number.is_empty()).collect();
        match numbers[..] {
            ["25", "11", _] => self.order = Some(Convention::DayFirst),
            ["11", "25", _] => self.order = Some(Convention::MonthFirst),
            [_, "25", "11"] => self.day_follows_year = true,
            _ => {}
        }
    }
}
