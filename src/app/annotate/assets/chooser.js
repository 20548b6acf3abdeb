// The form that says what a value is.

import { fill, h } from "../assets/dom.js";
import { termLabel } from "./panels.js";

const SHOWN_TERMS = 60;
const TYPES = [["", "as the term's range says"], ["string", "text"], ["integer", "a whole number"], ["decimal", "a number"], ["date", "a date"], ["iri", "a link"]];
const KEYS = [["↑ ↓", "the previous or next value"], ["← →", "the parent or child element"], ["Enter", "choose it"], ["Delete", "reject a match"], ["/", "find a value"], ["Ctrl S", "save"]];

/** A name with a prefix stays, and words become a term of the user's own. */
export function termName(text, prefix) {
  const words = text.trim();
  return words && !words.includes(":") ? `${prefix}:${words.replace(/\s+(.)/gu, (_, first) => first.toUpperCase())}` : words;
}

export const help = (hasMarks) => [
  h("h2", {}, "Click a value on the page"),
  h("p", { class: "muted" }, hasMarks
    ? "Add another term, click a value that was missed, or click a wrong match to reject it."
    : "Choose its term, and the similar values are highlighted. To use only part of a text, select that part."),
  h("dl", { class: "keys" }, KEYS.map(([keys, meaning]) => [h("dt", {}, h("kbd", {}, keys)), h("dd", {}, meaning)])),
];

/** The terms that fit what is typed: exact names first, then those in use, then those that start alike. */
function offered(typed, { vocabulary, own_prefix }, used) {
  const wanted = typed.trim().toLowerCase();
  const local = (name) => name.replace(/.*[:#/]/, "").toLowerCase();
  const isExact = ({ name }) => name.toLowerCase() === wanted || local(name) === wanted;
  const rank = (term) => (isExact(term) ? 0 : used.includes(term.name) ? 1 : local(term.name).startsWith(wanted) ? 2 : 3);
  const known = new Map([...used.map((name) => ({ name, label: "" })), ...vocabulary.properties].map((term) => [term.name, term]));
  const found = [...known.values()].filter(({ name, label }) => `${name} ${label}`.toLowerCase().includes(wanted));
  const fresh = termName(typed, own_prefix);
  // A term with no label is mostly one that the ontology only borrows.
  const terms = found.sort((one, other) => rank(one) - rank(other) || !one.label - !other.label).slice(0, SHOWN_TERMS);
  if (fresh && !terms.some(({ name }) => name === fresh)) terms.push(known.get(fresh) ?? { name: fresh, label: "a new term" });
  return terms.map(({ name, label }) => ({ name, label: label.toLowerCase() === local(name) ? "" : label }));
}

/** `matches` are what the mapping reads from the element now; `records` are those that it could go to. */
export function chooser({ session, marks, choices, matches, records, actions }) {
  const option = (value, text) => h("option", { value }, text);
  const value = h("input", { id: "value", value: choices[0].value });
  const source = h("select", { id: "source", onchange: () => (value.value = source.value) },
    choices.map((choice) => option(choice.value, `${choice.kind}: ${choice.value.slice(0, 80)}`)));
  const type = h("select", { id: "type" }, TYPES.map((entry) => option(...entry)));
  const record = h("select", { id: "record" },
    option("", "the one that contains it"), records.map((_, index) => option(index, `record ${index + 1}`)), option(records.length, "a new one"));
  const list = h("ul", { id: "terms", role: "listbox", "aria-label": "Terms", tabindex: -1 });
  const term = h("input", {
    id: "term", role: "combobox", "aria-controls": "terms", "aria-expanded": "true", autocomplete: "off", spellcheck: "false",
    placeholder: session.vocabulary.properties.length ? "find a term, or type a new one" : "such as price or schema:name",
    oninput: () => show(0),
    onkeydown: (event) => {
      const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!direction || !terms.length) return;
      event.preventDefault();
      show((active + direction + terms.length) % terms.length);
    },
  });
  let [terms, active, isTypeChosen] = [[], 0, false];
  type.addEventListener("change", () => (isTypeChosen = true));

  function show(index) {
    [terms, active] = [offered(term.value, session, marks.terms), index];
    fill(list, terms.map(({ name, label }, at) =>
      h("li", { id: `term-${at}`, role: "option", "aria-selected": String(at === active), onclick: () => (show(at), add()) },
        name, " ", h("small", {}, label))));
    term.setAttribute("aria-activedescendant", `term-${active}`);
    list.children[active]?.scrollIntoView({ block: "nearest" });
    if (!isTypeChosen) type.value = marks.types[terms[active]?.name] ?? "";
  }

  function add() {
    const missing = (!value.value.trim() && value) || (!terms[active] && term);
    if (missing) missing.focus();
    else actions.add({ term: terms[active].name, value: value.value.trim() }, type.value, record.value);
  }

  show(0);
  const field = (label, control) => [h("label", { for: control.id }, label), control];
  const onkeydown = (event) => {
    if (event.key === "Escape") actions.close();
    else if (event.key === "Enter" && event.target.matches("input")) add();
    else return;
    event.preventDefault();
  };
  return h("div", { onkeydown },
    h("h2", {}, "What is this value?"),
    matches.map((match) => h("div", { class: "row" }, "Read as", termLabel(match.term, marks),
      h("button", { class: "end bad", onclick: () => actions.reject(match) }, "Reject"))),
    h("div", { class: "fields" },
      choices.length > 1 && field("From", source), field("Value", value), field("Term", term), list,
      field("Type", type), records.length > 0 && field("Record", record)),
    h("div", { class: "row" }, h("button", { class: "primary", onclick: add }, "Add example"), h("button", { onclick: actions.close }, "Cancel")));
}
