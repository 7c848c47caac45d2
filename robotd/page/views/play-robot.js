// Play's cube and the robot's. The robot is told what its cube should look like, never which moves to make,
// so it does not matter how either is held, or what was sent before.

import { USUAL_SCHEME } from "../cube/colours.js";
import { FACES, areAlike, solvedState } from "../cube/model.js";
import { action, byId, notify } from "../dom.js";
import { draft, isReady, startJob, store, watch } from "../store.js";
import { enteredCube } from "./entry.js";
import { showNotes } from "./jobs.js";
import { begin, choose, game, onChange, size } from "./play-game.js";
import { pathOf } from "./play-guide.js";
import { inColours } from "./play-solver.js";

const KEPT = "You changed this cube during the scan, so it was kept. To replace it, press Load the robot's cube.";

const sentJob = draft("play-job");
let scanToLoad = null;

/** In Play's letters, each of which has its usual colour. */
const robotCube = () =>
  store.state && [...store.state].map((letter) => [...FACES].find((face) => USUAL_SCHEME[face] === store.colors[letter])).join("");
const mustBeTold = () => !store.machine.cameras.length && !store.state;

async function send(request, told) {
  const cube = told ? { state: inColours(told) } : mustBeTold() ? enteredCube() : {};
  if (mustBeTold() && !cube.state) throw new Error("First tell the robot what its cube looks like.");
  sentJob.save((await startJob({ ...request, ...cube, size: size() })).id);
  show();
}

const copy = (told) => send({ kind: "pattern", target: inColours(game().state), exact_colors: true }, told);

function load() {
  choose({ size: store.machine.size });
  begin(robotCube());
}

const work = () => JSON.stringify([size(), game().state, game().log, game().painting]);

async function scanAndLoad() {
  const workBefore = work();
  scanToLoad = { job: (await startJob({ kind: "scan" })).id, workBefore };
  sentJob.save(scanToLoad.job);
  show();
}

function relation() {
  const taken = store.machine.size;
  if (store.link !== "online" || !store.connected) return "The robot is not connected.";
  if (store.status === "busy") return "The robot is at work…";
  if (taken !== size()) return `The robot takes a ${taken}×${taken}.`;
  if (!store.state) return mustBeTold() ? "The robot has no camera, and does not know its cube." : "The robot does not know its cube, and will scan it first.";
  return areAlike(robotCube(), game().state) ? "The robot's cube is like this one." : "The robot's cube differs from this one.";
}

function show() {
  if (!store.machine) return;
  const ended = store.last_job?.id === sentJob.load() ? store.last_job : null;
  if (ended && ended.id === scanToLoad?.job) {
    const isUntouched = scanToLoad.workBefore === work();
    scanToLoad = null;
    if (ended.status === "done" && store.state) isUntouched ? load() : notify(KEPT);
  }
  const canSend = isReady() && store.machine.size === size();
  byId("play-relation").textContent = relation();
  showNotes(byId("play-notes"), ended ?? {});
  byId("play-copy").disabled = byId("play-send-solution").disabled = !canSend;
  byId("play-send-solution").hidden = !pathOf("solver");
  byId("play-tell").hidden = !(canSend && mustBeTold());
  byId("play-load").disabled = !isReady() || mustBeTold();
  byId("play-load").textContent = store.state || mustBeTold() ? "Load the robot's cube" : "Scan and load the robot's cube";
}

watch(({ link, connected, status, machine, state, colors, last_job: last }) => [link, connected, status, machine, state, colors, last?.id], show);
onChange(show);

byId("play-copy").onclick = action(() => copy());
byId("play-tell-solved").onclick = action(() => copy(solvedState(size())));
byId("play-tell-same").onclick = action(() => copy(game().state));
byId("play-send-solution").onclick = action(() => send({ kind: "solve" }));
byId("play-load").onclick = action(() => (store.state ? load() : scanAndLoad()));
