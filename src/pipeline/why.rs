//! Why a fact is in the knowledge base. It is worked out on demand, so runs pay nothing for it.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Mutex;

use jiff::Timestamp;
use oxigraph::model::{Literal, NamedNode, NamedNodeRef, NamedOrBlankNode, Term, Triple};
use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::prefixes::Prefixes;
use crate::base::sync::Locked;
use crate::base::value;
use crate::base::vocab::{PROVENANCE, prov};
use crate::extract::mapping::{Mapping, PageGraph};
use crate::extract::reading::{self, Sink};
use crate::extract::source::{Archive, Crawl, Outcome, Request};
use crate::extract::translate::ExtractedFact;
use crate::rdf::reason::{Proof, Reasoner};
use crate::store::{self, Generation, Grounds, PageEntry, Pages};

/// A fact that many pages state is traced on this many of them.
const TRACED: usize = 5;

/// A fact with its reasons: those who state it, or the rule and premises that it follows from.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The fact, with prefixed names.
    pub fact: String,
    /// The pages and files that state it.
    pub stated_by: Vec<Statement>,
    /// The rule that gives it, if nothing states it.
    pub rule: Option<String>,
    /// What that rule needs.
    pub premises: Vec<Explanation>,
}

/// Where a page or file states a fact.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Statement {
    /// The address of the page or file.
    pub source: String,
    /// When that version of the page was first seen.
    pub fetched: Option<Timestamp>,
    /// The element, as a CSS path.
    pub element: Option<String>,
    /// The text as the page has it.
    pub raw: Option<String>,
    /// What decided how that text was read, if it could be read in two ways.
    pub reading: Option<String>,
    /// The mapping's file.
    pub mapping: Option<String>,
    /// The line of the mapping.
    pub line: Option<usize>,
    /// For a link, its score and the compared values.
    pub link: Option<Grounds>,
    /// Why the place on the page cannot be told.
    pub note: Option<String>,
}

/// Explains a fact whose terms are written as in Turtle. `None` means that it is not in the knowledge base.
pub fn why(
    generation: &Generation,
    subject: &str,
    predicate: &str,
    object: &str,
) -> Result<Option<Explanation>> {
    let prefixes = generation.prefixes();
    let not_a = |text: &str, what: &str| {
        Error::Usage(format!("`{text}` is not {what}; write a prefixed name or an IRI"))
    };
    let subject = prefixes.resource(subject).ok_or_else(|| not_a(subject, "a subject"))?;
    let Some(NamedOrBlankNode::NamedNode(predicate)) =
        prefixes.resource(if predicate == "a" { "rdf:type" } else { predicate })
    else {
        return Err(not_a(predicate, "a predicate"));
    };
    let mut reasoner = generation.reasoner()?;
    for object in objects(generation, &subject, &predicate, object, prefixes)? {
        let fact = reasoner.intern(Triple::new(subject.clone(), predicate.clone(), object).as_ref());
        if let Some(proof) = reasoner.prove(fact)? {
            let mut tracer = Tracer {
                generation,
                reasoner: &reasoner,
                prefixes,
                pages: generation.pages()?,
                mappings: HashMap::new(),
            };
            return tracer.explain(&proof).map(Some);
        }
    }
    Ok(None)
}

/// The terms that the text may mean. A shell eats quotes, so bare text finds a literal of any type.
fn objects(
    generation: &Generation,
    subject: &NamedOrBlankNode,
    predicate: &NamedNode,
    text: &str,
    prefixes: &Prefixes,
) -> Result<Vec<Term>> {
    let typed = text
        .rsplit_once("^^")
        .and_then(|(lexical, datatype)| Some(format!("{lexical}^^{}", prefixes.resource(datatype)?)));
    let literal = typed.as_deref().unwrap_or(text).parse::<Literal>().ok().map(value::canonical);
    let mut objects: Vec<Term> = prefixes.resource(text).map(Term::from).into_iter().collect();
    for quad in generation.index()?.quads_for_pattern(
        Some(subject.as_ref()),
        Some(predicate.as_ref()),
        None,
        Some(oxigraph::model::GraphNameRef::DefaultGraph),
    ) {
        match quad?.object {
            Term::Literal(stored)
                if stored.value() == text
                    || literal
                        .as_ref()
                        .is_some_and(|literal| value::same_value(literal.as_ref(), stored.as_ref())) =>
            {
                objects.push(stored.into())
            }
            _ => {}
        }
    }
    Ok(objects)
}

struct Tracer<'a> {
    generation: &'a Generation,
    reasoner: &'a Reasoner,
    prefixes: &'a Prefixes,
    pages: BTreeMap<String, Pages>,
    mappings: HashMap<String, Option<Mapping>>,
}

impl Tracer<'_> {
    fn explain(&mut self, proof: &Proof) -> Result<Explanation> {
        let triple = self.reasoner.triple(proof.fact);
        let graphs = if proof.rule.is_none() {
            store::graphs_stating(self.generation.index()?, triple.as_ref())?
        } else {
            [].into()
        };
        Ok(Explanation {
            fact: self.prefixes.show_triple(triple.as_ref()),
            stated_by: graphs
                .iter()
                .enumerate()
                .map(|(count, graph)| self.statement(graph, &triple, count < TRACED))
                .collect::<Result<_>>()?,
            rule: proof.rule.clone(),
            premises: proof.premises.iter().map(|premise| self.explain(premise)).collect::<Result<_>>()?,
        })
    }

    fn statement(&mut self, graph: &str, triple: &Triple, traces: bool) -> Result<Statement> {
        if let Some(links) = self.generation.manifest().link_set(graph) {
            let (source, link) =
                (links.path.display().to_string(), store::grounds(self.generation, graph, triple)?);
            return Ok(Statement { source, link, ..Statement::default() });
        }
        let PageGraph { page: address, mapping: name, .. } =
            PageGraph::parse(graph).unwrap_or(PageGraph::new(graph, ""));
        // An incremental record has a graph of its own, whose page only the provenance names.
        let (name_node, derived) = (NamedNodeRef::new_unchecked(graph), prov("wasDerivedFrom"));
        let mut sources = self.generation.index()?.quads_for_pattern(
            Some(name_node.into()),
            Some(derived.as_ref()),
            None,
            Some(PROVENANCE.into()),
        );
        let source = sources.next().transpose()?.and_then(|quad| NamedNode::try_from(quad.object).ok());
        let address = source.as_ref().filter(|_| !name.is_empty()).map_or(address, NamedNode::as_str);
        let mut statement = Statement { source: address.to_owned(), ..Statement::default() };
        let Some(entry) = self.generation.manifest().mappings.get(name) else { return Ok(statement) };
        statement.mapping = Some(entry.path.display().to_string());
        let page = self.pages.get(name).and_then(|pages| pages.get(address));
        statement.fetched = page.map(|page| page.fetched);
        let mapping = self
            .mappings
            .entry(name.to_owned())
            .or_insert_with(|| Mapping::load(self.generation.project().locate(&entry.path)).ok());
        let note = match (page, mapping) {
            _ if !traces => return Ok(statement),
            (Some(page), Some(mapping)) if page.mapping == mapping.hash => {
                trace(self.generation, mapping, address, page, triple, &mut statement)?
            }
            (Some(_), _) => Some(Note::MappingChanged),
            (None, _) => Some(Note::Kept),
        };
        if note == Some(Note::Kept) {
            statement.fetched = None;
        }
        Ok(Statement { note: note.map(|note| note.to_string()), ..statement })
    }
}

/// Why the place of a fact on its page is unknown, or not certain.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
enum Note {
    #[error("the mapping has changed or was deleted, so the element is unknown")]
    MappingChanged,
    #[error("the page has changed or was deleted, so the element is unknown")]
    PageChanged,
    #[error("the page has changed since, and still states it")]
    StillStated,
    #[error("it is kept from an earlier version of the page")]
    Kept,
}

/// Reads the page again, and fills in where the triple came from; or says why that cannot be done.
fn trace(
    generation: &Generation,
    mapping: &Mapping,
    address: &str,
    entry: &PageEntry,
    triple: &Triple,
    statement: &mut Statement,
) -> Result<Option<Note>> {
    struct Finder<'f>(&'f Triple, &'f mut Statement, bool);
    impl Sink for Finder<'_> {
        fn fact(&mut self, fact: ExtractedFact<'_>) {
            let (found, wanted) = (&fact.triple, self.0);
            let is_value = || matches!((&found.object, &wanted.object), (Term::Literal(a), Term::Literal(b)) if value::canonical(a.clone()) == *b);
            let is_it = (&found.subject, &found.predicate) == (&wanted.subject, &wanted.predicate)
                && (found.object == wanted.object || is_value());
            if is_it && !std::mem::replace(&mut self.2, true) {
                (self.1.element, self.1.raw) =
                    fact.trace.map(|trace| (trace.element.clone(), trace.raw.clone())).unzip();
                self.1.reading = fact.trace.and_then(|trace| trace.reading.clone());
                self.1.line = fact.line;
                if fact.line.is_none() {
                    self.1.element = Some("the page's embedded data".to_owned());
                }
            }
        }
    }
    let archive = Archive::open(generation.kb.path(), &mapping.name, None);
    let request = Request {
        address: address.to_owned(),
        target: entry.location.target(&generation.project()),
        root: None,
    };
    let found = Mutex::new((Finder(triple, statement, false), Some(Note::PageChanged)));
    Crawl::replay(mapping, &archive).run(vec![request], &|visit| {
        if let Outcome::Page(mut page) = visit.outcome
            && page.address == address
        {
            page.fetched = entry.fetched;
            let (finder, note) = &mut *found.locked();
            let _ = reading::read(mapping, &page, true, finder)?;
            match (finder.2, page.hash == entry.hash) {
                (true, true) => *note = None,
                (true, false) => *note = Some(Note::StillStated),
                (false, true) => *note = Some(Note::Kept),
                (false, false) => {}
            }
        }
        Ok(())
    })?;
    Ok(found.locked().1)
}

impl Explanation {
    fn write(&self, out: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        let indent = "    ".repeat(depth);
        writeln!(out, "{indent}{}", self.fact)?;
        for statement in self.stated_by.iter().take(TRACED) {
            let fetched = statement.fetched.map_or_else(String::new, |time| format!(", fetched {time:.0}"));
            writeln!(out, "{indent}  stated by {}{fetched}", statement.source)?;
            if let Some(Grounds { score, compared }) = &statement.link {
                writeln!(out, "{indent}    score: {score:.3}")?;
                compared.iter().try_for_each(|line| writeln!(out, "{indent}    {line}"))?;
            }
            let mapping = statement
                .mapping
                .as_ref()
                .map(|path| statement.line.map_or_else(|| path.clone(), |line| format!("{path}:{line}")));
            let raw = statement.raw.as_deref().map(crate::base::hint::quote);
            for (what, detail) in [
                ("element", &statement.element),
                ("text", &raw),
                ("read", &statement.reading),
                ("mapping", &mapping),
                ("note", &statement.note),
            ] {
                detail.iter().try_for_each(|detail| {
                    writeln!(out, "{indent}    {what}: {}", detail.replace(char::is_control, " "))
                })?;
            }
        }
        if self.stated_by.len() > TRACED {
            writeln!(out, "{indent}  and by {} more, which `--json` lists", self.stated_by.len() - TRACED)?;
        }
        self.rule.iter().try_for_each(|rule| writeln!(out, "{indent}  follows by {rule} from"))?;
        self.premises.iter().try_for_each(|premise| premise.write(out, depth + 1))
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out, 0)
    }
}
