// Set up: the colour calibration that scans use, and learning a new one.

import { action, byId, element } from "../dom.js";
import { isReady, startJob, watch } from "../store.js";
import { FIRST_SPEED, followOutcome, showFindings, showVerdict } from "./checklist.js";

function swatch([name, [red, green, blue]]) {
  const style = { "--fill": `rgb(${red} ${green} ${blue})`, "--ink": 3 * red + 6 * green + blue > 1200 ? "#000000" : "#ffffff" };
  return element("div", {}, element("span", { class: "sticker", style }, name[0].toUpperCase()), name);
}

export function showCalibration({ calibration, learned_at: learnedAt, warnings }, goodSolve) {
  byId("setup-swatches").replaceChildren(...Object.entries(calibration?.swatches ?? {}).map(swatch));
  byId("setup-margin").textContent = calibration
    ? `In use since ${new Date(learnedAt).toLocaleDateString()}. The closest colours, ${calibration.closest.join(" and ")}, are ${calibration.margin.toFixed(1)} standard deviations apart.`
    : "No calibration is in use. Scanning works without one, and better with one.";
  showFindings(byId("colours-findings"), warnings.map((message) => ({ check: "calibration", status: "warning", message })));
  if (warnings.length) showVerdict("colours", calibration ? "Learned, with warnings" : "Not in use", "warn");
  else showVerdict("colours", calibration ? "Learned" : "Optional", calibration ? "good" : "");

  // No faster than the machine has been shown to work.
  const isProven = goodSolve && !goodSolve.joints_changed;
  const pace = isProven ? { speed: goodSolve.speed } : { speed: FIRST_SPEED, step: true };
  byId("colours-pace").textContent = isProven ? "It goes as fast as the last good solve." : "Until there has been a good solve with these joint settings, it goes slowly and asks before each step.";
  byId("setup-calibrate").onclick = action(() => startJob({ kind: "calibrate", ...pace }));
}

followOutcome(byId("colours-outcome"), ["calibrate"], { unlessDone: true });
watch(isReady, (ready) => (byId("setup-calibrate").disabled = !ready));
