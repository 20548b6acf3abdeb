//! Every key of the mapping language. The check for unknown keys and the JSON Schema both come from here.

use Shape::{Choice, Either, Flag, List, Named, Number, Text};

/// What a key's value looks like.
pub enum Shape {
    Text,
    Flag,
    Number,
    Choice(&'static [&'static str]),
    /// A map with the keys of the named section.
    Section(&'static str),
    /// A list, or one item alone.
    List(&'static Shape),
    /// A map whose keys the user chooses.
    Named(&'static Shape),
    Either(&'static [Shape]),
}

pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub description: &'static str,
}

/// One kind of map in the file.
pub struct Section {
    pub name: &'static str,
    pub groups: &'static [&'static [Key]],
}

impl Section {
    /// Whether it is the top of a file, where keys that start with `x-` may hold anything.
    pub fn is_file(&self) -> bool {
        [MAPPING.name, LINKAGE.name].contains(&self.name)
    }

    pub fn keys(&self) -> impl Iterator<Item = &'static Key> {
        self.groups.iter().copied().flatten()
    }
}

const fn key(name: &'static str, shape: Shape, description: &'static str) -> Key {
    Key { name, shape, description }
}

const TEXTS: Shape = List(&Text);
const VALUES: Shape = List(&Either(&[Text, Shape::Section("value")]));

pub const FORMATS: &[&str] = &["html", "json", "jsonl", "xml", "csv", "xlsx", "xls", "ods", "ics"];
pub const VIEWS: &[&str] = &["html", "xml", "json", "lines", "entries"];
pub const METHODS: &[&str] = &["GET", "POST"];
pub const WORD_STEPS: &[&str] = &["lower", "upper", "slug", "title", "hash", "html"];
const SYNTAXES: Shape = List(&Choice(&["jsonld", "microdata", "rdfa", "opengraph"]));

pub const SECTIONS: [&Section; 12] = [
    &MAPPING,
    &SOURCE,
    &START,
    &FOLLOW,
    &RENDER,
    &EMBEDDED,
    &VERIFY,
    &NOTIFY,
    &ENTITY,
    &INCREMENTAL,
    &VALUE,
    &STEP,
];

pub const MAPPING: Section = Section {
    name: "mapping",
    groups: &[&[
        key("base", Text, "The IRI that minted IRIs start with"),
        key("name", Text, "The mapping's name in a store; by default the file's stem"),
        key("ontology", TEXTS, "Files of axioms or rules, relative to the mapping"),
        key("prefixes", Named(&Text), "Prefixes beyond the ontology's and the well-known ones"),
        key("locale", Text, "How the pages write numbers and dates; by default each page shows it"),
        key("timezone", Text, "The IANA time zone of times that name none, such as `America/Chicago`"),
        key("totals", Flag, "Read rows that sum up others as records too"),
        key("missing", TEXTS, "Texts that mean \"no value\""),
        key("source", Shape::Section("source"), "Where the pages come from"),
        key("entities", Named(&Shape::Section("entity")), "What to read from each page"),
        key(
            "embedded",
            Either(&[Flag, SYNTAXES, Shape::Section("embedded")]),
            "Read the pages' JSON-LD, microdata, RDFa and Open Graph",
        ),
        key("verify", Either(&[Flag, Shape::Section("verify")]), "When to hold a page that has changed"),
        key("notify", Either(&[Text, Shape::Section("notify")]), "A webhook to post events to"),
    ]],
};

const REQUEST: &[Key] = &[
    key("method", Choice(METHODS), "The HTTP method; POST if there is a body"),
    key("body", Text, "A template for the request's body, JSON or form-encoded"),
];

pub const SOURCE: Section = Section {
    name: "source",
    groups: &[&[
        key(
            "start",
            List(&Either(&[Text, Shape::Section("start")])),
            "URLs, ranges, files, folders, globs, sitemaps and WARC files",
        ),
        key("follow", List(&Either(&[Text, Shape::Section("follow")])), "Links to further pages"),
        key("address", Named(&Text), "The web address of each folder or file of saved pages"),
        key("format", Choice(FORMATS), "The pages' format; by default from media type or extension"),
        key("separator", Text, "The character between the cells of a delimited file, or `tab`"),
        key(
            "header",
            Either(&[Flag, TEXTS]),
            "Whether a file of rows has a header; or names for one that has none",
        ),
        key(
            "sheet",
            TEXTS,
            "The sheets of a workbook to read, or `*`; by default the one with the mapping's columns",
        ),
        key("transposed", Flag, "The records of a file of rows are its columns"),
        key("query", Text, "A SELECT over the knowledge base whose rows fill the `start` template"),
        key("hosts", TEXTS, "Hosts to crawl besides those of `start`; `*.example.org` takes subdomains"),
        key(
            "headers",
            Named(&Either(&[Text, Named(&Text)])),
            "Request headers, with `${NAME}` from the environment; or a map of them for each host",
        ),
        key("rate", Text, "Requests per second to one host, or a rate such as `30/m`; by default 4"),
        key("timeout", Text, "How long one request may take; by default 30s"),
        key("max_pages", Number, "The most pages that one run reads"),
        key(
            "render",
            Either(&[Flag, Text, Shape::Section("render")]),
            "Run the pages' scripts in Chromium; a selector says what to wait for",
        ),
        key("refresh", Text, "How often the pages should be read again, such as `15m`"),
        key("error", VALUES, "A page on which this finds something has failed, even with status 200"),
    ]],
};

pub const START: Section = Section { name: "start", groups: &[&[key("url", Text, "The address")], REQUEST] };

pub const FOLLOW: Section = Section {
    name: "follow",
    groups: &[
        VALUE_KEYS,
        REQUEST,
        &[
            key("pages", Text, "A regex on the address: links are followed only from there"),
            key("unless", Text, "An entity: links are followed only from pages that give no record of it"),
        ],
    ],
};

pub const RENDER: Section = Section {
    name: "render",
    groups: &[&[key("wait", Text, "A selector that matches once the page is ready")]],
};

pub const EMBEDDED: Section = Section {
    name: "embedded",
    groups: &[&[
        key("syntaxes", SYNTAXES, "The syntaxes to read; by default all"),
        key("types", TEXTS, "Take only items of these classes, and the items they refer to"),
        key("axioms", Flag, "Let pages state axioms, such as subclasses and `owl:sameAs`"),
    ]],
};

pub const VERIFY: Section = Section {
    name: "verify",
    groups: &[&[
        key("records", Flag, "Hold a page that gave records and now gives none"),
        key("fields", Flag, "Hold a page whose records lost a field that they had before"),
        key("links", Flag, "Hold a page whose lost links would take many records with them"),
        key("values", Flag, "Hold a page whose values changed more than normal updates explain"),
    ]],
};

pub const NOTIFY: Section = Section {
    name: "notify",
    groups: &[&[
        key("url", Text, "The webhook's address, with `${NAME}` from the environment"),
        key("held", Flag, "Post when pages are newly held; by default true"),
        key("failed", Flag, "Post when a run fails; by default true"),
        key("queries", Named(&Text), "SELECT queries, or their files: post when one gains rows"),
    ]],
};

pub const INCREMENTAL: Section = Section {
    name: "incremental",
    groups: &[&[
        key("modified", VALUES, "The date, time or number by which the newest record is chosen"),
        key("deleted", VALUES, "Has a value in a record that deletes its id"),
    ]],
};

pub const ENTITY: Section = Section { name: "entity", groups: &[ENTITY_KEYS] };

pub const ENTITY_KEYS: &[Key] = &[
    key("each", VALUES, "One record for each match; by default one record per page"),
    key("pages", Text, "A regex on the address: the entity applies only there"),
    key("where", Text, "A SPARQL expression over fields: only records that meet it count"),
    key("single", Flag, "Take a record only if it is the only one"),
    key("a", TEXTS, "The entity's classes"),
    key("id", Text, "An IRI template, relative to `base`"),
    key("fields", Named(&VALUES), "Named values that produce no facts by themselves"),
    key(
        "properties",
        Named(&List(&Either(&[Text, Shape::Section("value"), Shape::Section("entity")]))),
        "Predicate to value, or to a nested entity",
    ),
    key("facts", TEXTS, "Atoms over fields, such as `golf:score(player, total)`"),
    key("keep", Flag, "Keep the facts when the page changes or is removed"),
    key(
        "incremental",
        Either(&[Flag, Shape::Section("incremental")]),
        "Pages give changes: the newest record for an id wins",
    ),
];

pub const VALUE: Section = Section { name: "value", groups: &[VALUE_KEYS] };

const REGEX: Key = key("regex", Text, "Keep group 1 of the first match, or the whole match");
const SPLIT: Key = key("split", Text, "Split on this text");
const THEN: Key =
    key("then", List(&Either(&[Choice(WORD_STEPS), Shape::Section("step")])), "Further steps, in order");

const VALUE_KEYS: &[Key] = &[
    key("in", VALUES, "Move into what another value selects"),
    key("closest", Text, "Move up to an ancestor; `$` is the document"),
    key("preceding", Text, "Move back to the nearest match before the record"),
    key("until", Text, "Move to the following siblings, up to a match"),
    key("heading", TEXTS, "Move to the section under this heading"),
    key("column", TEXTS, "Pick the cell under this header"),
    key("label", TEXTS, "Pick the value next to this label"),
    key("css", Text, "Pick by selector; `@name` at the end takes an attribute"),
    key(
        "variable",
        TEXTS,
        "Pick the data that a script assigns to this variable, or passes to this function",
    ),
    key("json", Text, "Pick by JSONPath, also inside a picked script"),
    key("as", Choice(VIEWS), "Read what is picked as another format, as lines, or as keys with values"),
    key("embedded", Text, "Pick the page's own items of this class"),
    key("without", TEXTS, "Descendants to leave out of the text"),
    key("field", Text, "Take another field"),
    key("template", Text, "Take text with `{field}` filled in"),
    key("value", TEXTS, "Take a constant"),
    key("entity", Text, "Take the enclosing or page-wide record of this entity"),
    key("any", VALUES, "Take the first alternative that finds something"),
    key("zip", Named(&VALUES), "Take lists that run in step, as records whose columns have these names"),
    key("compute", Text, "Take the result of a SPARQL expression over fields"),
    REGEX,
    SPLIT,
    THEN,
    key("first", Flag, "Keep only the first value"),
    key("type", Text, "An XSD type, `iri`, `currency` or `unit`; by default the predicate's range"),
    key("format", Text, "The strftime pattern of a date or time"),
    key("locale", Text, "How this value writes numbers and dates"),
    key("timezone", Text, "The IANA time zone of a time that names none"),
    key("unit", Text, "The unit to convert a number to, or the currency that it must be in"),
    key("lang", Text, "A language tag for the text"),
    key("iri", Text, "An IRI template, with `{}` for the value"),
    key("missing", TEXTS, "Texts that mean \"no value\" here"),
    key("carry", Flag, "A record that lacks this value takes that of the record before it"),
    key("required", Flag, "Report a record that lacks this value"),
];

pub const STEP: Section = Section {
    name: "step",
    groups: &[&[
        REGEX,
        SPLIT,
        key("join", Text, "Join all values with this text"),
        key("prefix", Text, "Put this text in front"),
        key("pad", Number, "Pad with zeros to this length"),
        key("replace", TEXTS, "A regex, and the text for every match"),
        key("map", Named(&Text), "Replace whole values; others pass unchanged"),
    ]],
};

pub const KINDS: &[&str] = &["text", "title", "name", "year", "number", "identifier"];
const SIDE: Shape = Either(&[TEXTS, Shape::Section("set")]);

pub const LINKAGE_SECTIONS: [&Section; 4] = [&LINKAGE, &ENTITY_SET, &COMPARISON, &STEP];

pub const LINKAGE: Section = Section {
    name: "linkage",
    groups: &[&[
        key("name", Text, "The name of the link set in a store; by default the file's stem"),
        key("prefixes", Named(&Text), "Prefixes beyond the store's and the well-known ones"),
        key("left", SIDE, "The entities to link"),
        key("right", SIDE, "The entities to link them to; omit it to find duplicates"),
        key("compare", List(&Either(&[Text, Shape::Section("comparison")])), "The values to compare"),
        key("predicate", Text, "What a link states; by default `owl:sameAs`"),
        key("threshold", Text, "The minimum score of a link, up to 1; by default, more likely than not"),
        key("one_to_one", Flag, "An entity has at most one partner; by default true between two sets"),
        key("decisions", Text, "A CSV file of pairs that a person has confirmed or rejected"),
        key("reference", Text, "A CSV or RDF file of the correct links, to measure against"),
    ]],
};

pub const ENTITY_SET: Section = Section {
    name: "set",
    groups: &[&[
        key("a", TEXTS, "The entities' classes"),
        key("where", Text, "A SPARQL pattern on `?entity`"),
    ]],
};

pub const COMPARISON: Section = Section {
    name: "comparison",
    groups: &[&[
        key("left", Text, "A property, or a SPARQL property path"),
        key("right", Text, "The same for the right side; by default as on the left"),
        key("as", Choice(KINDS), "The kind of value; by default detected from the values"),
        THEN,
        key("weight", Text, "Multiplies the penalty for a mismatch; by default 1"),
    ]],
};
