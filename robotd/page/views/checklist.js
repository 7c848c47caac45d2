// Set up: what the steps of the checklist share. Each step fetches what it shows, and keeps only unsaved work.

import { post } from "../api.js";
import { action, byId, capitalised, element } from "../dom.js";
import { draft, store, watch } from "../store.js";
import { pillOf, showNotes } from "./jobs.js";

export const FIRST_SPEED = 0.25;
const TONES = { ok: "good", warning: "warn", problem: "bad" };

export const nudgeButton = (label, handler, attributes = {}) => element("button", { type: "button", onclick: action(handler), ...attributes }, label);

/** Deaf to the second half of a double click, which may land on a button that the first half has brought there. */
export const button = (label, handler, attributes) => nudgeButton(label, ({ detail: clicks }) => clicks < 2 && handler(), attributes);

/** Of this config file, so that another machine on the same address never inherits them. */
export const unsavedWork = (name) => draft(`${name}-${store.machine.config}`);

/** Tells the daemon that a person found a joint or a camera right. */
export const pass = (section, name) => post("checklist", { section, name });

export function showVerdict(step, words, tone = "") {
  const pill = byId(`step-${step}`).querySelector("summary .pill");
  pill.className = `pill ${tone}`;
  pill.textContent = words;
  byId(`step-${step}`).classList.toggle("done", tone === "good");
}

/** What needs mending comes first. Commands and keys, which the daemon puts in backquotes, are set as code. */
export function showFindings(list, findings) {
  const order = Object.keys(TONES).reverse();
  const rows = findings
    .toSorted((one, other) => order.indexOf(one.status) - order.indexOf(other.status))
    .map(({ check, status, message }) => {
      const parts = message.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
      return element("li", { class: TONES[status] }, element("b", {}, capitalised(check)), element("span", {}, ...parts));
    });
  list.replaceChildren(...rows);
}

/** Keeps a list showing how the latest job ended, while that is of one of these kinds. */
export function followOutcome(list, kinds, { unlessDone = false } = {}) {
  watch(
    ({ last_job: job }) => (kinds.includes(job?.kind) && !(unlessDone && job.status === "done") ? job : null),
    (job) => {
      showNotes(list, job ?? {});
      if (job) list.prepend(element("li", { class: "row" }, capitalised(job.kind), pillOf(job)));
    },
  );
}

/** Gives a function that runs `refresh`, one at a time: calls that come meanwhile make one more run. */
export function inTurn(refresh) {
  let latest = Promise.resolve();
  let waiting = false;
  const run = () => ((waiting = false), refresh());
  return () => {
    if (!waiting) [waiting, latest] = [true, latest.then(run, run)];
    return latest;
  };
}
