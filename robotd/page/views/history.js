// History: best and average times, where the time goes, and the jobs.

import { download, get, on } from "../api.js";
import { action, byId, capitalised, counted, durationText, element, notify } from "../dom.js";
import { draft } from "../store.js";
import { fillOf, pillOf, showLegend } from "./jobs.js";
import { openJob } from "./replay.js";

const FIRST_ROWS = 20;
const MORE_ROWS = 200;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

const chosenMachine = draft("history-machine");
const rows = new Map(); // by job number
let refreshing = null;

function showFigures(statistics) {
  const { solves, unfinished_solves: unfinished, unchecked_solves: unchecked, untimed_solves: untimed, mean_move_count: moves } = statistics;
  const figures = [
    ["Best", durationText(statistics.best_seconds), unchecked ? "from start to end" : "from start to verified"],
    ["Average of 5", durationText(statistics.average_of_5_seconds), "without best and worst"],
    ["Mean", durationText(statistics.mean_seconds), moves ? `${moves.toFixed(1)} moves a solve` : "of all timed solves"],
    ["Solves", String(solves + untimed), `${unchecked ? `${unchecked} not checked, ` : ""}${untimed ? `${untimed} slowed and not timed, ` : ""}${unfinished} failed or stopped`],
  ];
  byId("history-figures").replaceChildren(
    ...figures.map(([name, value, note]) =>
      element("div", { class: "card" }, element("dt", {}, name), element("dd", {}, value), element("dt", {}, note)),
    ),
  );
}

function showChart({ recent, mean_stage_seconds: means }) {
  byId("history-span").textContent = recent.length ? `Last ${counted(recent.length, "solve")}` : "";
  showLegend(byId("history-legend"), means);
  if (!recent.length) return byId("history-chart").replaceChildren();
  const slowest = Math.max(...recent.map((job) => job.seconds));
  const magnitude = 10 ** Math.floor(Math.log10(slowest / 4));
  const interval = [1, 2, 5, 10].map((factor) => factor * magnitude).find((seconds) => slowest / seconds <= 4);
  const intervals = Math.ceil(slowest / interval);
  const gridlines = Array.from({ length: intervals + 1 }, (_, index) =>
    element(
      "div",
      { class: "gridline", style: { bottom: `${(100 * index) / intervals}%` } },
      element("span", {}, `${Number((index * interval).toPrecision(3))} s`),
    ),
  );
  const bars = [...recent].reverse().map((job) => {
    const title = `Job ${job.id}: ${durationText(job.seconds)}`;
    const height = `${(100 * job.seconds) / (intervals * interval)}%`;
    return element(
      "button",
      { type: "button", class: "bar", title, "aria-label": title, style: { height }, onclick: action(() => openJob(job.id)) },
      ...Object.entries(job.stage_seconds).map(([stage, seconds]) =>
        element("span", { style: { ...fillOf(stage), "flex-grow": (1000 * seconds) / job.seconds } }),
      ),
    );
  });
  byId("history-chart").replaceChildren(...gridlines, ...bars);
}

function rowOf(job) {
  const notes = [job.recoveries.length && `${job.recoveries.length} recovered`, job.warnings.length && counted(job.warnings.length, "warning")];
  return element(
    "tr",
    { onclick: action(() => openJob(job.id)) },
    element(
      "td",
      {},
      element("button", { type: "button", "aria-label": `Replay job ${job.id}` }, element("small", {}, String(job.id)), capitalised(job.kind)),
      element("span", { class: "machine muted" }, job.machine),
    ),
    element("td", {}, pillOf(job), element("span", { class: "warnings" }, notes.filter(Boolean).join(", ") || null)),
    element("td", { class: "roomy muted" }, WHEN.format(new Date(job.created_at))),
    element("td", { class: "number" }, String(job.move_count || "–")),
    element("td", { class: "number" }, durationText(job.seconds)),
  );
}

function showMachines({ machine, machines }) {
  const [filter, chosen] = [byId("history-machine"), chosenMachine.load()];
  const names = [...new Set([...machines, chosen].filter(Boolean))];
  byId("history-whose").textContent = `Times of ${machine}`;
  if (filter.length === names.length + 1) return; // or an open list would close whenever a job ends
  filter.replaceChildren(filter.options[0], ...names.map((name) => element("option", { value: name, selected: name === chosen }, name)));
}

function query(more = {}) {
  const machine = chosenMachine.load();
  return new URLSearchParams({ ...(machine && { machine }), ...more });
}

/** Adds jobs to the table, or renews them. */
function list(jobs) {
  for (const job of jobs) rows.set(job.id, rowOf(job));
  byId("history-jobs").replaceChildren(...[...rows].sort(([a], [b]) => b - a).map(([, row]) => row));
  const extent = byId("history-more").hidden ? `${counted(rows.size, "job")} in all.` : `The newest ${rows.size} jobs. The exports hold every one.`;
  byId("history-extent").textContent = rows.size ? extent : "No jobs yet.";
}

/** Lists the next jobs, from the newest if the table is empty. One more is fetched than is shown, to learn if any follow. */
function extend(jobs, count) {
  byId("history-more").hidden = jobs.length <= count;
  list(jobs.slice(0, count));
}

async function refresh() {
  const machine = chosenMachine.load();
  const [statistics, jobs] = await Promise.all([get(`statistics?${query()}`), get(`jobs?${query({ limit: FIRST_ROWS + 1 })}`)]);
  if (machine !== chosenMachine.load()) return;
  showMachines(statistics);
  showFigures(statistics);
  showChart(statistics);
  // The older rows stay, unless jobs are missing between them and these.
  if (jobs.some((job) => rows.has(job.id))) return list(jobs.slice(0, FIRST_ROWS));
  rows.clear();
  extend(jobs, FIRST_ROWS);
}

async function showOlder() {
  const machine = chosenMachine.load();
  const jobs = await get(`jobs?${query({ limit: MORE_ROWS + 1, before: Math.min(...rows.keys()) })}`);
  if (machine === chosenMachine.load()) extend(jobs, MORE_ROWS);
}

/** A fast robot finishes jobs faster than anyone can read, so refreshes are gathered. */
function refreshSoon() {
  if (byId("history").hidden) return;
  refreshing ??= setTimeout(() => {
    refreshing = null;
    refresh().catch(() => {}); // the header already says when the daemon is gone
  }, 500);
}

on("job", ({ job }) => {
  if (rows.has(job.id)) list([job]);
  refreshSoon();
});
on("online", refreshSoon);
byId("history-csv").onclick = action(() => download("history.csv", "robotd-history.csv"));
byId("history-json").onclick = action(() => download("history.json", "robotd-history.json"));
byId("history-more").onclick = action(showOlder);
byId("history-machine").onchange = ({ target }) => {
  chosenMachine.save(target.value);
  rows.clear();
  history.enter();
};

export const history = { enter: () => refresh().catch((error) => notify(error.message, "bad")) };
