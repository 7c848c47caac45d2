// Words and colours for jobs and their stages, shared by the views.

import { capitalised, durationText, element } from "../dom.js";

// The fills are from Okabe and Ito's palette, which colour-blind readers can tell apart.
export const STAGES = {
  connect: { doing: "Connecting", fill: "#d55e00" },
  home: { doing: "Homing", fill: "#8b95a5" },
  scan: { doing: "Scanning", fill: "#56b4e9" },
  solve: { doing: "Searching", fill: "#e69f00" },
  plan: { doing: "Planning", fill: "#f0e442" },
  motion: { doing: "Turning", fill: "#009e73" },
  verify: { doing: "Checking", fill: "#cc79a7" },
  calibrate: { doing: "Calibrating", fill: "#0072b2" },
  measure: { doing: "Measuring", fill: "#0072b2" },
};

const OUTCOMES = {
  queued: { word: "Queued", tone: "" },
  running: { word: "Running", tone: "active" },
  done: { word: "Done", tone: "" },
  failed: { word: "Failed", tone: "bad" },
  stopped: { word: "Stopped", tone: "warn" },
};

export function outcomeOf({ status, solved }) {
  if (status === "done" && solved === null) return { word: "Done, not checked", tone: "" };
  return status === "done" && solved ? { word: "Solved", tone: "good" } : OUTCOMES[status];
}

export const pillOf = (job) => element("span", { class: `pill ${outcomeOf(job).tone}` }, outcomeOf(job).word);
export const fillOf = (stage) => ({ "--fill": STAGES[stage]?.fill ?? "var(--muted)" });

export function showLegend(list, stageSeconds) {
  const total = Object.values(stageSeconds).reduce((sum, seconds) => sum + seconds, 0);
  const noticeable = Object.keys(STAGES).map((stage) => [stage, stageSeconds[stage]]).filter(([, seconds]) => seconds >= total / 200);
  list.replaceChildren(
    ...noticeable.map(([stage, seconds]) =>
      element("li", { style: fillOf(stage) }, capitalised(stage), element("b", {}, durationText(seconds)), ` ${Math.round((100 * seconds) / total)}%`),
    ),
  );
}

/** Lists what went wrong in a job, running or ended: its error, the faults that it got over, and its warnings. */
export function showNotes(list, { error, recoveries = [], warnings = [] }) {
  const note = (tone, label, text) => element("li", { class: tone }, element("b", {}, label), " ", text);
  list.replaceChildren(
    ...(error ? [note("bad", "Ended", error)] : []),
    ...recoveries.map((text) => note("warn", "Recovery", text)),
    ...warnings.map((text) => note("warn", "Warning", text)),
  );
}
