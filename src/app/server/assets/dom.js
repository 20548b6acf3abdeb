// Helpers for every view. Elements are built from nodes and text, never from markup, so text cannot inject HTML.

/** The server's root URL, also behind a reverse proxy. */
export const root = new URL("../../", import.meta.url);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replaces an element's children. Lists are flattened, and `false` and `null` are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** A response, or an error with the server's message. */
export async function request(path, options) {
  const response = await fetch(new URL(path, root), options);
  if (!response.ok) throw new Error((await response.text()).trim() || response.statusText);
  return response;
}

export const json = async (path, options) => (await request(path, options)).json();

/** The token from the URL's fragment. It is kept for this tab, and taken out of the address. */
export function token() {
  const given = location.hash.match(/^#token=(.+)/);
  if (given) {
    sessionStorage.setItem("token", decodeURIComponent(given[1]));
    history.replaceState(null, "", location.pathname);
  }
  return sessionStorage.getItem("token");
}

export const failure = (error) => h("p", { class: "notice bad", role: "alert" }, error.message ?? error);

export const number = (value) => value.toLocaleString("en");

export const count = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;

/** Every IRI leads to our own page about it, so a scraped address never becomes a link. */
export const entityAddress = (iri) => new URL(`resource?${new URLSearchParams({ iri })}`, root).href;

export const queryAddress = (query) => `#/query?${new URLSearchParams({ query })}`;

export function table(heads, rows, isNumber = () => false) {
  const cell = (tag) => (content, column) => h(tag, { class: isNumber(column) && "number" }, content);
  const body = rows.map((row) => h("tr", {}, row.map(cell("td"))));
  return h("table", {}, h("thead", {}, h("tr", {}, heads.map(cell("th")))), h("tbody", {}, body));
}
