//! Derives from the selectors which elements a pruned tree must contain.
//! A rule is a set of filters, each of which an element or one of its ancestors must pass. Their order is
//! ignored, because misnested tags can later reorder an element's ancestors, but never add one.

use super::filter::{Filter, FilterSet, Filters};
use crate::base::html::selector::ast::{Complex, Counted, Step, Test};
use crate::base::html::{Reach, Region, Selector};

/// What to keep of any page.
#[derive(Debug, Default)]
pub struct Plan {
    pub(super) filters: Filters,
    /// Rules for elements that are kept with their descendants.
    subtrees: Vec<Rule>,
    /// Rules for elements that are kept for their attributes.
    elements: Vec<Rule>,
    /// Whether a skipped child of a kept element leaves an empty one in its place.
    pub(super) counts_siblings: bool,
}

/// The filters that an element and its ancestors must pass. Zero stands for none.
#[derive(Clone, Copy, Debug, Default)]
struct Rule {
    own: FilterSet,
    ancestors: FilterSet,
}

impl Rule {
    fn is_met_by(self, seen: FilterSet) -> bool {
        (self.own | self.ancestors) & !seen == 0
    }
}

/// The methods that build a plan return `None` if the whole page is needed.
impl Plan {
    pub fn new(regions: &[Region]) -> Option<Self> {
        let mut plan = Self::default();
        // Every mapping needs `<base>` to resolve links.
        let base =
            Region { selector: Selector::parse("base").ok()?, reach: Reach::Attributes, inner: Vec::new() };
        [&base].into_iter().chain(regions).try_for_each(|region| plan.region(region))?;
        Some(plan)
    }

    /// Whether everything is needed below ancestors that pass these filters.
    pub(super) fn keeps_all(&self, seen: FilterSet) -> bool {
        self.subtrees.iter().any(|rule| rule.is_met_by(seen))
    }

    pub(super) fn keeps_element(&self, own: FilterSet, seen: FilterSet) -> bool {
        self.elements.iter().any(|rule| rule.own & own != 0 && rule.is_met_by(seen))
    }

    fn region(&mut self, region: &Region) -> Option<()> {
        let mut inner = region.inner.iter().flat_map(Selector::alternatives);
        for complex in region.selector.alternatives() {
            let rule = self.add_steps(&complex.steps)?;
            match region.reach {
                Reach::Attributes if rule.own != 0 && inner.clone().all(needs_only_tags) => {
                    self.elements.push(rule);
                    inner.clone().try_for_each(|one| self.keep_matches_below(one, rule))?;
                }
                Reach::Siblings => self.keep(Rule { own: 0, ..rule })?,
                _ => self.keep(rule)?,
            }
        }
        if let Reach::Ancestor(ancestor) = &region.reach {
            ancestor.alternatives().iter().try_for_each(|one| self.keep_matches(one))?;
        }
        inner.try_for_each(|one| self.inner(one))
    }

    /// Plans a selector whose scope is kept with its descendants. Only the steps outside the scope need
    /// more.
    fn inner(&mut self, complex: &Complex) -> Option<()> {
        if complex.siblings_after() > 0 {
            return self.keep_matches(complex);
        }
        let goes_down = |step: &Step| !step.combinator.is_sibling();
        let first_inside = match complex.scope_step() {
            Some(scope) => scope + 1,
            None => complex.steps.iter().rposition(goes_down).unwrap_or(0),
        };
        let (outside, inside) = complex.steps.split_at(first_inside);
        self.add_steps(outside)?;
        inside.iter().try_for_each(|step| self.add_tests(&step.tests, None))
    }

    fn keep_matches_below(&mut self, complex: &Complex, scope: Rule) -> Option<()> {
        let mut rule = self.add_steps(&complex.steps)?;
        rule.ancestors |= scope.own | scope.ancestors;
        self.keep(rule)
    }

    fn keep_matches(&mut self, complex: &Complex) -> Option<()> {
        let rule = self.add_steps(&complex.steps)?;
        self.keep(rule)
    }

    fn keep(&mut self, rule: Rule) -> Option<()> {
        self.subtrees.push(rule);
        (!rule.is_met_by(0)).then_some(())
    }

    /// Keeps the nodes that are needed to evaluate these steps, and returns the rule for the last step.
    fn add_steps(&mut self, steps: &[Step]) -> Option<Rule> {
        let mut rule = Rule::default();
        for step in steps {
            if step.combinator.is_sibling() {
                self.counts_siblings = true;
            } else {
                rule.ancestors |= rule.own;
            }
            rule.own = Filter::new(&step.tests).map_or(Some(0), |filter| self.filters.add(filter))?;
            self.add_tests(&step.tests, Some(rule))?;
        }
        Some(rule)
    }

    /// `rule` selects the tested element. It is `None` if the parent's whole subtree is already kept.
    fn add_tests(&mut self, tests: &[Test], rule: Option<Rule>) -> Option<()> {
        for test in tests {
            if let (Test::Empty | Test::Contains(..) | Test::Has(..), Some(rule)) = (test, rule) {
                self.keep(rule)?;
            }
            match test {
                Test::Is(list) | Test::Not(list) => self.add_arguments(list, rule)?,
                Test::Has(list, _) => list.iter().try_for_each(|one| self.add_has(one, rule))?,
                Test::Nth(nth) => {
                    self.counts_siblings |= rule.is_some();
                    if let Counted::Matching(list) = &nth.counted {
                        self.add_arguments(list, rule.map(|rule| Rule { own: 0, ..rule }))?;
                    }
                }
                _ => {}
            }
        }
        Some(())
    }

    fn add_arguments(&mut self, list: &[Complex], rule: Option<Rule>) -> Option<()> {
        list.iter().try_for_each(|one| match &one.steps[..] {
            [only] => self.add_tests(&only.tests, rule),
            steps => self.add_steps(steps).map(drop),
        })
    }

    fn add_has(&mut self, relative: &Complex, rule: Option<Rule>) -> Option<()> {
        let steps = &relative.steps[..];
        let beside = steps.iter().take_while(|step| rule.is_some() && step.combinator.is_sibling()).count();
        if beside > 0 {
            let sibling = self.add_steps(&steps[..beside])?;
            self.keep(sibling)?;
        }
        steps[beside..].iter().try_for_each(|step| self.add_tests(&step.tests, None))
    }
}

/// Whether the start tags of an element and its ancestors are enough to decide a match.
fn needs_only_tags(complex: &Complex) -> bool {
    let is_plain_test = |test: &Test| matches!(test, Test::Name(_) | Test::Attribute(_) | Test::Scope);
    complex.steps.iter().all(|step| !step.combinator.is_sibling() && step.tests.iter().all(is_plain_test))
}
