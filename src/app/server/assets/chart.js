// A bar for each row of an answer.

import { fill, h } from "./dom.js";

const BARS = 60;

/** `show` turns a term into an element. At least one column is of numbers. */
export function chart(names, rows, isNumber, show) {
  const columns = [...names.keys()];
  const isText = (column) => !isNumber[column] && rows[0][column]?.type === "literal";
  const choice = (label, among, chosen) => h("select", { "aria-label": label, onchange: draw },
    among.map((value) => h("option", { value, selected: value === chosen }, names[value])));
  const measure = choice("Length of the bars", columns.filter((column) => isNumber[column]), isNumber.lastIndexOf(true));
  const label = choice("Label of the bars", columns, columns.find(isText) ?? Math.max(0, isNumber.indexOf(false)));
  const bars = h("div", { class: "chart" });

  function draw() {
    const value = (row) => Number(row[measure.value]?.value);
    const drawn = rows.slice(0, BARS).filter((row) => Number.isFinite(value(row)));
    const [low, high] = [Math.min(0, ...drawn.map(value)), Math.max(0, ...drawn.map(value))];
    const share = (amount) => `${(100 * amount) / (high - low || 1)}%`;
    fill(bars, drawn.map((row) => [
      h("span", { class: "label" }, show(row[label.value])),
      h("div", {}, h("div", {
        class: value(row) < 0 ? "bar negative" : "bar",
        style: { marginLeft: share(Math.min(0, value(row)) - low), width: share(Math.abs(value(row))) },
      })),
      h("span", { class: "number" }, value(row).toLocaleString("en", { maximumSignificantDigits: 8 })),
    ]));
  }

  draw();
  return [h("div", { class: "row" }, measure, "by", label, rows.length > BARS && h("small", {}, `The first ${BARS} rows`)), bars];
}
