//! A summary of the data: its classes and properties, with counts, and the links between the classes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexSet;
use itertools::Itertools;
use oxigraph::model::vocab::{rdf, rdfs};
use oxigraph::model::{NamedNode, NamedNodeRef, Term, Triple};
use rustc_hash::FxHashMap;
use serde::Serialize;
use smallvec::SmallVec;

use super::Snapshot;
use crate::base::error::Result;
use crate::base::prefixes::Prefixes;
use crate::base::vocab::owl;
use crate::rdf::ontology::is_built_in;

/// Terms have prefixed names, and the most used come first.
#[derive(Serialize)]
pub struct Schema {
    prefixes: Prefixes,
    classes: Vec<Class>,
    properties: Vec<Usage>,
}

#[derive(Serialize)]
struct Usage {
    iri: String,
    name: String,
    comment: Option<String>,
    /// The members of a class, or the facts of a property.
    count: u64,
}

#[derive(Serialize)]
struct Class {
    #[serde(flatten)]
    usage: Usage,
    /// Its direct superclasses.
    parents: Vec<String>,
    /// The facts of those members that are in none of its subclasses.
    links: Vec<Link>,
}

#[derive(Serialize)]
struct Link {
    property: String,
    /// The class or datatype of the values, if they have one.
    to: Option<String>,
    count: u64,
}

#[derive(PartialEq, Eq, Hash)]
enum Target {
    Class(usize),
    Datatype(NamedNode),
    Unknown,
}

/// The classes, and for each the indexes of its superclasses.
struct Hierarchy {
    classes: IndexSet<Term>,
    above: Vec<Vec<usize>>,
}

type Classes = SmallVec<[usize; 2]>;

impl Hierarchy {
    fn of(snapshot: &Snapshot, classes: IndexSet<Term>) -> Result<Self> {
        let mut above = vec![Vec::new(); classes.len()];
        for fact in snapshot.facts(None, Some(rdfs::SUB_CLASS_OF), None)? {
            let Triple { subject, object, .. } = fact?;
            if let Some((class, parent)) =
                classes.get_index_of(&Term::from(subject)).zip(classes.get_index_of(&object))
            {
                above[class].push(parent);
            }
        }
        Ok(Self { classes, above })
    }

    /// Equivalent classes are each other's subclass, and neither is above the other.
    fn is_above(&self, upper: usize, lower: usize) -> bool {
        self.above[lower].contains(&upper) && !self.above[upper].contains(&lower)
    }

    fn most_specific(&self, classes: &[usize]) -> Classes {
        classes
            .iter()
            .copied()
            .filter(|&one| !classes.iter().any(|&other| self.is_above(one, other)))
            .collect()
    }

    /// Counts the facts by the class of their subject, their property, and what their object is.
    fn links(&self, snapshot: &Snapshot) -> Result<FxHashMap<(usize, NamedNode, Target), u64>> {
        let mut types: FxHashMap<Term, Classes> = FxHashMap::default();
        for fact in snapshot.facts(None, Some(rdf::TYPE), None)? {
            let Triple { subject, object, .. } = fact?;
            if let Some(class) = self.classes.get_index_of(&object) {
                types.entry(subject.into()).or_default().push(class);
            }
        }
        types.values_mut().for_each(|classes| *classes = self.most_specific(classes));
        let mut counts = FxHashMap::default();
        for fact in snapshot.facts(None, None, None)?.filter_ok(|fact| fact.predicate != rdf::TYPE) {
            let Triple { subject, predicate, object } = fact?;
            for &class in types.get(&subject.into()).into_iter().flatten() {
                let mut count = |target| *counts.entry((class, predicate.clone(), target)).or_default() += 1;
                match (&object, types.get(&object)) {
                    (Term::Literal(value), _) => count(Target::Datatype(value.datatype().into())),
                    (_, Some(classes)) => classes.iter().copied().map(Target::Class).for_each(count),
                    (_, None) => count(Target::Unknown),
                }
            }
        }
        Ok(counts)
    }
}

impl Schema {
    /// Scans every fact.
    pub fn of(snapshot: &Snapshot) -> Result<Self> {
        let (statistics, prefixes) = (snapshot.statistics()?, snapshot.prefixes());
        let mut members: BTreeMap<String, u64> =
            statistics.classes().map(|(class, count)| (class.to_owned(), count)).collect();
        for kind in [owl::CLASS, rdfs::CLASS] {
            for fact in snapshot.facts(None, Some(rdf::TYPE), Some(kind.into()))? {
                if let Term::NamedNode(class) = fact?.subject.into() {
                    members.entry(class.into_string()).or_default();
                }
            }
        }
        let usages = |counts: &mut dyn Iterator<Item = (&str, u64)>| -> Result<Vec<Usage>> {
            let counts = counts.sorted_by_key(|&(iri, count)| (Reverse(count), iri));
            counts.map(|(iri, count)| Usage::of(snapshot, iri, count)).collect()
        };
        let own = members.iter().filter(|(class, _)| !is_built_in(class));
        let classes = usages(&mut own.map(|(class, &count)| (&**class, count)))?;
        let nodes = classes.iter().map(|class| NamedNode::new_unchecked(&class.iri).into());
        let hierarchy = Hierarchy::of(snapshot, nodes.collect())?;
        let name = |class: usize| prefixes.show(hierarchy.classes[class].as_ref());

        let mut links: Vec<Vec<Link>> = classes.iter().map(|_| Vec::new()).collect();
        for ((class, property, target), count) in hierarchy.links(snapshot)? {
            let to = match target {
                Target::Class(class) => Some(name(class)),
                Target::Datatype(datatype) => Some(prefixes.show(datatype.as_ref().into())),
                Target::Unknown => None,
            };
            links[class].push(Link { property: prefixes.show(property.as_ref().into()), to, count });
        }
        let classes = classes.into_iter().zip(links).enumerate().map(|(class, (usage, mut links))| {
            links.sort_by_key(|link| (Reverse(link.count), link.property.clone(), link.to.clone()));
            let above =
                hierarchy.above[class].iter().copied().filter(|&upper| hierarchy.is_above(upper, class));
            Class {
                usage,
                parents: hierarchy.most_specific(&above.collect_vec()).into_iter().map(name).collect(),
                links,
            }
        });
        let properties = usages(&mut statistics.predicates())?;
        Ok(Self { prefixes: prefixes.clone(), classes: classes.collect(), properties })
    }
}

impl Usage {
    fn of(snapshot: &Snapshot, iri: &str, count: u64) -> Result<Self> {
        let node = NamedNodeRef::new_unchecked(iri);
        let comment =
            match snapshot.facts(Some(node.into()), Some(rdfs::COMMENT), None)?.next().transpose()? {
                Some(Triple { object: Term::Literal(text), .. }) => Some(text.destruct().0),
                _ => None,
            };
        Ok(Self { iri: iri.to_owned(), name: snapshot.prefixes().show(node.into()), comment, count })
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} ({})", self.name, self.count)?;
        self.comment
            .iter()
            .try_for_each(|comment| write!(out, ": {}", comment.split_whitespace().format(" ")))
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Prefixes, which a query need not declare:")?;
        self.prefixes
            .iter()
            .try_for_each(|(prefix, namespace)| writeln!(out, "  {prefix}: <{namespace}>"))?;
        writeln!(out, "\nClasses (members), and the properties that their members have (facts):")?;
        for Class { usage, parents, links } in &self.classes {
            writeln!(out, "  {usage}")?;
            parents.iter().try_for_each(|parent| writeln!(out, "    subclass of {parent}"))?;
            for Link { property, to, count } in links {
                writeln!(out, "    {property} -> {} ({count})", to.as_deref().unwrap_or("a resource"))?;
            }
        }
        writeln!(out, "\nProperties (facts):")?;
        self.properties.iter().try_for_each(|property| writeln!(out, "  {property}"))
    }
}
