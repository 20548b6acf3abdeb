// A picture of the classes and their links, and a table of them all.

import { entityAddress, fill, h, json, number, queryAddress, svg, table } from "./dom.js";
import { components, layout } from "./layout.js";

const DRAWN = { classes: 24, links: 48, values: 8, characters: 34 };
/** The size of a character and of a line, in pixels. */
const [CHARACTER, LINE] = [7.3, 19];
const [HEAD, PADDING] = [30, 10];

export async function classes(view, _parameters, signal) {
  const schema = await json("-/schema", { signal });
  const used = schema.classes.filter((own) => own.count > 0);
  const rows = schema.classes.map(({ iri, name, count, parents, comment }) => [
    h("a", { href: entityAddress(`<${iri}>`) }, name), number(count), parents.join(", "), comment,
  ]);
  const drawn = used.length > DRAWN.classes ? `The ${DRAWN.classes} largest classes. ` : "";
  fill(view,
    h("h1", {}, "Classes"),
    used.length === 0 ? h("p", { class: "muted" }, "No entity has a class.") : [
      h("div", { class: "card diagram scroll", tabindex: 0 }, diagram(used.slice(0, DRAWN.classes))),
      h("p", { class: "muted" }, drawn, "Numbers count members and facts. A dashed arrow leads to a superclass. Choose a class to query its members."),
    ],
    rows.length > 0 && h("div", { class: "card scroll", tabindex: 0 },
      table(["Class", "Members", "Subclass of", "Comment"], rows, (column) => column === 1)));
}

const clipped = (text) => (text.length > DRAWN.characters ? `…${text.slice(1 - DRAWN.characters)}` : text);

function diagram(classes) {
  const names = new Set(classes.map((own) => own.name));
  const isArrow = (own, link) => names.has(link.to) && link.to !== own.name;
  const boxes = new Map(classes.map((own) => [own.name, box(own, own.links.filter((link) => !isArrow(own, link)))]));
  const links = classes.flatMap((own) => [
    ...own.parents.filter((parent) => names.has(parent)).map((to) => ({ to, count: Infinity, text: "" })),
    ...own.links.filter((link) => isArrow(own, link)).map((link) => ({ ...link, text: `${clipped(link.property)} ${number(link.count)}` })),
  ].map((link) => ({ ...link, from: boxes.get(own.name), to: boxes.get(link.to), width: link.text.length * CHARACTER })));
  const largest = links.sort((one, other) => other.count - one.count || 0).slice(0, DRAWN.links);
  return components([...boxes.values()], largest).map(drawComponent);
}

function drawComponent({ boxes, links }) {
  const size = layout(boxes, links);
  const [width, height] = [size.width + 4, size.height + 4];
  return svg("svg", { width, height, viewBox: `-2 -2 ${width} ${height}`, role: "group", "aria-label": "Classes that are linked" },
    svg("marker", { id: "arrow", viewBox: "0 0 10 10", refX: 10, refY: 5, markerWidth: 8, markerHeight: 8, orient: "auto" },
      svg("path", { d: "M0 1 10 5 0 9z" })),
    links.map(({ points, text }) => svg("path", { class: text ? "link" : "link subclass", d: curve(points), "marker-end": "url(#arrow)" })),
    links.map(({ label, text }) => svg("text", { class: "label", x: label.x, y: label.y + 4 }, text)),
    boxes.map(drawBox));
}

function box(own, values) {
  const counts = new Map();
  for (const { property, count } of values) counts.set(property, (counts.get(property) ?? 0) + count);
  const shown = [...counts].slice(0, DRAWN.values);
  const lines = [[own.name, own.count], ...shown].map(([name, count]) => [clipped(name), number(count)]);
  if (counts.size > shown.length) lines.push([`and ${counts.size - shown.length} more`, ""]);
  const width = Math.max(...lines.map(([name, count]) => name.length + count.length + 3)) * CHARACTER + 2 * PADDING;
  const height = HEAD + (lines.length > 1 ? (lines.length - 1) * LINE + PADDING : 0);
  return { query: members(own.name, shown.map(([property]) => property)), lines, width, height };
}

function members(name, properties) {
  const variable = (property) => property.match(/([A-Za-z]\w*)>?$/)?.[1] ?? "value";
  const variables = properties.map(variable).map((own, index, all) => (own === "member" || all.indexOf(own) < index ? own + index : own));
  const optionals = properties.map((property, index) => `  OPTIONAL { ?member ${property} ?${variables[index]} }\n`);
  return `SELECT ${["member", ...variables].map((own) => `?${own}`).join(" ")} {\n  ?member a ${name}\n${optionals.join("")}}\nLIMIT 100`;
}

function drawBox({ query, lines, x, top, width, height }) {
  const left = x - width / 2;
  return svg("a", { href: queryAddress(query) },
    svg("rect", { x: left, y: top, width, height, rx: 6 }),
    svg("rect", { class: "head", x: left, y: top, width, height: HEAD, rx: 6 }),
    lines.map(([name, count], line) => {
      const y = top + (line ? HEAD + line * LINE : HEAD / 2 + 4);
      return [
        svg("text", { class: !line && "name", x: left + PADDING, y }, name),
        svg("text", { class: "muted", x: left + width - PADDING, y, "text-anchor": "end" }, count),
      ];
    }));
}

/** Cubic Bézier segments, each vertical at both ends. */
function curve([first, ...rest]) {
  const pieces = rest.map(([x, y], index) => {
    const [fromX, fromY] = rest[index - 1] ?? first;
    return y === fromY ? "" : `C${fromX} ${(fromY + y) / 2} ${x} ${(fromY + y) / 2} ${x} ${y}`;
  });
  return `M${first.join(" ")}${pieces.join("")}`;
}
