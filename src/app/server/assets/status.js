// The channel's state: its generation, and each source's runs and held pages.

import { count, failure, fill, h, json, number, request, table, token } from "./dom.js";

const POLL_MILLISECONDS = 2000;
const RUNS_SHOWN = 5;
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];

export async function status(view, _parameters, signal) {
  let shown;
  while (!signal.aborted) {
    const state = await json("-/status", { signal }).catch((error) => ({ error: error.message }));
    if (JSON.stringify(state) !== shown) {
      shown = JSON.stringify(state);
      redraw(view, state.error ? failure(`The server does not answer: ${state.error}`) : page(state));
    }
    for (const time of view.querySelectorAll("time")) time.textContent = relative(time.dateTime);
    await new Promise((wake) => setTimeout(wake, POLL_MILLISECONDS));
  }
}

/** Keeps the focus, and which sections are open. */
function redraw(view, content) {
  const focused = document.activeElement.id;
  const folds = [...view.querySelectorAll("summary")].map((summary) => [summary.id, summary.parentNode.open]);
  fill(view, content);
  for (const [id, open] of folds) document.getElementById(id)?.parentNode.toggleAttribute("open", open);
  document.getElementById(focused)?.focus({ preventScroll: true });
}

function page({ generation, created, facts, sources, history }) {
  const figure = (name, value) => h("div", { class: "card" }, h("dt", {}, name), h("dd", {}, value));
  const held = sources.reduce((sum, source) => sum + source.held_count, 0);
  const changes = history.map(({ generation, created, command, change }) => [
    String(generation), time(created), command, ...[change.added + change.axioms, change.inferred, change.removed].map(number),
  ]);
  const dumps = Object.entries({ turtle: "Turtle", jsonld: "JSON-LD", ntriples: "N-Triples", nquads: "N-Quads, with sources" });
  return [
    h("h1", {}, "Knowledge channel"),
    generation
      ? h("dl", { class: "figures" },
          figure("Facts", number(facts)), figure("Generation", number(generation)),
          figure("Last change", time(created)), figure("Held pages", number(held)))
      : h("p", { class: "notice warn" }, "Nothing is published yet."),
    sources.length > 0 && [h("h2", {}, "Sources"), sources.map(source)],
    generation && [
      h("h2", {}, "History"),
      h("div", { class: "card scroll", tabindex: 0 },
        table(["Generation", "Published", "By", "Added", "Inferred", "Removed"], changes, (column) => column > 2)),
      h("h2", {}, "Download every fact"),
      h("p", { class: "row" }, dumps.map(([format, name]) => h("a", { class: "button", href: `dump?format=${format}` }, name))),
    ],
  ];
}

function source({ name, path, pages, records, stars, activity, held, held_count }) {
  const [tone, word] = condition(activity, held_count);
  const details = [
    pages != null && `${count(records, "record")} from ${count(pages, "page")}`,
    stars && h("span", { title: stars.next && `The next needs ${stars.next}` }, count(stars.count, "star")),
    activity?.refresh_seconds && `every ${count(...inUnits(activity.refresh_seconds))}`,
    activity?.next_run && !activity.is_running && ["next ", time(activity.next_run)],
  ].filter(Boolean);
  const fold = (id, open, summary, content) =>
    h("details", { open }, h("summary", { id: `${id}-${name}` }, summary), h("div", { class: "scroll" }, content));
  const runs = activity?.runs.slice(0, RUNS_SHOWN) ?? [];
  const problems = runs[0]?.report?.problems ?? [];
  return h("section", { class: "card source" },
    h("div", { class: "row" },
      h("h3", {}, name), h("span", { class: `badge ${tone}` }, word), activity && token() && refreshButton(name)),
    h("p", { class: "muted" }, h("code", {}, path), details.map((detail) => [" · ", detail])),
    activity?.mistake && failure(`The edited mapping has errors, so the last valid version is still used.\n${activity.mistake}`),
    held_count > 0 && fold("held", true, count(held_count, "held page"), table(["Page", "Why it keeps its last good facts"], held.map(heldPage))),
    held_count > 0 && repairOffer(name, path),
    problems.length > 0 && fold("refused", false, count(runs[0].report.refused, "refused value"),
      table(["Page", "Field", "Why"], problems.map(({ page, field, message }) => [page, field, message]))),
    runs.length > 0 && fold("runs", true, "Last runs", table(["Started", "Seconds", "Result"], runs.map(run), (column) => column === 1)));
}

function condition(activity, held) {
  if (activity?.runs[0]?.error) return ["bad", "failing"];
  if (activity?.mistake) return ["bad", "broken edit"];
  if (activity?.is_running) return ["good", "refreshing"];
  if (held > 0) return ["warn", "pages held"];
  return activity ? ["good", "fresh"] : ["", "not scheduled"];
}

const heldPage = ({ page, reason }) => [page, reason];

function repairOffer(mapping, path) {
  const proposal = ({ mended, notes }) => [
    mended.length > 0 && [
      h("div", { class: "scroll" }, table(["Field", "New rule", "Why"], mended.map(({ field, rule, evidence }) => [field, h("code", {}, rule), evidence]))),
      h("p", {}, "To apply it, run ", h("code", {}, `ontoscrape repair ${path} --write`)),
    ],
    notes.map((note) => h("p", { class: "notice warn" }, note)),
  ];
  const onclick = () =>
    json(`-/repair?${new URLSearchParams({ mapping })}`).then(proposal, failure).then((content) => fill(offer, content));
  const offer = h("div", { class: "repair" }, h("p", {}, h("button", { id: `repair-${mapping}`, onclick }, "Propose a repair")));
  return offer;
}

function run({ started, seconds, report, error }) {
  const outcome = ({ generation, facts, pages }) => generation
    ? `Generation ${generation}: ${number(facts.added)} added, ${number(facts.inferred)} inferred, ${number(facts.removed)} removed`
    : h("span", { class: "muted" }, `No change in ${count(pages.read, "page")}`);
  return [time(started), seconds.toFixed(2), report ? outcome(report) : h("span", { class: "bad" }, error)];
}

function refreshButton(mapping) {
  const onclick = ({ target }) =>
    request(`refresh?${new URLSearchParams({ mapping })}`, { method: "POST", headers: { authorization: `Bearer ${token()}` } })
      .then(() => (target.textContent = "Refreshing…"), (error) => target.parentNode.after(failure(error)));
  return h("button", { class: "end", id: `refresh-${mapping}`, onclick }, "Refresh now");
}

const time = (moment) => h("time", { datetime: moment, title: new Date(moment).toLocaleString() });

function inUnits(seconds) {
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? UNITS.at(-1);
  return [seconds / size, unit];
}

function relative(moment) {
  const [amount, unit] = inUnits((new Date(moment) - Date.now()) / 1000);
  return new Intl.RelativeTimeFormat("en", { numeric: "auto", style: "short" }).format(Math.round(amount), unit);
}
