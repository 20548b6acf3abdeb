//! Static analysis of a mapping: which formats it can read, and which parts of an HTML page it needs.

use super::{Beside, EntityId, Format, Mapping, Move, Origin, Pick, Value, View};
use crate::base::html::{Needs, Reach, Region, Selector};

/// The regions that the mapping needs, or the whole page if they cannot be bounded.
pub fn of(mapping: &Mapping) -> Needs {
    let mut planner = Planner { mapping, regions: Vec::new() };
    planner.plan().map_or_else(Needs::whole, |()| Needs::new(planner.regions))
}

/// The formats in which the values that start from the document can find something.
pub fn formats(mapping: &Mapping) -> Vec<Format> {
    use Format::{Csv, Html, ICalendar, Json, JsonLines, Sheet, Xml};
    let mut values: Vec<&Value> = mapping.source.follows.iter().map(|follow| &follow.value).collect();
    let mut entities: Vec<_> = mapping.entities.iter().filter(|entity| entity.parent.is_none()).collect();
    while let Some(entity) = entities.pop() {
        values.extend(&entity.each);
        if entity.each.is_none() {
            values.extend(entity.fields.iter().map(|&field| &mapping.fields[field].value));
            entities.extend(entity.children.iter().map(|&child| &mapping.entities[child]));
        }
    }
    let picks = values.into_iter().flat_map(Value::with_alternatives);
    let picks = picks.filter(|value| value.outer().is_none()).filter_map(Value::pick);
    let components = ["vcalendar", "vevent", "vtodo", "vjournal", "vfreebusy"];
    let formats = picks.flat_map(|pick| match (&pick.beside, &pick.css) {
        _ if pick.embedded.is_some() => &[Html][..],
        (Some(Beside::Column(_)), None) => &[Html, Csv, Sheet],
        (None, Some(css)) if css.source().eq_ignore_ascii_case("row") => &[Csv, Sheet, JsonLines, Json, Xml],
        (None, Some(css)) if components.iter().any(|it| css.source().to_lowercase().contains(it)) => {
            &[ICalendar, Html, Xml]
        }
        (None, None) if pick.json.is_some() || pick.view == Some(View::Entries) => &[Json, JsonLines],
        _ => &[Html, Xml],
    });
    let formats: Vec<Format> = formats.copied().chain(mapping.embedded.as_ref().map(|_| Html)).collect();
    if formats.is_empty() { vec![Html, Xml, Json, JsonLines, Csv, Sheet] } else { formats }
}

/// Where a value starts.
#[derive(Clone, Copy)]
enum Scope {
    Document,
    /// A match of the numbered region's selector.
    Match(usize),
    /// Somewhere in a subtree that is kept whole for the numbered region.
    Near(usize),
    /// JSON or text, which leads back to the page only through `closest: $`.
    Elsewhere,
}

/// Each method gives `None` when it cannot bound what is needed.
struct Planner<'m> {
    mapping: &'m Mapping,
    regions: Vec<Region>,
}

impl Planner<'_> {
    fn plan(&mut self) -> Option<()> {
        let mapping = self.mapping;
        for syntax in mapping.embedded.iter().flat_map(|embedded| &embedded.syntaxes) {
            self.add(Selector::parse(syntax.regions()).ok()?, Reach::Subtree);
        }
        for value in mapping.source.follows.iter().map(|follow| &follow.value).chain(&mapping.source.error) {
            self.value(value, Scope::Document, false)?;
        }
        let mut roots =
            (0..mapping.entities.len()).filter(|&entity| mapping.entities[entity].parent.is_none());
        roots.try_for_each(|entity| self.entity(entity, Scope::Document))
    }

    fn entity(&mut self, entity: EntityId, mut scope: Scope) -> Option<()> {
        let entity = &self.mapping.entities[entity];
        if let Some(each) = &entity.each {
            scope = self.value(each, scope, true)?;
            // The cells of a row tell whether it is a total.
            if let Scope::Match(region) = scope {
                self.regions[region].inner.push(Selector::parse("> td, > th").ok()?);
            }
        }
        for &field in &entity.fields {
            self.value(&self.mapping.fields[field].value, scope, false)?;
        }
        entity.children.iter().try_for_each(|&child| self.entity(child, scope))
    }

    /// Plans a value, and gives the scope of the records that it yields.
    fn value(&mut self, value: &Value, scope: Scope, gives_records: bool) -> Option<Scope> {
        let scope = value.moves.iter().try_fold(scope, |scope, step| self.moved(step, scope))?;
        match &value.origin {
            Origin::Pick(pick) => {
                let found = self.pick(pick, scope)?;
                if pick.attribute.is_some() {
                    return Some(Scope::Elsewhere);
                } else if gives_records && pick.json.is_none() && pick.view.is_none() && value.yields_items()
                {
                    return Some(found);
                }
                match found {
                    Scope::Document => return None,
                    Scope::Match(region) => self.regions[region].reach = Reach::Subtree,
                    Scope::Near(_) | Scope::Elsewhere => {}
                }
                if let Scope::Match(region) | Scope::Near(region) = found {
                    self.regions[region].inner.extend(pick.without.clone());
                    if pick.view == Some(View::Lines) {
                        return Some(Scope::Near(region));
                    }
                }
            }
            Origin::Zip(_) => return None,
            Origin::Any(_) | Origin::All(_) if gives_records => return None,
            Origin::Any(values) | Origin::All(values) => {
                values.iter().try_for_each(|value| self.value(value, scope, false).map(drop))?
            }
            _ => {}
        }
        Some(Scope::Elsewhere)
    }

    fn moved(&mut self, step: &Move, scope: Scope) -> Option<Scope> {
        match (step, scope) {
            (Move::In(outer), _) => self.value(outer, scope, true),
            (Move::Document, _) => Some(Scope::Document),
            (Move::Preceding(selector), _) => Some(Scope::Near(self.add(selector.clone(), Reach::Subtree))),
            (Move::Closest(ancestor), Scope::Match(region)) => Some(Scope::Near(
                self.add(self.regions[region].selector.clone(), Reach::Ancestor(ancestor.clone())),
            )),
            (Move::Until(end), Scope::Match(region)) => {
                let run = self.add(self.regions[region].selector.clone(), Reach::Siblings);
                self.regions[run].inner.push(end.clone());
                Some(Scope::Near(run))
            }
            _ => None,
        }
    }

    fn pick(&mut self, pick: &Pick, mut scope: Scope) -> Option<Scope> {
        match (&pick.beside, scope) {
            _ if pick.embedded.is_some() => return None,
            (None, _) | (_, Scope::Elsewhere) => {}
            (Some(Beside::Column(_)), _) => {
                scope = Scope::Near(self.add(Selector::parse("table").ok()?, Reach::Subtree))
            }
            (Some(Beside::Label(_)), _) => return None,
        }
        Some(match (pick.css.clone(), scope) {
            (Some(css), Scope::Document) => Scope::Match(self.add(css, Reach::Attributes)),
            (Some(css), Scope::Match(region) | Scope::Near(region)) => {
                self.regions[region].inner.push(css);
                Scope::Near(region)
            }
            _ => scope,
        })
    }

    fn add(&mut self, selector: Selector, reach: Reach) -> usize {
        self.regions.push(Region { selector, reach, inner: Vec::new() });
        self.regions.len() - 1
    }
}
