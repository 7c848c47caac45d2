// Set up: measure the servos' times, and accept what is proposed.

import { get, post } from "../api.js";
import { action, byId, element, notify } from "../dom.js";
import { isReady, startJob, watch } from "../store.js";
import { followOutcome, showVerdict } from "./checklist.js";

const seconds = (value) => element("td", {}, value?.toFixed(3) ?? "–");

export async function showTimings(joints) {
  byId("step-timings").hidden = !joints.some((joint) => joint.servo);
  const timings = await get("timings").catch(() => null); // none are proposed
  const { times = [], left_alone: leftAlone = [] } = timings ?? {};
  byId("timings-rows").replaceChildren(
    ...times.map(({ owner, setting, configured, measured, proposed }) =>
      element("tr", {}, element("th", { scope: "row" }, owner, " ", element("span", { class: "muted" }, setting.replace("_seconds", "").replace(/[_.]/g, " "))), ...[configured, measured, proposed].map(seconds)),
    ),
  );
  byId("timings-table").hidden = byId("timings-accept").hidden = !timings;
  byId("timings-notes").replaceChildren(...leftAlone.map(({ what, why }) => element("li", {}, `Left alone: ${what}, since ${why}.`)));
  showVerdict("timings", timings ? "Unsaved" : "Optional", timings ? "warn" : "");
  byId("timings-accept").onclick = action(async () => {
    await post("timings/accept", { job: timings.job });
    notify("Saved the times.");
  });
}

followOutcome(byId("timings-outcome"), ["measure"]);
watch(isReady, (ready) => ["timings-measure", "timings-accept"].forEach((id) => (byId(id).disabled = !ready)));
watch(
  ({ job }) => (job?.kind === "measure" ? job.share_done : null),
  (share) => Object.assign(byId("timings-progress"), { hidden: share === null, value: share ?? 0 }),
);
byId("timings-measure").onclick = action(() => startJob({ kind: "measure" }));
