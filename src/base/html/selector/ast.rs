//! The syntax tree of a selector.

use html5ever::LocalName;

use super::memo::Key;

/// Compound selectors from left to right, such as `ul.menu > li a`.
#[derive(Debug)]
pub struct Complex {
    /// Never empty. A leading combinator is written out with `:scope` before it.
    pub steps: Vec<Step>,
}

/// The tests on one element, and how it relates to the element of the step before.
#[derive(Debug)]
pub struct Step {
    pub combinator: Combinator,
    pub tests: Vec<Test>,
    pub key: Key,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combinator {
    Descendant,
    Child,
    NextSibling,
    LaterSibling,
}

#[derive(Debug)]
pub enum Test {
    Name(Name),
    /// `dc|*`
    Prefix(String),
    Attribute(Attribute),
    Scope,
    Root,
    Empty,
    Nth(Nth),
    Is(Vec<Complex>),
    Not(Vec<Complex>),
    /// The first step of each alternative relates to the tested element.
    Has(Vec<Complex>, Key),
    Contains(String, Key),
}

/// An element's name.
#[derive(Debug)]
pub struct Name {
    /// The form for HTML: in lower case, with any prefix and its colon.
    pub html: LocalName,
    /// `None` stands for any prefix.
    pub prefix: Option<String>,
    pub local: LocalName,
}

/// A test of one attribute. `.class` and `#id` are also stored as this.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: String,
    pub operator: Operator,
    pub value: String,
    pub case: Case,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Exists,
    Equals,
    HasWord,
    DashPrefix,
    Prefix,
    Suffix,
    Substring,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Exact,
    Any,
    AnyInHtml,
}

/// Positions `step * n + offset` among the counted siblings.
#[derive(Debug)]
pub struct Nth {
    pub step: i64,
    pub offset: i64,
    pub from_end: bool,
    pub counted: Counted,
    pub key: Key,
}

#[derive(Debug)]
pub enum Counted {
    All,
    SameType,
    Matching(Vec<Complex>),
}

impl Complex {
    /// The last step, which matches the selected element.
    pub fn subject(&self) -> &Step {
        &self.steps[self.steps.len() - 1]
    }

    /// The index of the step that contains `:scope`.
    pub fn scope_step(&self) -> Option<usize> {
        self.steps.iter().position(Step::is_scope)
    }

    /// The combinators that lead from the scope to the subject, if the selector names the scope.
    fn route(&self) -> Option<impl Iterator<Item = Combinator> + Clone> {
        Some(self.steps[self.scope_step()? + 1..].iter().map(|step| step.combinator))
    }

    /// How far below the scope a match can lie.
    pub fn levels_below(&self) -> usize {
        match self.route() {
            _ if self.siblings_after() > 0 => 0,
            Some(route) if route.clone().all(|step| step != Combinator::Descendant) => {
                route.filter(|step| *step == Combinator::Child).count()
            }
            _ => usize::MAX,
        }
    }

    /// How many of the scope's following siblings can be or hold a match.
    pub fn siblings_after(&self) -> usize {
        let route = self.route().into_iter().flatten();
        route
            .take_while(|step| step.is_sibling())
            .map(|step| if step == Combinator::NextSibling { 1 } else { usize::MAX })
            .fold(0, usize::saturating_add)
    }
}

impl Step {
    pub fn is_scope(&self) -> bool {
        self.tests.iter().any(|test| matches!(test, Test::Scope))
    }
}

impl Combinator {
    pub fn is_sibling(self) -> bool {
        matches!(self, Self::NextSibling | Self::LaterSibling)
    }
}

impl Attribute {
    /// Whether an attribute with this value passes.
    pub fn accepts(&self, value: &[u8], in_html: bool) -> bool {
        let wanted = self.value.as_bytes();
        let any_case = self.case == Case::Any || (self.case == Case::AnyInHtml && in_html);
        let same = |part: &[u8]| part == wanted || (any_case && part.eq_ignore_ascii_case(wanted));
        let starts = || value.get(..wanted.len()).is_some_and(same);
        match self.operator {
            Operator::Exists => true,
            Operator::Equals => same(value),
            Operator::DashPrefix => starts() && matches!(value.get(wanted.len()), None | Some(b'-')),
            _ if wanted.is_empty() || value.len() < wanted.len() => false,
            Operator::HasWord => value.split(u8::is_ascii_whitespace).any(same),
            Operator::Prefix => starts(),
            Operator::Suffix => same(&value[value.len() - wanted.len()..]),
            Operator::Substring => value.windows(wanted.len()).any(same),
        }
    }
}

impl Nth {
    /// Whether a position, counted from 1, is one of these.
    pub fn includes(&self, position: i64) -> bool {
        let distance = position - self.offset;
        match self.step {
            0 => distance == 0,
            step => distance % step == 0 && distance / step >= 0,
        }
    }
}
