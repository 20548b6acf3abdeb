// Ties the frame, the marks and the panels together.

import { failure, fill, h, json, token } from "../assets/dom.js";
import { chooser, help, termName } from "./chooser.js";
import { Frame } from "./frame.js";
import { isInList, recordOf } from "./grouping.js";
import { Marks } from "./marks.js";
import * as panels from "./panels.js";

const part = (id) => document.getElementById(id);
const secret = token();
const options = { headers: { authorization: `Bearer ${secret}`, "content-type": "application/json" } };
const post = (path, body) => json(path, { ...options, method: "POST", body });
const notify = (...notices) => fill(part("notices"), notices);

const session = await json("session", options).catch((error) => {
  fill(part("stage"), failure("Open the whole address that ontoscrape printed, with its #token."));
  throw error;
});
const marks = new Marks(`marks ${secret}`, session.pages.length);
let page = 0;
let frame = null;
/** What was learned from the marks, or `null`. */
let learned = null;
let view = "Records";

const views = {
  Records: () => panels.records(learned, marks, reject),
  Mapping: () => h("pre", {}, learned.mapping),
  Examples: () => h("pre", {}, learned.examples),
};

/** The matches on the page that is shown, each with its element as `at`. */
const located = () => (learned?.matches ?? []).filter((match) => match.page === page).map((match) => ({ ...match, at: frame.locate(match) }));

const matchesAt = (element) => located().filter(({ at }) => at && at.contains(element));

function draw() {
  const light = (kind) => ({ at, node, term }) => ({ element: at ?? frame.nodes[node], kind, hue: marks.hue(term) });
  const { records, rejected } = marks.pages[page];
  frame.highlight([...located().map(light("match")), ...records.flat().map(light("example")), ...rejected.map(light("rejected"))]);
  fill(part("examples"), panels.examples(marks, page, (mark) => (marks.remove(page, mark), close(), learn())));
  fill(part("view"), learned ? views[view]() : h("p", { class: "muted" }, "The records will show here."));
  fill(part("summary"), learned && panels.summary(learned));
  for (const button of part("views").children) button.setAttribute("aria-pressed", button.textContent === view);
  part("shape").value = marks.isList === false ? "one" : "list";
  part("save").disabled = !learned;
}

async function learn() {
  marks.keep();
  const message = marks.message();
  part("results").ariaBusy = true;
  const answer = marks.terms.length ? await post("learn", message).catch((error) => ({ error })) : null;
  // A newer request is on its way, so this answer is stale.
  if (message !== marks.message()) return;
  learned = answer?.error ? null : answer;
  notify(answer?.error && failure(answer.error), learned && panels.disagreements(learned));
  part("results").ariaBusy = false;
  draw();
}

/** The example records of the page, and the other records that the mapping reads there. */
function groups() {
  const group = (own) => ({ marks: own, elements: own.map(({ node }) => frame.nodes[node]) });
  const given = marks.pages[page].records.map(group);
  const asMark = ({ term, value, at }) => ({ term, value, node: frame.number(at) });
  const read = panels.byRecord(located().filter(({ at }) => at)).map((own) => group(own.map(asMark)));
  const overlap = (one, other) => one.elements.some((a) => other.elements.some((b) => a.contains(b) || b.contains(a)));
  return [...given, ...read.filter((other) => !given.some((example) => overlap(other, example)))];
}

/** The record for a value of a list. A new one starts with a value that is read there, which says where it begins. */
function recordAround(element, term) {
  const own = recordOf(element, term, groups())?.marks ?? [];
  if (marks.pages[page].records.includes(own)) return own;
  const isAlone = (mark) => own.every((other) => other === mark || other.term !== mark.term);
  return own.filter((mark) => mark.term !== term && isAlone(mark) && frame.nodes[mark.node].textContent.includes(mark.value)).slice(0, 1);
}

async function choose(element, selected) {
  const node = frame.number(element);
  const choices = await json(`pages/${page}/${node}`, options).catch((error) => void notify(failure(error)));
  if (!choices || element !== frame.cursor) return;
  if (selected) choices.unshift({ kind: "selection", value: selected });
  const add = (mark, type, chosen) => {
    marks.isList ??= isInList(element);
    const { records } = marks.pages[page];
    const record = !marks.isList ? records[0] : chosen ? records[chosen] : recordAround(element, mark.term);
    marks.add(page, record ?? [], { ...mark, node }, type);
    close();
    learn();
  };
  const records = marks.isList ? marks.records(page) : [];
  if (!choices.length) choices.push({ kind: "text", value: "" });
  fill(part("chooser"), chooser({ session, marks, choices, matches: matchesAt(element), records, actions: { add, reject, close } }));
  part("term").focus();
}

function close() {
  fill(part("chooser"), help(marks.terms.length > 0));
  frame.window.focus();
}

function reject({ page: own, term, value, element }) {
  marks.reject(own, { term, value, node: own === page ? frame.number(frame.locate({ element, value })) : undefined });
  close();
  learn();
}

async function save(replace = false) {
  if (!learned) return;
  const { written, taken, error } = await post(`save?replace=${replace}`, marks.message()).catch((error) => ({ error }));
  const keep = h("button", { onclick: () => notify(panels.disagreements(learned)) }, "Cancel");
  notify(
    error && failure(error),
    written && h("p", { class: "notice good" }, `Saved ${written.join(" and ")}. Try it:\n`, h("code", {}, `ontoscrape extract ${written.at(-1)}`)),
    taken && h("div", { class: "notice warn" }, `Saving would replace ${taken.join(" and ")}.`,
      h("div", { class: "row" }, h("button", { onclick: () => save(true) }, "Replace"), keep)),
    panels.disagreements(learned),
  );
  keep.focus();
}

function key(event) {
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) save();
  else if (event.key === "/" && !event.target.matches("input")) part("find").select();
  else return;
  event.preventDefault();
}

async function open(number) {
  part("pages").disabled = true;
  try {
    frame = await Frame.open(part("stage"), number, options, { choose, key, reject: (element) => matchesAt(element).forEach(reject) });
    page = number;
    frame.setStyled(part("styled").checked);
    close();
    draw();
  } catch (error) {
    notify(failure(error));
  }
  part("pages").disabled = false;
}

const on = (id, type, listener) => part(id).addEventListener(type, listener);
on("pages", "change", ({ target }) => open(target.selectedIndex));
on("styled", "change", ({ target }) => frame.setStyled(target.checked));
on("save", "click", () => save());
on("shape", "change", ({ target }) => ((marks.isList = target.value === "list"), learn()));
on("class", "change", ({ target }) => ((marks.className = target.value = termName(target.value, session.own_prefix)), learn()));
on("find", "input", ({ target }) => (target.ariaInvalid = false));
on("find", "keydown", ({ key, target }) => {
  if (key !== "Enter") return;
  if (frame.step(1, target.value)) frame.window.focus();
  else target.ariaInvalid = true;
});
document.addEventListener("keydown", key);

const pageName = (location, index) => `${session.pages.length > 1 ? `${index + 1}. ` : ""}${location.includes("://") ? location : location.replace(/.*\//, "")}`;
fill(part("pages"), session.pages.map((location, index) => h("option", { title: location }, pageName(location, index))));
fill(part("classes"), session.vocabulary.classes.map(({ name, label }) => h("option", { value: name }, label)));
fill(part("views"), Object.keys(views).map((name) => h("button", { onclick: () => ((view = name), draw()) }, name)));
part("class").value = marks.className;
await open(0);
await learn();
