// A page in a sandboxed frame: built from its sanitized tree, with highlights, and navigation by mouse or keys.

import { h, json, request } from "../assets/dom.js";

const styles = request("-/annotate/frame.css").then((response) => response.text());

export class Frame {
  /** The element that the user is at. */
  cursor = null;
  #numbers = new Map();

  /** Shows a page in `stage`. `actions` has the callbacks for user input: `choose`, `reject` and `key`. */
  static async open(stage, page, options, actions) {
    const tree = await json(`pages/${page}`, options);
    const src = tree.is_quirky ? "/frame/quirky" : "/frame";
    const element = h("iframe", { src, sandbox: "allow-same-origin", title: "The page. Arrow keys move, and Enter chooses." });
    await new Promise((loaded) => {
      element.addEventListener("load", loaded, { once: true });
      stage.replaceChildren(element);
    });
    return new Frame(element.contentWindow, tree, await styles, actions);
  }

  constructor(window, tree, styles, actions) {
    Object.assign(this, { window, document: window.document, nodes: [] });
    for (const part of tree.nodes) {
      const node = "text" in part ? this.document.createTextNode(part.text) : this.#build(part);
      this.nodes[part.parent]?.appendChild(node);
      this.#numbers.set(node, this.nodes.push(node) - 1);
    }
    this.document.documentElement.replaceWith(this.nodes[0]);
    const sheet = new window.CSSStyleSheet();
    sheet.replaceSync(styles);
    this.document.adoptedStyleSheets = [sheet];
    // Without their style sheets, menus fill many screens.
    this.document.querySelector("h1")?.scrollIntoView({ block: "center" });
    this.#listen(actions);
  }

  #build({ namespace, name, attributes }) {
    const isHtml = namespace.endsWith("xhtml");
    // Parsers take names that the DOM refuses.
    const tag = /^[a-z][\w-]*$/i.test(name) || (isHtml && /^[a-z][\w:-]*$/.test(name)) ? name : "span";
    const element = isHtml ? this.document.createElement(tag) : this.document.createElementNS(namespace, tag);
    for (const [key, value] of attributes) if (/^[\w-]+$/.test(key)) element.setAttribute(key, value);
    // Tab leaves the page at once.
    if (element.matches("button, input, select, textarea")) element.tabIndex = -1;
    return element;
  }

  #listen({ choose, reject, key }) {
    const on = (type, listener) => this.document.addEventListener(type, listener);
    on("mouseover", ({ target }) => this.#flag("hover", target));
    on("mouseout", () => this.#flag("hover", null));
    on("click", (event) => {
      // Text that is folded away must be able to open.
      if (!event.target.closest("summary")) event.preventDefault();
      const selection = this.window.getSelection();
      const around = selection.isCollapsed ? event.target : selection.getRangeAt(0).commonAncestorContainer;
      this.moveTo(around.nodeType === Node.TEXT_NODE ? around.parentElement : around);
      choose(this.cursor, selection.toString().trim());
    });
    const moves = {
      ArrowDown: () => this.step(1),
      ArrowUp: () => this.step(-1),
      ArrowLeft: () => this.moveTo(this.cursor?.parentElement),
      ArrowRight: () => this.moveTo([...(this.cursor?.children ?? [])].find((child) => child.checkVisibility())),
      Enter: () => this.cursor && choose(this.cursor),
      Delete: () => reject(this.cursor),
      Backspace: () => reject(this.cursor),
    };
    on("keydown", (event) => {
      if (!(event.key in moves) || event.altKey || event.metaKey) return key(event);
      event.preventDefault();
      moves[event.key]();
    });
  }

  #flag(name, element) {
    const attribute = `data-ontoscrape-${name}`;
    this.document.querySelector(`[${attribute}]`)?.removeAttribute(attribute);
    element?.setAttribute(attribute, "");
  }

  number(element) {
    return this.#numbers.get(element);
  }

  /** The innermost element that holds a match, unless that stands in embedded data. */
  locate({ element: path, value }) {
    try {
      const outer = this.document.querySelector(path.replace(/ @[\w:-]+$/, ""));
      return [...outer.querySelectorAll("*")].findLast((inner) => inner.textContent.trim() === value) ?? outer;
    } catch {
      return null;
    }
  }

  moveTo(element) {
    if (!element) return;
    this.cursor = element;
    this.#flag("cursor", element);
    element.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** Moves to the next or previous visible element that has its own text and contains `text`. It wraps around. */
  step(direction, text = "") {
    const hasOwnText = (element) => [...element.childNodes].some((child) => child.nodeType === Node.TEXT_NODE && child.data.trim());
    const shown = (element) => (element.localName === "img" ? element.alt : hasOwnText(element) ? element.textContent : null);
    const [start, count, wanted] = [this.number(this.cursor) ?? 0, this.nodes.length, text.toLowerCase()];
    for (let distance = 1; distance <= count; distance++) {
      const node = this.nodes[(start + direction * distance + count) % count];
      if (node.checkVisibility?.() && shown(node)?.toLowerCase().includes(wanted)) {
        this.moveTo(node);
        return true;
      }
    }
    return false;
  }

  /** Replaces the highlights, each `{element, kind, hue}`. Later ones win. */
  highlight(highlights) {
    for (const element of this.document.querySelectorAll("[data-ontoscrape-mark]")) element.removeAttribute("data-ontoscrape-mark");
    for (const { element, kind, hue } of highlights) {
      element?.setAttribute("data-ontoscrape-mark", kind);
      element?.style?.setProperty("--ontoscrape-hue", hue);
    }
  }

  /** A page's styles may hide what its scripts would have shown. */
  setStyled(isStyled) {
    for (const sheet of this.document.styleSheets) sheet.disabled = !isStyled;
  }
}
