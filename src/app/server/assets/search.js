// Finds entities by their label, as one types.

import { entityAddress, failure, fill, h, json } from "./dom.js";

const PAUSE_MILLISECONDS = 120;

export function search(view, parameters, signal) {
  const output = h("div", { "aria-live": "polite" });
  let timer;
  const input = h("input", {
    type: "search", "aria-label": "Search by label", placeholder: "A name, a title or a label", value: parameters.get("q"),
    oninput: () => (clearTimeout(timer), (timer = setTimeout(find, PAUSE_MILLISECONDS))),
    onkeydown: ({ key }) => key === "Enter" && output.querySelector("a")?.click(),
  });

  async function find() {
    if (signal.aborted) return;
    const q = input.value;
    history.replaceState(null, "", `#/search?${new URLSearchParams({ q })}`);
    const content = await json(`-/search?${new URLSearchParams({ q })}`, { signal }).then(list, failure);
    if (q === input.value) fill(output, content);
  }

  fill(view, h("h1", {}, "Search"), input, output);
  input.focus();
  return find();
}

function list(matches) {
  if (!matches.length) return h("p", { class: "muted" }, "No label has these words.");
  return h("ul", { class: "card matches" }, matches.map(({ iri, name, label, classes }) => h("li", {},
    h("div", { class: "row" },
      h("a", { href: entityAddress(`<${iri}>`) }, h("bdi", {}, label)), classes.map((name) => h("span", { class: "badge" }, name))),
    h("code", { class: "muted" }, name.replace(/^<|>$/g, "")))));
}
