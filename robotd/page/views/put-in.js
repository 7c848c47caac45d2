// How a cube that was read outside the robot must be put in. Nothing is solved until a person says that it lies so.

import { post } from "../api.js";
import { SolidCube } from "../cube/solid.js";
import { action, byId, element } from "../dom.js";
import { isReady, startJob, watch } from "../store.js";

const solid = new SolidCube(byId("show-cube"));
let asked = null;
let way = null;

function confirm(confirmed) {
  byId("show-confirmed").checked = confirmed;
  byId("show-solve").disabled = !confirmed;
}

/** For a sure cube's `state` and `colors`, or for null. Throws if the robot cannot take that cube. */
export async function showPutIn(cube) {
  const wanted = cube && JSON.stringify(cube);
  if (wanted === asked && way) return;
  [asked, way] = [wanted, null];
  byId("show-put-in").hidden = true;
  confirm(false);
  const answer = cube && (await post("by-hand/put-in", cube));
  if (!answer || wanted !== asked) return;
  way = answer;
  solid.show(way.state, way.colors);
  byId("show-instructions").replaceChildren(...way.instructions.map((text) => element("li", {}, text)));
  byId("show-put-in").hidden = false;
}

watch(isReady, (ready) => (byId("show-jobs").disabled = !ready));
watch(({ status }) => status === "busy", (busy) => busy && confirm(false)); // whatever moves may move the cube

byId("show-confirmed").onchange = ({ target }) => confirm(target.checked);
byId("show-load").onclick = action(() => startJob({ kind: "load" }));
byId("show-solve").onclick = action(async () => {
  await startJob({ kind: "solve", state: way.job_state });
  location.hash = "#run";
  await showPutIn(null);
  await post("by-hand/start");
});
