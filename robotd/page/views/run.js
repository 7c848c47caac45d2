// Run: start jobs, and watch the cube follow the robot.

import { get, on } from "../api.js";
import { LiveCamera } from "../camera.js";
import { USUAL_SCHEME } from "../cube/colours.js";
import { unknownState, words } from "../cube/model.js";
import { markProgress } from "../cube/player.js";
import { SolidCube } from "../cube/solid.js";
import { Stopwatch, action, byId, capitalised, counted, durationText, element } from "../dom.js";
import { startJob } from "../store.js";
import { enteredCube } from "./entry.js";
import { STAGES, outcomeOf } from "./jobs.js";

const MAIN_STAGES = ["scan", "solve", "motion", "verify"];
const MOVES_AT_ONCE = 120;
const SHORTEST_TURN_MILLISECONDS = 50;
const LONGEST_TURN_MILLISECONDS = 320;

const solid = new SolidCube(byId("run-cube"));
const stopwatch = new Stopwatch(byId("run-timer"));
const stageItems = Object.fromEntries(MAIN_STAGES.map((stage) => [stage, element("li", {}, capitalised(stage), element("b"))]));
byId("run-stages").append(...Object.values(stageItems));

let planned = [];

/** A long job is shown a stretch at a time: laying out thousands of moves would keep the page from hearing Stop. */
function showMoves(made) {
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

function showProgress({ moves_made: made, share_done: share }) {
  showMoves(made);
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
  planned = words(job.moves);
  showProgress(job);
}

function showFinished({ last_job: job, connected, machine, state }) {
  if (job) describe(outcomeOf(job).word, `Job ${job.id}`, job.kind, job.move_count && counted(job.move_count, "move"));
  else if (connected) describe("Ready", machine.cameras.length ? "Put a cube in the robot and press Solve." : state ? "Press Solve, or enter another cube." : "Put a cube in the robot, enter it, and press Solve.");
  else describe("Waiting for the robot");
  stopwatch.hold(job?.seconds ?? 0);
  showStages(job?.stage_seconds ?? {}, null);
  planned = words(job?.moves);
  showMoves(job?.status === "done" ? planned.length : -1);
}

async function showEquipment() {
  const [cameras, patterns] = await Promise.all([get("cameras"), get("patterns")]);
  byId("run-cameras").replaceChildren(...cameras.map((camera) => new LiveCamera(camera).node));
  byId("run-target").replaceChildren(...patterns.map((name) => element("option", { value: name }, capitalised(name))));
}

async function showTimes() {
  const times = await get("statistics");
  byId("run-best").textContent = durationText(times.best_seconds);
  byId("run-average").textContent = durationText(times.average_of_5_seconds);
  byId("run-solves").textContent = times.solves;
  byId("run-solves-name").textContent = times.solves && times.unchecked_solves === times.solves ? "Solves, not checked" : "Solves";
}

// The header already says when the daemon is gone.
const quietly = (refresh) => refresh().catch(() => {});

on("status", (status) => {
  solid.show(status.state ?? unknownState(status.machine.size), { ...USUAL_SCHEME, ...status.colors });
  if (status.job) showRunning(status.job, status.queue);
  else showFinished(status);
  for (const stage of ["scan", "verify"]) stageItems[stage].hidden = !status.machine.cameras.length;
  byId("run-controls").disabled = !status.connected || status.status === "busy";
  byId("run-doubt").hidden = !status.doubt;
  byId("run-warnings").replaceChildren(...status.warnings.map((warning) => element("li", {}, warning)));
});
on("step", (step) => {
  const moves = words(step.moves);
  solid.turn(moves, Math.max(SHORTEST_TURN_MILLISECONDS, Math.min(LONGEST_TURN_MILLISECONDS, step.seconds * 1000)));
  if (step.state) solid.show(step.state);
  showProgress(step);
});
on("offline", () => {
  byId("run-controls").disabled = true;
  if (stopwatch.running) stopwatch.hold(stopwatch.seconds);
});
on("online", () => [showEquipment, showTimes].forEach(quietly));
on("config", () => quietly(showEquipment));
on("job", ({ job }) => job.solved !== false && quietly(showTimes));

for (const button of document.querySelectorAll("[data-job]")) button.onclick = action(() => startJob({ kind: button.dataset.job }));
byId("run-solve").onclick = action(() => startJob({ kind: "solve", ...enteredCube() }));
byId("run-pattern").onsubmit = action(() => startJob({ kind: "pattern", target: byId("run-target").value, ...enteredCube() }));
byId("run-typed").onsubmit = action(() => startJob({ kind: "moves", moves: byId("run-text").value }));
byId("run-cycles").onsubmit = action(() => startJob({ kind: "cycles", count: byId("run-count").valueAsNumber }));

export const run = {};
