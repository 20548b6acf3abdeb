// Guesses the records from the positions of elements. The user can override each guess.

function ancestors(element) {
  const line = [];
  for (let at = element; at; at = at.parentElement) line.unshift(at);
  return line;
}

/** Whether two more elements are reached by the same tags and first classes. */
export function isInList(element) {
  const steps = ancestors(element).map((at) => CSS.escape(at.localName) + (at.classList[0] ? `.${CSS.escape(at.classList[0])}` : ""));
  return element.ownerDocument.querySelectorAll(steps.join(" > ")).length > 2;
}

/**
 * The one of `groups` that a value belongs to, or `undefined` for a new record.
 * Each is a record on the page: its `elements`, and its `marks` as `{term, value, node}`.
 */
export function recordOf(element, term, groups) {
  const line = ancestors(element);
  const shared = (other) => ancestors(other).filter((at, depth) => line[depth] === at).length;
  const depths = groups.map(({ elements }) => Math.max(0, ...elements.map(shared)));
  const deepest = Math.max(...depths);
  const nearest = groups.filter((_, index) => depths[index] === deepest);
  if (nearest.length === 1 && groups.length > 1) return nearest[0];
  // No element holds one record alone, as when a record is two rows. Then it runs on until the next begins.
  const isBefore = (one, other) => one === other || one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING;
  const earlier = nearest.filter(({ elements }) => elements.some((other) => isBefore(other, element)));
  const last = earlier.sort((one, other) => (isBefore(one.elements[0], other.elements[0]) ? -1 : 1)).at(-1);
  const group = last ?? nearest[0];
  return group?.marks.some((mark) => mark.term === term) ? undefined : group;
}
