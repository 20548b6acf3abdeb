// A text area that colours SPARQL, and completes keywords, variables, prefixes and terms.

import { count, fill, h } from "./dom.js";

const KEYWORDS = `SELECT CONSTRUCT DESCRIBE ASK WHERE PREFIX BASE FROM NAMED GRAPH DISTINCT OPTIONAL FILTER UNION MINUS
  BIND VALUES EXISTS NOT IN AS GROUP ORDER BY ASC DESC HAVING LIMIT OFFSET COUNT SUM AVG MIN MAX SAMPLE GROUP_CONCAT
  BOUND COALESCE CONCAT CONTAINS DATATYPE IF LANG LCASE REGEX REPLACE ROUND STR STRLEN STRSTARTS YEAR`.split(/\s+/);
const TOKENS = new RegExp([
  /(?<comment>#.*)/,
  /(?<string>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')/,
  /(?<variable>[?$][\p{L}\d_]+)/u,
  /(?<term><[^\s<>]*>|(?<![\w-])[\w-]*:[\p{L}\d_%-]*)/u,
  new RegExp(`(?<keyword>\\b(?:a|${KEYWORDS.join("|")})\\b)`),
].map((pattern) => pattern.source).join("|"), "giu");
const OFFERS_SHOWN = 8;

function coloured(text) {
  const nodes = [];
  let end = 0;
  for (const match of text.matchAll(TOKENS)) {
    const [kind] = Object.entries(match.groups).find(([, token]) => token);
    nodes.push(text.slice(end, match.index), h("span", { class: kind }, match[0]));
    end = match.index + match[0].length;
  }
  return [nodes, text.slice(end)];
}

export class Editor {
  /** What can be completed, each as `[text, hint]`. */
  #words = KEYWORDS.map((keyword) => [keyword, ""]);
  #offers = [];
  #chosen = 0;
  #isTyping = false;
  #copy = h("pre", { "aria-hidden": "true" });
  #list = h("ul", { id: "completions", role: "listbox", "aria-label": "Completions", hidden: "" });

  constructor(onrun) {
    this.input = h("textarea", {
      "aria-label": "SPARQL query", "aria-autocomplete": "list", "aria-controls": "completions",
      spellcheck: "false", autocapitalize: "off",
      oninput: () => this.#suggest(),
      onblur: () => this.#offer([]),
      onclick: () => this.#offer([]),
      onkeydown: (event) => this.#press(event, onrun),
    });
    this.element = h("div", { class: "editor" }, this.#copy, this.input, this.#list);
  }

  get text() {
    return this.input.value;
  }

  set text(text) {
    this.input.value = text;
    this.#offer([]);
  }

  learn({ prefixes, classes, properties }) {
    this.#words.unshift(
      ...Object.entries(prefixes).map(([prefix, namespace]) => [`${prefix}:`, namespace]),
      ...classes.map((term) => [term.name, count(term.count, "member")]),
      ...properties.map((term) => [term.name, count(term.count, "fact")]));
    if (this.#isTyping) this.#suggest();
  }

  /** The unfinished word before the caret. */
  get #typed() {
    const caret = this.input.selectionStart;
    return this.text.slice(Math.max(0, caret - 100), caret).match(/[?$]?[\p{L}\d_:-]*$/u)[0];
  }

  #suggest() {
    const typed = this.#typed.toLowerCase();
    const variables = [...new Set(this.text.match(/[?$][\p{L}\d_]+/gu))].map((name) => [name, ""]);
    const fits = (word) => word !== typed && (word.startsWith(typed) || word.includes(`:${typed}`));
    const offers = [...variables, ...this.#words].filter(([word]) => fits(word.toLowerCase()));
    this.#offer(typed.length > 1 ? offers.slice(0, OFFERS_SHOWN) : []);
    this.#isTyping = true;
  }

  #offer(offers, chosen = 0) {
    [this.#offers, this.#chosen, this.#isTyping] = [offers, chosen, false];
    const start = offers.length ? this.input.selectionStart - this.#typed.length : this.text.length;
    const mark = h("span");
    fill(this.#copy, coloured(this.text.slice(0, start)), mark, coloured(this.text.slice(start)), "\n");
    fill(this.#list, offers.map(([word, hint], index) => h("li", {
      id: `completion-${index}`, role: "option", "aria-selected": String(index === chosen),
      onmousedown: (event) => (event.preventDefault(), this.#accept(word)),
    }, h("code", {}, word), h("small", {}, hint))));
    this.#list.hidden = !offers.length;
    this.input.setAttribute("aria-activedescendant", offers.length ? `completion-${chosen}` : "");
    this.#list.style.top = `${mark.offsetTop + 22}px`;
    this.#list.style.left = `${Math.max(0, Math.min(mark.offsetLeft - 12, this.element.clientWidth - this.#list.offsetWidth))}px`;
  }

  #accept(word) {
    this.input.selectionStart -= this.#typed.length;
    // The only way to insert text that the browser can undo.
    document.execCommand("insertText", false, word);
    if (!word.endsWith(":")) this.#offer([]);
  }

  /** Tab leaves the editor unless a completion is on offer. */
  #press(event, onrun) {
    const size = this.#offers.length;
    const step = { ArrowDown: 1, ArrowUp: size - 1 }[event.key];
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      this.#offer([]);
      onrun();
    } else if (!size) return;
    else if (step !== undefined) this.#offer(this.#offers, (this.#chosen + step) % size);
    else if (event.key === "Tab" || event.key === "Enter") this.#accept(this.#offers[this.#chosen][0]);
    else if (["Escape", "ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) return this.#offer([]);
    else return;
    event.preventDefault();
  }
}
