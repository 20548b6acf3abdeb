//! Compiles the steps that transform a value's text, such as `regex`, `split` and `then`.

use super::Compiler;
use crate::base::{html, limits};
use crate::extract::mapping::yaml::Node;
use crate::extract::mapping::{Step, keys};

impl<'a> Compiler<'a> {
    pub fn steps(&mut self, node: &'a Node) -> Vec<Step> {
        let mut steps: Vec<Step> =
            ["regex", "split"].into_iter().filter_map(|key| self.step(key, node.get(key)?)).collect();
        for item in node.list("then") {
            if item.entries().is_none() {
                steps.extend(self.word_step(item));
            } else if self.section(item, &keys::STEP) {
                let entries = self.entries(item).into_iter();
                steps.extend(entries.filter_map(|(key, _, value)| self.step(key, value)));
            }
        }
        if self.flag(node.get("first")) == Some(true) {
            steps.push(Step::First);
        }
        steps
    }

    fn word_step(&mut self, node: &'a Node) -> Option<Step> {
        Some(match self.choice(node, keys::WORD_STEPS)? {
            "lower" => Step::Lower,
            "upper" => Step::Upper,
            "slug" => Step::Slug,
            "title" => Step::Title,
            "hash" => Step::Hash,
            _ => Step::Html,
        })
    }

    fn step(&mut self, key: &str, node: &'a Node) -> Option<Step> {
        Some(match key {
            "regex" => Step::Regex(self.regex(node)?),
            "split" => {
                let separator = Some(self.text(node)?).filter(|text| !text.is_empty());
                Step::Split(
                    self.or_report(node, separator.ok_or("`split` needs a separator".into()))?.to_owned(),
                )
            }
            "join" => Step::Join(self.text(node)?.to_owned()),
            "prefix" => Step::Prefix(self.text(node)?.to_owned()),
            "pad" => {
                let width = Some(self.number(node)?).filter(|&width| width <= limits::PAD_WIDTH);
                let too_wide = || format!("the limit for `pad` is {}", limits::PAD_WIDTH);
                Step::Pad(self.or_report(node, width.ok_or_else(too_wide))?)
            }
            "replace" => self.replacement(node)?,
            "map" => {
                let entries = self.entries(node).into_iter();
                let pairs =
                    entries.filter_map(|(from, _, to)| Some((html::tidy(from), self.text(to)?.to_owned())));
                Step::Map(pairs.collect())
            }
            _ => return None,
        })
    }

    fn replacement(&mut self, node: &'a Node) -> Option<Step> {
        let [pattern, replacement] = node.items() else {
            self.error(node, "`replace` takes a list of two: a regex, and the text for each match");
            return None;
        };
        let (regex, text) = (self.regex(pattern)?, self.text(replacement)?);
        // The regex crate silently inserts empty text for a group that does not exist.
        for reference in text.replace("$$", "").split('$').skip(1) {
            let reference = reference.strip_prefix('{').unwrap_or(reference);
            let ends_name = |character: char| !character.is_ascii_alphanumeric() && character != '_';
            let group = reference.split(ends_name).next().unwrap_or_default();
            let exists = group.parse().map_or_else(
                |_| regex.capture_names().flatten().any(|name| name == group),
                |number: usize| number < regex.captures_len(),
            );
            if !group.is_empty() && !exists {
                self.error(replacement, format!("the regex has no group `{group}`"))
                    .help("write `${1}` before a letter or digit, and `$$` for a dollar sign");
            }
        }
        Some(Step::Replace(regex, text.to_owned()))
    }
}
