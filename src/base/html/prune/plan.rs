//! Works out from the selectors which elements a pruned tree must hold.
//!
//! A rule is a set of filters that an element and its ancestors pass between them. Their order is
//! ignored, because misnested tags can later reorder an element's ancestors, but never add one.

use super::filter::{Filter, Filters, Passed};
use crate::base::html::selector::ast::{Complex, Counted, Step, Test};
use crate::base::html::{Reach, Region, Selector};

/// What to keep of any page.
#[derive(Debug, Default)]
pub struct Plan {
    pub(super) filters: Filters,
    /// Rules for elements that are kept with all they hold.
    subtrees: Vec<Path>,
    /// Rules for elements that are kept for their attributes.
    elements: Vec<Path>,
    /// Whether a skipped child of a kept element leaves an empty one in its place.
    pub(super) counts_siblings: bool,
}

/// The filters that an element and its ancestors must pass. Zero stands for none.
#[derive(Clone, Copy, Debug, Default)]
struct Path {
    own: Passed,
    ancestors: Passed,
}

impl Path {
    fn is_within(self, seen: Passed) -> bool {
        (self.own | self.ancestors) & !seen == 0
    }
}

/// Each step gives nothing if it would take the whole page.
impl Plan {
    pub fn new(regions: &[Region]) -> Option<Self> {
        let mut plan = Self::default();
        plan.region(&Region {
            selector: Selector::parse("base").ok()?,
            reach: Reach::Attributes,
            inner: Vec::new(),
        })?;
        regions.iter().try_for_each(|region| plan.region(region))?;
        Some(plan)
    }

    /// Whether everything is needed below ancestors that pass these filters.
    pub(super) fn keeps_all(&self, seen: Passed) -> bool {
        self.subtrees.iter().any(|path| path.is_within(seen))
    }

    pub(super) fn keeps_element(&self, own: Passed, seen: Passed) -> bool {
        self.elements.iter().any(|path| path.own & own != 0 && path.is_within(seen))
    }

    fn region(&mut self, region: &Region) -> Option<()> {
        let mut inner = region.inner.iter().flat_map(Selector::alternatives);
        for complex in region.selector.alternatives() {
            let path = self.decide(&complex.steps)?;
            match region.reach {
                Reach::Attributes if path.own != 0 && inner.clone().all(is_plain) => {
                    self.elements.push(path);
                    inner.clone().try_for_each(|one| self.keep_matches_below(one, path))?;
                }
                Reach::Siblings => self.keep(Path { own: 0, ..path })?,
                _ => self.keep(path)?,
            }
        }
        if let Reach::Ancestor(ancestor) = &region.reach {
            ancestor.alternatives().iter().try_for_each(|one| self.keep_matches(one))?;
        }
        inner.try_for_each(|one| self.inner(one))
    }

    /// A selector whose scope is kept whole. Only its steps outside that scope need more.
    fn inner(&mut self, complex: &Complex) -> Option<()> {
        if complex.siblings_after() > 0 {
            return self.keep_matches(complex);
        }
        let goes_down = |step: &Step| !step.combinator.is_sideways();
        let first_inside = match complex.scope_step() {
            Some(scope) => scope + 1,
            None => complex.steps.iter().rposition(goes_down).unwrap_or(0),
        };
        let (outside, inside) = complex.steps.split_at(first_inside);
        self.decide(outside)?;
        inside.iter().try_for_each(|step| self.decide_tests(&step.tests, None))
    }

    fn keep_matches_below(&mut self, complex: &Complex, scope: Path) -> Option<()> {
        let mut path = self.decide(&complex.steps)?;
        path.ancestors |= scope.own | scope.ancestors;
        self.keep(path)
    }

    fn keep_matches(&mut self, complex: &Complex) -> Option<()> {
        let path = self.decide(&complex.steps)?;
        self.keep(path)
    }

    fn keep(&mut self, path: Path) -> Option<()> {
        self.subtrees.push(path);
        (!path.is_within(0)).then_some(())
    }

    /// Keeps what it takes to decide these steps for any element, and gives the last one's path.
    fn decide(&mut self, steps: &[Step]) -> Option<Path> {
        let mut path = Path::default();
        for step in steps {
            if step.combinator.is_sideways() {
                self.counts_siblings = true;
            } else {
                path.ancestors |= path.own;
            }
            path.own = Filter::new(&step.tests).map_or(Some(0), |filter| self.filters.add(filter))?;
            self.decide_tests(&step.tests, Some(path))?;
        }
        Some(path)
    }

    /// `path` leads to the tested element, or is absent if its parent is kept whole anyway.
    fn decide_tests(&mut self, tests: &[Test], path: Option<Path>) -> Option<()> {
        for test in tests {
            if let (Test::Empty | Test::Contains(..) | Test::Has(..), Some(path)) = (test, path) {
                self.keep(path)?;
            }
            match test {
                Test::Is(list) | Test::Not(list) => self.decide_arguments(list, path)?,
                Test::Has(list, _) => list.iter().try_for_each(|one| self.decide_has(one, path))?,
                Test::Nth(nth) => {
                    self.counts_siblings |= path.is_some();
                    if let Counted::Matching(list) = &nth.counted {
                        self.decide_arguments(list, path.map(|path| Path { own: 0, ..path }))?;
                    }
                }
                _ => {}
            }
        }
        Some(())
    }

    fn decide_arguments(&mut self, list: &[Complex], path: Option<Path>) -> Option<()> {
        list.iter().try_for_each(|one| match &one.steps[..] {
            [only] => self.decide_tests(&only.tests, path),
            steps => self.decide(steps).map(drop),
        })
    }

    fn decide_has(&mut self, relative: &Complex, path: Option<Path>) -> Option<()> {
        let steps = &relative.steps[..];
        let beside = steps.iter().take_while(|step| path.is_some() && step.combinator.is_sideways()).count();
        if beside > 0 {
            let sibling = self.decide(&steps[..beside])?;
            self.keep(sibling)?;
        }
        steps[beside..].iter().try_for_each(|step| self.decide_tests(&step.tests, None))
    }
}

/// Whether the start tags of an element and its ancestors are enough to decide a match.
fn is_plain(complex: &Complex) -> bool {
    let is_plain_test = |test: &Test| matches!(test, Test::Name(_) | Test::Attribute(_) | Test::Scope);
    complex.steps.iter().all(|step| !step.combinator.is_sideways() && step.tests.iter().all(is_plain_test))
}
