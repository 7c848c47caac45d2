// A doubtful scan: correct stickers on the net, or scan again.

import { get } from "../api.js";
import { showPictures } from "../camera.js";
import { inColourLetters } from "../cube/colours.js";
import { CubeEditor } from "../cube/editor.js";
import { isSolved } from "../cube/model.js";
import { action, byId, notify, say } from "../dom.js";
import { draft, isReady, startJob, store, watch } from "../store.js";

const BEFORE_TURNING = "The scan was doubtful, so nothing was turned.";
const AFTER_TURNING = "The robot turned the cube, but the camera could not confirm the result.";
const SCAN_LABELS = { solve: "Scan again and solve", pattern: "Scan again and make it" };
const A_GUESS = ["warn", "This net is a guess: the possible cube that comes nearest to what the cameras saw. Compare it with the real one."];
const CORRECTED = ["active", "With your corrections this cube can exist. Go on only if the real one looks the same."];

const corrections = draft("doubt");
const dismissed = draft("doubt-dismissed");
const editor = new CubeEditor(
  { net: byId("doubt-net"), palette: byId("doubt-palette"), verdict: byId("doubt-verdict") },
  { onPaint: correct, onVerdict: (possible) => (byId("doubt-solve").disabled = !possible) },
);
let wasConnected = false;

/** Corrections belong to a guess, not to a job: a scan that guesses the same again finds them still there. */
const guess = () => JSON.stringify([store.doubt.state, store.doubt.colors]);
const isOpen = () => Boolean(store.doubt) && dismissed.load() !== store.doubt.job;

/** The job that the scan held up, if it can go on from a given cube. */
const heldUp = () => (["solve", "pattern"].includes(store.doubt.request.kind) ? store.doubt.request : null);

/** After a scan that is sure, that job goes on. Once the cube has been turned, a look is all that is wanted. */
const toRepeat = () => (store.doubt.after_turning ? null : heldUp());

/** Whatever follows goes as slowly as the job that was in doubt. */
const goOn = (request) => startJob({ speed: store.doubt.request.speed, step: store.doubt.request.step, ...request });

function correct(state) {
  const { state: guessed, colors, doubtful_indexes: doubtful } = store.doubt;
  const wantsPattern = heldUp()?.kind === "pattern";
  corrections.save({ guess: guess(), state });
  editor.show(state, colors, { doubtful, ifPossible: state === guessed ? A_GUESS : CORRECTED });
  byId("doubt-undo").disabled = state === guessed;
  byId("doubt-solve").textContent = wantsPattern ? "Make the pattern" : "Solve this cube";
  // There is nothing to turn, and the same doubtful look would follow.
  byId("doubt-solve").hidden = isSolved(state) && !wantsPattern;
}

function leaveIfSettled() {
  byId("run-doubt").hidden = !isOpen();
  if (store.machine && !store.doubt && location.hash === "#doubt") location.replace("#run");
}

function showDoubt(doubt) {
  const kept = corrections.load();
  const happened = doubt.after_turning ? AFTER_TURNING : BEFORE_TURNING;
  byId("run-doubt-text").textContent = byId("doubt-happened").textContent = happened;
  byId("doubt-again").textContent = SCAN_LABELS[toRepeat()?.kind] ?? "Scan again";
  say(byId("doubt-problem"), doubt.problem);
  correct(kept?.guess === guess() ? kept.state : doubt.state);
  get(`jobs/${doubt.job}`)
    .then((job) => showPictures(byId("doubt-pictures"), job))
    .catch((error) => notify(error.message, "bad"));
  // Only a job that waits for the answer opens the view. After turning it would lead round and round.
  if (wasConnected && !byId("run").hidden && !doubt.after_turning) location.hash = "#doubt";
}

watch(
  ({ doubt }) => doubt,
  (doubt) => {
    leaveIfSettled();
    if (doubt) showDoubt(doubt);
    wasConnected = true;
  },
);
watch(isReady, (ready) => {
  byId("doubt-jobs").disabled = !ready;
  if (ready && store.doubt) correct(editor.state); // a correction made while offline has had no verdict
});

byId("doubt-undo").onclick = () => correct(store.doubt.state);
byId("doubt-solve").onclick = action(() => goOn({ kind: "solve", ...heldUp(), state: inColourLetters(editor.state, store.doubt.colors) }));
byId("doubt-again").onclick = action(() => goOn(toRepeat() ?? { kind: "scan" }));
byId("doubt-leave").onclick = () => {
  dismissed.save(store.doubt.job);
  leaveIfSettled();
  location.hash = "#run";
};

export const doubt = { enter: leaveIfSettled };
