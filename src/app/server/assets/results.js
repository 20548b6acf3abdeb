// An answer as a table or a chart, with its downloads.

import { chart } from "./chart.js";
import { count, entityAddress, failure, fill, h, number, request, table } from "./dom.js";

const ROWS_SHOWN = 1000;
const NUMERIC = /XMLSchema#(integer|decimal|double|float)$/;
/** Each format's name, and the extension of its file. */
const DOWNLOADS = {
  rows: { csv: ["CSV", "csv"], tsv: ["TSV", "tsv"], json: ["JSON", "json"] },
  graph: { turtle: ["Turtle", "ttl"], jsonld: ["JSON-LD", "jsonld"], ntriples: ["N-Triples", "nt"] },
};

export function results(query, answer, prefixes, milliseconds) {
  const buttons = Object.entries(DOWNLOADS[answer.isGraph ? "graph" : "rows"]).map(([format, [name, extension]]) =>
    h("button", { "aria-label": `Download ${name}`, onclick: ({ target }) => download(query, format, extension, target) }, `↓ ${name}`));
  const bar = (summary, ...controls) => h("div", { class: "row" }, controls,
    h("span", { class: "muted" }, `${summary} in ${number(Math.round(milliseconds))} ms`), h("span", { class: "end" }), buttons);
  if (answer.isTooLarge) return [bar("Started"), h("p", { class: "notice warn" }, "This answer is too large to show. Download it, or add a LIMIT.")];
  if (answer.isGraph) return [bar("A graph"), h("div", { class: "card results scroll", tabindex: 0 }, h("pre", {}, `\n${answer.turtle || "# It is empty."}\n`))];
  if ("boolean" in answer) return [bar("Answered"), h("div", { class: "card" }, h("p", {}, answer.boolean ? "Yes" : "No"))];

  const [names, all] = [answer.head.vars, answer.results.bindings];
  const rows = all.slice(0, ROWS_SHOWN).map((row) => names.map((name) => (Object.hasOwn(row, name) ? row[name] : null)));
  const isNumber = names.map((_, column) =>
    rows.some((row) => row[column]) && rows.every((row) => !row[column] || NUMERIC.test(row[column].datatype)));
  const show = (term) => term && shown(term, prefixes);
  const views = {
    Table: () => table(names, rows.map((row) => row.map(show)), (column) => isNumber[column]),
    Chart: () => chart(names, rows, isNumber, show),
  };
  const body = h("div", { class: "card results scroll", tabindex: 0 }, views.Table());
  const tabs = Object.entries(views).map(([name, draw]) => h("button", {
    "aria-pressed": String(name === "Table"),
    disabled: name === "Chart" && !isNumber.includes(true),
    onclick: ({ target }) => (tabs.forEach((tab) => (tab.ariaPressed = tab === target)), fill(body, draw())),
  }, name));
  const first = all.length > rows.length ? `The first ${number(rows.length)} of ` : "";
  return [bar(first + count(all.length, "row"), tabs), body];
}

function shown({ type, value, datatype, "xml:lang": language }, prefixes) {
  if (type === "literal") return h("bdi", { title: datatype }, value, language && h("small", {}, ` ${language}`));
  const iri = type === "bnode" ? `_:${value}` : value;
  const names = Object.entries(prefixes).filter(([, namespace]) => iri.startsWith(namespace));
  const [prefix, namespace] = names.sort(([, one], [, other]) => other.length - one.length)[0] ?? [];
  return h("a", { href: entityAddress(type === "bnode" ? iri : `<${iri}>`), title: iri }, namespace ? `${prefix}:${iri.slice(namespace.length)}` : iri);
}

async function download(query, format, extension, button) {
  try {
    const response = await request("sparql", { method: "POST", body: new URLSearchParams({ query, format }) });
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: `answer.${extension}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    button.parentNode.after(failure(error));
  }
}
