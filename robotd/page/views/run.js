// Run: start jobs, and watch the cube follow the robot.

import { get, on } from "../api.js";
import { LiveCamera } from "../camera.js";
import { USUAL_SCHEME } from "../cube/colours.js";
import { unknownState, words } from "../cube/model.js";
import { markProgress } from "../cube/player.js";
import { SolidCube } from "../cube/solid.js";
import { Stopwatch, action, byId, capitalised, counted, durationText, element } from "../dom.js";
import { draft, isReady, startJob, store, watch } from "../store.js";
import { enteredCube } from "./entry.js";
import { STAGES, outcomeOf, showNotes } from "./jobs.js";

const MAIN_STAGES = ["scan", "solve", "motion", "verify"];
const MOVES_AT_ONCE = 120;
const SHORTEST_TURN_MILLISECONDS = 50;
const LONGEST_TURN_MILLISECONDS = 320;

const solid = new SolidCube(byId("run-cube"));
const stopwatch = new Stopwatch(byId("run-timer"));
const stageItems = Object.fromEntries(MAIN_STAGES.map((stage) => [stage, element("li", {}, capitalised(stage), element("b"))]));
byId("run-stages").append(...Object.values(stageItems));

const chosenPattern = draft("pattern");

/** A long job is shown a stretch at a time: laying out thousands of moves would keep the page from hearing Stop. */
function showMoves(planned, made) {
  const list = byId("run-moves");
  const first = MOVES_AT_ONCE * Math.floor(Math.max(0, Math.min(made, planned.length - 1)) / MOVES_AT_ONCE);
  const shown = planned.slice(first, first + MOVES_AT_ONCE);
  if (list.dataset.moves !== shown.join()) list.replaceChildren(...shown.map((move) => element("span", {}, move)));
  list.dataset.moves = shown.join();
  markProgress(list, made - first);
}

function showStages(stageSeconds, current) {
  for (const [stage, item] of Object.entries(stageItems)) {
    const passed = stage in stageSeconds && stage !== current;
    item.className = stage === current ? "next" : "";
    item.style.setProperty("--share", passed ? "100%" : stage === current ? "4%" : "0%");
    item.lastChild.textContent = passed ? durationText(stageSeconds[stage]) : "";
  }
}

function showProgress({ moves, moves_made: made, share_done: share }) {
  showMoves(words(moves), made);
  if (stageItems.motion.className === "next") stageItems.motion.style.setProperty("--share", `${Math.max(4, 100 * share)}%`);
}

function describe(title, ...caption) {
  byId("run-title").textContent = title;
  byId("run-caption").textContent = caption.filter(Boolean).join(" · ");
}

function showRunning(job, queue) {
  const cycle = job.cycle && `cycle ${job.cycle} of ${job.cycles}`;
  describe(`${STAGES[job.stage]?.doing ?? "Working"}…`, `Job ${job.id}`, job.kind, cycle, queue.length && `${queue.length} waiting`);
  stopwatch.start(job.elapsed_seconds);
  showStages(job.stage_seconds, job.stage);
  showProgress(job);
}

function showFinished({ last_job: job, connected, machine, state }) {
  if (job) describe(outcomeOf(job).word, `Job ${job.id}`, job.kind, job.move_count && counted(job.move_count, "move"));
  else if (connected) describe("Ready", machine.cameras.length ? "Put a cube in the robot and press Solve." : state ? "Press Solve, or enter another cube." : "Put a cube in the robot, enter it, and press Solve.");
  else describe("Waiting for the robot");
  stopwatch.hold(job?.seconds ?? 0);
  showStages(job?.stage_seconds ?? {}, null);
  showMoves(words(job?.moves), Infinity);
}

function showJob() {
  if (!store.job) return showFinished(store);
  showRunning(store.job, store.queue);
  if (store.link !== "online") stopwatch.hold(stopwatch.seconds);
}

/** The banner above the views already gives the error of a job that left the robot at fault or stopped. */
function notesOf({ job, last_job: last, detail }) {
  if (job || !last) return { recoveries: job?.recoveries };
  const isTold = last.status === "stopped" || detail?.includes(last.error);
  return { error: isTold ? null : last.error, recoveries: last.recoveries, warnings: last.warnings };
}

function showCube({ state, step, colors, size }) {
  if (step) solid.turn(words(step.moves), Math.max(SHORTEST_TURN_MILLISECONDS, Math.min(LONGEST_TURN_MILLISECONDS, step.seconds * 1000)));
  solid.show(state ?? unknownState(size), { ...USUAL_SCHEME, ...colors });
}

function showMachine({ cameras }) {
  for (const stage of ["scan", "verify"]) stageItems[stage].hidden = !cameras.length;
}

async function showEquipment() {
  const [cameras, patterns] = await Promise.all([get("cameras"), get("patterns")]);
  const option = (name) => element("option", { value: name, selected: name === chosenPattern.load() }, capitalised(name));
  byId("run-cameras").replaceChildren(...cameras.map((camera) => new LiveCamera(camera).node));
  byId("run-target").replaceChildren(...patterns.map(option));
}

async function showTimes() {
  const times = await get("statistics");
  byId("run-best").textContent = durationText(times.best_seconds);
  byId("run-average").textContent = durationText(times.average_of_5_seconds);
  byId("run-solves").textContent = times.solves + times.untimed_solves;
  byId("run-solves-name").textContent = times.solves && times.unchecked_solves === times.solves ? "Solves, not checked" : "Solves";
}

// The header already says when the daemon is gone.
const quietly = (refresh) => refresh().catch(() => {});

watch(({ state, step, colors, machine }) => ({ state, step, colors, size: machine.size }), showCube);
// A step changes only the progress. Its `elapsed_seconds` are old, and would set the stopwatch back.
watch(({ link, job, queue, last_job, connected, state }) => [link, { ...job, moves_made: 0, share_done: 0 }, queue, last_job?.id, connected, !state], showJob);
watch(({ job }) => [job?.moves_made, job?.share_done], () => store.job && showProgress(store.job));
watch(notesOf, (job) => showNotes(byId("run-notes"), job));
watch(isReady, (ready) => (byId("run-controls").disabled = byId("run-more").disabled = !ready));
watch(({ machine }) => machine, showMachine);
watch(({ warnings }) => warnings, (warnings) => byId("run-warnings").replaceChildren(...warnings.map((text) => element("li", {}, text))));
on("online", () => [showEquipment, showTimes].forEach(quietly));
on("config", () => quietly(showEquipment));
on("job", ({ job }) => job.solved !== false && quietly(showTimes));

for (const button of document.querySelectorAll("[data-job]")) button.onclick = action(() => startJob({ kind: button.dataset.job }));
byId("run-solve").onclick = action(() => startJob({ kind: "solve", ...enteredCube() }));
byId("run-target").onchange = ({ target }) => chosenPattern.save(target.value);
byId("run-pattern").onsubmit = action(() => startJob({ kind: "pattern", target: byId("run-target").value, ...enteredCube() }));
byId("run-typed").onsubmit = action(() => startJob({ kind: "moves", moves: byId("run-text").value }));
byId("run-cycles").onsubmit = action(() => startJob({ kind: "cycles", count: byId("run-count").valueAsNumber }));

export const run = {};
