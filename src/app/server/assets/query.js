// The query editor, with examples and the answer.

import { failure, fill, h, json, queryAddress, request } from "./dom.js";
import { Editor } from "./editor.js";
import { results } from "./results.js";

const STARTER = {
  name: "Classes by size",
  text: "SELECT ?class (COUNT(*) AS ?members)\nWHERE { ?thing a ?class }\nGROUP BY ?class\nORDER BY DESC(?members)",
};
/** A larger answer is not read to its end, which would freeze the page. */
const MAX_CHARACTERS = 20_000_000;

export async function query(view, parameters, signal) {
  const examples = [...(await json("-/examples", { signal })), STARTER];
  const output = h("div", { "aria-live": "polite" });
  const editor = new Editor(run);
  let prefixes = {};
  const learned = json("-/schema", { signal }).then((schema) => (editor.learn(schema), ({ prefixes } = schema)), () => {});
  let running = new AbortController();

  async function run() {
    running.abort();
    const own = (running = new AbortController());
    const [text, started] = [editor.text, performance.now()];
    history.replaceState(null, "", queryAddress(text));
    fill(output, h("p", { class: "row muted" }, "Running…", h("button", { onclick: () => (own.abort(), fill(output)) }, "Stop")));
    try {
      const answer = await ask(text, AbortSignal.any([signal, own.signal]));
      const milliseconds = performance.now() - started;
      // Prefixes make the table shorter, but a large store's are not worth waiting for.
      await Promise.race([learned, new Promise((wake) => setTimeout(wake, 500))]);
      if (!own.signal.aborted) fill(output, results(text, answer, prefixes, milliseconds));
    } catch (error) {
      if (!own.signal.aborted) fill(output, failure(error));
    }
  }

  function choose({ target }) {
    editor.text = examples[target.value].text.trimEnd();
    run();
  }

  const options = examples.map(({ name }, value) => h("option", { value }, name));
  fill(view,
    h("div", { class: "row" }, h("h1", {}, "Query"),
      h("select", { class: "end", "aria-label": "Examples", onchange: choose },
        h("option", { disabled: "", selected: "" }, "Examples"), options)),
    editor.element,
    h("div", { class: "row" }, h("button", { class: "primary", onclick: run }, "Run"),
      h("small", { class: "keys" }, "Ctrl+Enter runs. Tab completes. Known prefixes need no declaration.")),
    output);
  editor.text = parameters.get("query") ?? examples[0].text.trimEnd();
  editor.input.focus();
  if (parameters.has("query")) run();
}

/** SPARQL results as JSON, or `{turtle}`. */
async function ask(text, signal) {
  const headers = { "content-type": "application/sparql-query", accept: "application/sparql-results+json, text/turtle" };
  const response = await request("sparql", { method: "POST", headers, body: text, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let body = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    body += chunk.value;
    if (body.length > MAX_CHARACTERS) {
      reader.cancel();
      return { isTooLarge: true, isGraph: isGraph(response) };
    }
  }
  return isGraph(response) ? { isGraph: true, turtle: body } : JSON.parse(body);
}

const isGraph = (response) => response.headers.get("content-type").startsWith("text/turtle");
