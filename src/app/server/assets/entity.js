// Opens the reasons for a fact on an entity's page.

import { failure, fill, h, json } from "./dom.js";

const SOURCES_SHOWN = 5;

document.querySelector("main").addEventListener("click", async ({ target: button }) => {
  if (!button.matches(".why")) return;
  button.ariaExpanded = button.ariaExpanded !== "true";
  if (button.ariaExpanded === "false") return button.nextElementSibling.remove();
  const panel = h("div", { class: "proof", "aria-live": "polite" }, "Loading…");
  button.after(panel);
  fill(panel, await json(`-/why?${new URLSearchParams({ ...button.dataset })}`).then(explanation, failure));
});

function explanation({ fact, stated_by: sources, rule, premises }) {
  return [
    h("code", { class: "fact" }, fact),
    sources.slice(0, SOURCES_SHOWN).map(statement),
    sources.length > SOURCES_SHOWN && h("div", { class: "muted" }, `and by ${sources.length - SOURCES_SHOWN} more`),
    rule && h("div", { class: "inferred" }, `follows by ${rule}${premises.length ? " from" : ""}`),
    premises.length > 0 && h("ul", {}, premises.map((premise) => h("li", {}, explanation(premise)))),
  ];
}

function statement({ source, fetched, element, raw, mapping, line, note }) {
  const place = /^https?:\/\//.test(source) ? h("a", { href: source, rel: "noreferrer nofollow" }, source) : source;
  const details = { element, text: raw, mapping: mapping && line ? `${mapping}:${line}` : mapping, note };
  return h("div", {},
    h("span", { class: "muted" }, "stated by "), place,
    fetched && h("span", { class: "muted" }, `, fetched ${new Date(fetched).toLocaleString()}`),
    Object.entries(details).map(([name, detail]) => detail && h("div", {}, h("small", {}, `${name} `), h("code", {}, detail))));
}
