// A doubtful scan: correct stickers on the net, or scan again.

import { get, on, post } from "../api.js";
import { showPictures } from "../camera.js";
import { inColourLetters } from "../cube/colours.js";
import { Net, Palette } from "../cube/net.js";
import { action, byId, notify, say } from "../dom.js";

const palette = new Palette(byId("doubt-palette"));
const net = new Net(byId("doubt-net"), (index) => correct(palette.paint(draft, index)));

let scan; // undefined until the daemon has spoken, null when nothing is in doubt
let draft = null;

async function correct(state) {
  draft = state;
  net.show(state, scan.colors, { editable: true, marked: scan.doubtful_indexes });
  palette.show(state, scan.colors);
  byId("doubt-solve").disabled = true;
  const problem = await post("cube/check", { state: inColourLetters(state, scan.colors) }).then(() => null, (error) => error.message);
  if (state !== draft) return;
  byId("doubt-solve").disabled = Boolean(problem);
  byId("doubt-verdict").className = `banner ${problem ? "bad" : "good"}`;
  say(byId("doubt-verdict"), problem ?? "This is a possible cube.");
}

function leaveIfSettled() {
  if (scan === null && location.hash === "#doubt") location.replace("#run");
}

on("status", ({ doubt: latest }) => {
  const fresh = latest && latest.job !== scan?.job;
  const watched = scan !== undefined && !byId("run").hidden;
  scan = latest;
  leaveIfSettled();
  if (!fresh) return;
  say(byId("doubt-problem"), scan.problem);
  byId("doubt-solve").textContent = scan.request.kind === "pattern" ? "Make the pattern" : "Solve this cube";
  correct(scan.state);
  get(`jobs/${scan.job}`)
    .then((job) => showPictures(byId("doubt-pictures"), job))
    .catch((error) => notify(error.message, "bad"));
  if (watched) location.hash = "#doubt";
});

/** The job that the scan held up, if it can go on from a given cube. */
const heldUp = () => (["solve", "pattern"].includes(scan.request.kind) ? scan.request : null);

byId("doubt-solve").onclick = action(() => post("jobs", { kind: "solve", ...heldUp(), state: draft }));
byId("doubt-again").onclick = action(() => post("jobs", heldUp() ?? { kind: "scan" }));

export const doubt = { enter: leaveIfSettled };
