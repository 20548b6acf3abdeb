// Layered (Sugiyama-style) graph layout with the barycenter heuristic. Most links point down, and none crosses a box.

const GAP = { x: 28, y: 36 };
const SWEEPS = 8;

/**
 * Gives each box `{width, height}` its centre `x, y`, and each link `{from, to, width}` the `points` of its path
 * and the place of its `label`. Boxes take the even rows; a link has a slot in each row that it passes.
 */
export function layout(boxes, links) {
  const depth = depths(boxes, links);
  const rows = [];
  const place = (slot, row) => ((rows[row] ??= []).push(Object.assign(slot, { row, neighbours: [] })), slot);
  for (const box of boxes) place(box, 2 * depth.get(box));
  for (const link of links) {
    const step = Math.sign(link.to.row - link.from.row);
    link.slots = [link.from];
    for (let row = link.from.row + step; row !== link.to.row; row += step) {
      link.slots.push(place({ width: link.slots.length === 1 ? link.width : 0, height: 14 }, row));
    }
    link.slots.push(link.to);
    link.slots.slice(1).forEach((slot, index) => {
      slot.neighbours.push(link.slots[index]);
      link.slots[index].neighbours.push(slot);
    });
  }

  let height = 0;
  for (const row of rows) {
    const tallest = Math.max(...row.map((slot) => slot.height));
    for (const slot of row) Object.assign(slot, { x: 0, y: height + slot.height / 2, top: height, bottom: height + tallest });
    height += tallest + GAP.y;
    arrange(row);
  }
  for (let sweep = 0; sweep < SWEEPS; sweep++) (sweep % 2 ? rows.toReversed() : rows).forEach(arrange);
  const slots = rows.flat();
  const left = Math.min(...slots.map((slot) => slot.x - slot.width / 2));
  for (const slot of slots) slot.x -= left;
  for (const link of links) Object.assign(link, { points: points(link.slots), label: link.slots[1] });
  return { width: Math.max(...slots.map((slot) => slot.x + slot.width / 2)), height: height - GAP.y };
}

/** The connected components of a graph, the largest first. */
export function components(boxes, links) {
  const component = new Map(boxes.map((box) => [box, [box]]));
  for (const { from, to } of links) {
    const joined = [...new Set([...component.get(from), ...component.get(to)])];
    for (const box of joined) component.set(box, joined);
  }
  return [...new Set(component.values())]
    .sort((one, other) => other.length - one.length)
    .map((own) => ({ boxes: boxes.filter((box) => own.includes(box)), links: links.filter((link) => own.includes(link.from)) }));
}

/** Each box is below those that link to it, except for the links that close a cycle. */
function depths(boxes, links) {
  const finished = [];
  const seen = new Set();
  const visit = (box) => {
    if (seen.has(box)) return;
    seen.add(box);
    links.filter((link) => link.from === box).forEach((link) => visit(link.to));
    finished.unshift(box);
  };
  boxes.forEach(visit);
  const depth = new Map();
  for (const box of finished) {
    const others = links.flatMap(({ from, to }) => (to === box ? [from] : from === box ? [to] : []));
    depth.set(box, Math.max(-1, ...others.map((other) => depth.get(other) ?? -1)) + 1);
  }
  return depth;
}

/** Moves each slot towards its neighbours, as far as the others in its row allow. */
function arrange(row) {
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  for (const slot of row) slot.barycenter = slot.neighbours.length ? mean(slot.neighbours.map((other) => other.x ?? 0)) : slot.x;
  row.sort((one, other) => one.barycenter - other.barycenter);
  let edge = -Infinity;
  for (const slot of row) {
    slot.x = Math.max(slot.barycenter, edge + slot.width / 2);
    edge = slot.x + slot.width / 2 + GAP.x;
  }
  const drift = mean(row.map((slot) => slot.x - slot.barycenter));
  for (const slot of row) slot.x -= drift;
}

/** A path goes straight through each row, and bends only between rows. */
function points(slots) {
  const isDown = slots[0].row < slots[1].row;
  const [upper, ...between] = isDown ? slots : slots.toReversed();
  const lower = between.pop();
  const port = (box, towards) => box.x + (box.width / 2 - 10) * Math.tanh((towards.x - box.x) / box.width);
  const [start, end] = [port(upper, between[0]), port(lower, between.at(-1))];
  const path = [
    [start, upper.top + upper.height], [start, upper.bottom],
    ...between.flatMap((slot) => [[slot.x, slot.top], [slot.x, slot.bottom]]),
    [end, lower.top],
  ];
  return isDown ? path : path.reverse();
}
