// Set up: a checklist from a fresh config to the first solve. This fetches what the daemon knows, for the steps to show.

import { get, on, post } from "../api.js";
import { action, byId, counted, notify, say } from "../dom.js";
import { draft, isReady, postMotion, startJob, store, watch } from "../store.js";
import { showCalibration } from "./calibration.js";
import { showCameras } from "./cameras.js";
import { FIRST_SPEED, inTurn, showFindings, showVerdict } from "./checklist.js";
import { showFirstSolve } from "./first-solve.js";
import { showJoints } from "./joints.js";
import "./next-step.js";
import { showTimings } from "./timings.js";

const steps = [...byId("setup-steps").querySelectorAll("details")];
const slowJobs = byId("setup").querySelectorAll("[data-slow-job]");
const openStep = draft("setup-step");
const isShown = () => !byId("setup").hidden && store.link === "online";

let findings = null;

function showBoard(own) {
  const [problems, warnings] = ["problem", "warning"].map((status) => own.filter((each) => each.status === status).length);
  showFindings(byId("board-findings"), own);
  if (problems) showVerdict("board", `${problems} to mend`, "bad");
  else if (!own.some(({ check }) => check === "port")) showVerdict("board", "Getting ready", "active");
  else showVerdict("board", warnings ? `Ready, ${counted(warnings, "warning")}` : "Ready", "good");
}

const showSteps = inTurn(async () => {
  if (!isShown()) return;
  const checklistOrProblem = get("checklist").catch(({ message }) => ({ joints: {}, cameras: {}, good_solve: null, problem: message }));
  const [checklist, joints, cameras, calibration] = await Promise.all([checklistOrProblem, get("joints"), get("cameras"), get("calibration")]);
  const about = (pattern) => findings?.filter(({ check }) => pattern.test(check)) ?? [];
  say(byId("setup-problem"), checklist.problem);
  if (findings) showBoard(about(/^(?!camera|view|calibration)/));
  showJoints(joints, checklist.joints);
  showCameras(cameras, checklist.cameras, about(/^(camera|view)/));
  showCalibration(calibration, checklist.good_solve);
  showFirstSolve(checklist);
  for (const advice of byId("setup").querySelectorAll(".square-first")) advice.hidden = !joints.some(({ stepper }) => stepper && !stepper.switch);
  await showTimings(joints);
  if (openStep.load() === null && (findings || store.status === "busy")) {
    const due = steps.find((step) => step.offsetParent && !step.classList.contains("done"));
    if (due && !checklist.good_solve) due.open = true;
  }
});

// Slow, if a camera is silent, so the steps do not wait for it. The daemon refuses it while the robot moves.
const examine = inTurn(async () => {
  if (!isShown() || store.status === "busy") return;
  findings = await get("doctor").catch((error) => (store.status === "busy" ? findings : Promise.reject(error)));
  await showSteps();
});

const complain = (error) => isShown() && notify(error.message, "bad");
const refresh = () => [showSteps, examine].forEach((task) => task().catch(complain));

let isStale = true;

function refreshOnceFree() {
  if (isStale && isShown()) refresh();
  isStale &&= !isShown() || store.status === "busy";
}

function outdate() {
  isStale = true;
  refreshOnceFree();
}

function askToRelax(asking) {
  byId("setup-relax").hidden = asking;
  byId("setup-relax-guard").hidden = !asking;
}

function giveWord(word) {
  byId("setup-word").value = word;
  byId("setup-home").disabled = !word || !isReady();
}

watch(({ link, connected, detail, last_job: job }) => [link, connected || detail, job?.id], outdate);
watch(({ status }) => status === "busy", refreshOnceFree);
watch(isReady, (ready) => {
  for (const control of [...slowJobs, byId("setup-relax"), byId("setup-relax-confirm")]) control.disabled = !ready;
  giveWord(byId("setup-word").value);
});
watch(
  ({ machine }) => machine.config ?? "a config file, which robotd init makes",
  (path) => (byId("setup-path").textContent = path),
);
on("config", outdate);
on("checklist", () => showSteps().catch(complain));

for (const step of steps) {
  step.open = step.id === openStep.load();
  step.ontoggle = () => openStep.save(steps.find((each) => each.open)?.id ?? "");
  // The step above closes at the same time, which would leave this one's beginning out of sight.
  step.firstElementChild.onclick = () => requestAnimationFrame(() => step.open && step.scrollIntoView({ block: "nearest" }));
}
for (const control of slowJobs) control.onclick = action(() => startJob({ kind: control.dataset.slowJob, speed: FIRST_SPEED }));
byId("board-check").onclick = action(examine);
byId("board-reload").onclick = action(async () => {
  await post("config/reload");
  notify("The file is in use as it is now.");
});
byId("setup-word").onchange = ({ target }) => giveWord(target.value);
byId("setup-home").onclick = action(async () => {
  const word = byId("setup-word").value;
  giveWord("");
  await startJob({ kind: "home", [word]: true, speed: FIRST_SPEED });
});
byId("setup-relax").onclick = () => askToRelax(true);
byId("setup-relax-cancel").onclick = () => askToRelax(false);
byId("setup-relax-confirm").onclick = action(async () => {
  askToRelax(false);
  await postMotion("relax");
  notify("The motors are off. The next job homes the machine.");
});

export const setup = {
  enter: outdate,
  leave() {
    askToRelax(false);
    giveWord("");
  },
};
