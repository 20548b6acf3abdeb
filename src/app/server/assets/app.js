// Shows the view that the address names.

import { classes } from "./classes.js";
import { failure, fill, h, token } from "./dom.js";
import { extract } from "./extract.js";
import { query } from "./query.js";
import { search } from "./search.js";
import { status } from "./status.js";

const views = { status, query, search, classes, extract };
const main = document.querySelector("main");
let leaving = new AbortController();

async function show() {
  token();
  const [, asked, parameters] = location.hash.match(/^#\/(\w+)\??(.*)/) ?? [];
  const name = Object.hasOwn(views, asked) ? asked : "status";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · ontoscrape`;
  }
  leaving.abort();
  leaving = new AbortController();
  const view = h("div", {}, h("p", { class: "muted" }, "Loading…"));
  fill(main, view).focus({ preventScroll: true });
  try {
    await views[name](view, new URLSearchParams(parameters), leaving.signal);
  } catch (error) {
    fill(view, failure(error));
  }
}

addEventListener("hashchange", show);
show();
