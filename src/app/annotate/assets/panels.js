// The examples that were given, and the records that the mapping reads.

import { count, h, number, table } from "../assets/dom.js";

const SHOWN_RECORDS = 500;
const SHOWN_DISAGREEMENTS = 5;

export function termLabel(term, marks) {
  const label = h("span", { class: "term" }, term);
  label.style.setProperty("--hue", marks.hue(term));
  return label;
}

const valueLabel = (value) => h("span", { class: "value", title: value }, value);

const cross = (label, onclick) => h("button", { class: "quiet", title: label, "aria-label": label, onclick }, "×");

export function examples(marks, page, remove) {
  const line = (mark) =>
    h("div", { class: "mark" }, termLabel(mark.term, marks), valueLabel(mark.value), cross(`Remove ${mark.value}`, () => remove(mark)));
  const card = (title, own) => own.length > 0 && h("div", { class: "card" }, h("h3", {}, title), own.map(line));
  return [marks.records(page).map((record, index) => card(`Record ${index + 1}`, record)), card("Rejected", marks.pages[page].rejected)];
}

/** Matches, by page and record. */
export const byRecord = (matches) => [...Map.groupBy(matches, ({ page, record }) => `${page} ${record}`).values()];

export function records({ matches }, marks, reject) {
  const [{ terms }, all, hasPages] = [marks, byRecord(matches), marks.pages.length > 1];
  const cell = (match) => h("div", { class: "cell" }, valueLabel(match.value), cross(`Reject ${match.value}`, () => reject(match)));
  const rows = all.slice(0, SHOWN_RECORDS).map((own, index) => [
    hasPages ? own[0].page + 1 : index + 1,
    ...terms.map((term) => own.filter((match) => match.term === term).map(cell)),
  ]);
  return [
    table([hasPages ? "Page" : "#", ...terms.map((term) => termLabel(term, marks))], rows, (column) => column === 0),
    all.length > rows.length && h("p", { class: "muted" }, `and ${number(all.length - rows.length)} more`),
  ];
}

export const summary = ({ matches }) => `${count(byRecord(matches).length, "record")}, ${count(matches.length, "value")}`;

export function disagreements({ unexplained, doubts }) {
  const all = [...unexplained, ...doubts];
  const lines = all.slice(0, SHOWN_DISAGREEMENTS).map(({ term, value, reason }) => `${term} “${value}” ${reason}.`);
  if (all.length > lines.length) lines.push(`And ${number(all.length - lines.length)} more.`);
  return lines.length > 0 && h("p", { class: "notice warn" }, lines.join("\n"));
}
