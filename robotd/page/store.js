// The one copy of what the daemon has said, fed by its event stream, and the one way to set the robot moving.

import { on, post } from "./api.js";

const DEADLINE_SECONDS = 3;
const ANSWER_MILLISECONDS = 5000;
const DOUBLE_CLICK_MILLISECONDS = 500;

/**
 * The keys of GET /api/status, kept up to date at every step, and `link`: connecting, online or offline.
 * `linkProblem` is the daemon's reason for refusing the stream, and `step` the event that made the latest change, if one did.
 * Until the daemon has spoken there is only `link`. Views read it, and never write to it.
 */
export const store = { link: "connecting" };

const watchers = [];
let clockOffsetSeconds = 0;
let lastStart = null;
let stopsAhead = 0; // the count in the answer to a stop, until the stream has caught up with it

function update(changes) {
  Object.assign(store, changes);
  for (const watcher of watchers) {
    try {
      watcher();
    } catch (error) {
      reportError(error); // one view's fault must not leave the others showing the past
    }
  }
}

/** Calls `listener` with `select(store)` once the daemon has spoken (at once, if `early`), and whenever that value differs. */
export function watch(select, listener, { early = false } = {}) {
  let seen = null;
  const watcher = () => {
    if (!early && !store.machine) return;
    const value = select(store);
    const text = JSON.stringify([value]);
    if (text === seen) return;
    seen = text;
    listener(value);
  };
  watchers.push(watcher);
  watcher();
}

/** Whether the robot would begin a job now. */
export const isReady = ({ link, connected, status } = store) => link === "online" && connected && status !== "busy";

// News that was slow to come makes the daemon's clock seem behind, and so a deadline early, never late.
const setClock = (seconds) => (clockOffsetSeconds = seconds - performance.now() / 1000);

const stopsSoFar = () => Math.max(store.stops, stopsAhead);

/** Stops the robot, and gives its status. A motion that is asked for from then on counts as later than this stop. */
export async function postStop() {
  const status = await post("stop");
  if (status.stops > store.stops) stopsAhead = status.stops;
  return status;
}

/** Posts a request that moves a motor. The daemon refuses it if it arrives late, or after a stop from anywhere. */
export async function postMotion(path, body, { signal, query } = {}) {
  if (store.link !== "online") throw new Error("The page has no connection to the robot, so nothing was started.");
  const deadline = performance.now() / 1000 + clockOffsetSeconds + DEADLINE_SECONDS;
  return post(`${path}?${new URLSearchParams({ deadline: deadline.toFixed(3), stops: stopsSoFar(), ...query })}`, body, signal);
}

function postJob(request) {
  const patience = AbortSignal.timeout(ANSWER_MILLISECONDS);
  // Never queued: the job was chosen for the cube as it is now, not as another device's job will leave it.
  return postMotion("jobs", request, { signal: patience, query: { if_free: true } }).catch((error) => {
    throw patience.aborted ? new Error("The robot did not answer. If the job has not begun by now, it never will.") : error;
  });
}

/** Starts a job and gives its record. The second half of a double click gets the first one's job, unless a stop or a job came between. */
export async function startJob(request) {
  const text = JSON.stringify([request, stopsSoFar()]);
  const recent = lastStart && (lastStart.waiting || performance.now() - lastStart.at < DOUBLE_CLICK_MILLISECONDS);
  const overtaken = (store.job ?? store.last_job)?.id > lastStart?.id;
  if (recent && !overtaken && lastStart.text === text) return lastStart.job;
  if (lastStart?.waiting) throw new Error("Another job is just being started.");
  const start = (lastStart = { text, at: performance.now(), waiting: true, job: postJob(request) });
  start.job.then(({ id }) => (start.id = id), () => (lastStart = null));
  return start.job.finally(() => (start.waiting = false));
}

/** A user's unfinished work, as JSON. It outlives a reload, and belongs to this tab alone. */
export function draft(name) {
  const key = `robotd-draft-${name}`;
  return {
    load: () => JSON.parse(sessionStorage.getItem(key)),
    save: (value) => sessionStorage.setItem(key, JSON.stringify(value)),
    clear: () => sessionStorage.removeItem(key),
  };
}

on("clock", setClock);
on("status", ({ type, clock_seconds: seconds, ...status }) => {
  setClock(seconds);
  if (status.stops >= stopsAhead || store.link !== "online") stopsAhead = 0; // a restarted daemon counts afresh
  update({ ...status, link: "online", step: null });
});
on("step", (step) => {
  const { state, cube_changes, moves_made, share_done } = step;
  update({ step, state, cube_changes, job: store.job && { ...store.job, moves_made, share_done } });
});
on("offline", (linkProblem) => update({ link: document.hidden ? "connecting" : "offline", linkProblem }));
