// Takes a pasted page, or an address, and offers the facts that the best mapping reads from it.

import { failure, fill, h, request, token } from "./dom.js";

const FORMATS = { turtle: "Turtle", jsonld: "JSON-LD", ntriples: "N-Triples" };
const SHOWN_CHARACTERS = 20000;

export function extract(view, _parameters, signal) {
  const page = h("textarea", { rows: 10, spellcheck: "false", "aria-label": "The page", placeholder: "Paste a page's HTML, XML, JSON or CSV" });
  const address = h("input", {
    type: "url", "aria-label": "Its address",
    placeholder: token() ? "Its address; it is fetched if you paste nothing" : "Its address, if you know it",
  });
  const format = h("select", { "aria-label": "Format" }, Object.entries(FORMATS).map(([value, name]) => h("option", { value }, name)));
  const output = h("div", { "aria-live": "polite" });

  async function onsubmit(event) {
    event.preventDefault();
    const parameters = new URLSearchParams({ format: format.value, ...(address.value && { url: address.value }) });
    const [path, options] = page.value || !address.value
      ? ["extract", { body: page.value }]
      : ["extract/url", { headers: { authorization: `Bearer ${token()}` } }];
    fill(output, h("p", { class: "muted" }, "Reading…"));
    fill(output, await request(`${path}?${parameters}`, { method: "POST", signal, ...options }).then(result).catch(failure));
  }

  fill(view,
    h("h1", {}, "Extract"),
    h("p", { class: "muted" }, "Your page is read by the mapping whose pages have the same template. Nothing is stored."),
    h("form", { class: "paste", onsubmit }, page, h("div", { class: "row" }, address, format, h("button", {}, "Extract"))),
    output);
}

async function result(response) {
  const [mapping, similarity, reliability] = ["mapping", "similarity", "reliability"].map((name) => response.headers.get(`ontoscrape-${name}`));
  const [, download] = response.headers.get("content-disposition").match(/"(.*)"/);
  const facts = await response.blob();
  return [
    h("p", { class: "row" },
      h("span", {}, `Read by ${decodeURIComponent(mapping)}: similarity ${similarity}, expected reliability ${reliability}`),
      h("a", { class: "button", href: URL.createObjectURL(facts), download }, "Download")),
    h("pre", { class: "card scroll", tabindex: 0 }, (await facts.text()).slice(0, SHOWN_CHARACTERS)),
  ];
}
