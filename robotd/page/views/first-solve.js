// Set up: a slow solve, step by step, and what has changed since the last good one.

import { action, byId, say } from "../dom.js";
import { isReady, startJob, store, watch } from "../store.js";
import { followOutcome, showVerdict } from "./checklist.js";
import { enteredCube } from "./entry.js";

function describe({ speed, checked, changes }) {
  const pace = speed < 1 ? `at ${Math.round(100 * speed)}% of the speed. Now try it faster.` : "at full speed.";
  const changed = changes.length ? ` Changed since: ${changes.join("; ")}.` : "";
  return `The last ${checked ? "good solve" : "solve, which no camera checked,"} ran ${pace}${changed}`;
}

export function showFirstSolve({ joints, cameras, good_solve: solve }) {
  const unchecked = Object.entries({ ...joints, ...cameras }).filter(([, passed]) => !passed);
  say(byId("first-early"), unchecked.length ? `Not checked yet: ${unchecked.map(([name]) => name).join(", ")}. A wrong setting can break the machine.` : null);
  say(byId("first-record"), solve && describe(solve));
  byId("first-enter").hidden = store.machine.cameras.length > 0;
  if (!solve) showVerdict("solve", "To do");
  else if (solve.changes.length) showVerdict("solve", "Settings changed", "warn");
  else showVerdict("solve", solve.checked ? "Solved" : "Done, not checked", "good");
}

followOutcome(byId("first-outcome"), ["home", "load", "solve"]);
watch(isReady, (ready) => (byId("first-solve").disabled = !ready));
byId("first-solve").onclick = action(() => {
  const cube = store.machine.cameras.length ? {} : enteredCube(); // a scan is part of what is being tried
  return startJob({ kind: "solve", speed: Number(byId("first-speed").value), step: byId("first-step").checked, ...cube });
});
