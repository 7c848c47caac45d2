// Set up: a checklist from a fresh config to the first solve. This fetches what the daemon knows, for the steps to show.

import { get, on, post } from "../api.js";
import { action, byId, counted, notify, say } from "../dom.js";
import { draft, isReady, postMotion, startJob, store, watch } from "../store.js";
import { showCalibration } from "./calibration.js";
import { showCameras } from "./cameras.js";
import { FIRST_SPEED, inTurn, showFindings, showVerdict } from "./checklist.js";
import { showFirstSolve } from "./first-solve.js";
import { showJoints } from "./joints.js";
import { showTimings } from "./timings.js";

const steps = [...byId("setup-steps").querySelectorAll("details")];
const slowJobs = byId("setup").querySelectorAll("[data-slow-job]");
const openStep = draft("setup-step");
const isShown = () => !byId("setup").hidden && store.link === "online";

let findings = null;
let findingsAreOld = true;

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
  if (!findingsAreOld || !isShown() || store.status === "busy") return;
  findingsAreOld = false;
  try {
    findings = await get("doctor");
  } catch (error) {
    findingsAreOld = true;
    if (error.status !== 409) throw error; // the end of the job asks again
  }
  await showSteps();
});

const complain = (error) => isShown() && notify(error.message, "bad");

function refresh({ examining }) {
  findingsAreOld ||= examining;
  return Promise.all([showSteps(), examine()]).catch(complain);
}

const refreshAll = () => refresh({ examining: true });
/** A job may move the cube or the switches, but looking for the cube is too slow to do unasked after each. */
const showsFindings = () => byId("step-board").open || byId("step-cameras").open;

function askToRelax(asking) {
  byId("setup-relax").hidden = asking;
  byId("setup-relax-guard").hidden = !asking;
}

function giveWord(word) {
  byId("setup-word").value = word;
  byId("setup-home").disabled = !word || !isReady();
}

watch(({ link, connected, detail }) => [link, connected || detail], refreshAll);
watch(
  ({ last_job: job }) => job?.id,
  () => refresh({ examining: showsFindings() }),
);
watch(
  ({ status }) => status === "busy",
  () => examine().catch(complain),
);
watch(isReady, (ready) => {
  for (const control of [...slowJobs, byId("setup-relax"), byId("setup-relax-confirm")]) control.disabled = !ready;
  giveWord(byId("setup-word").value);
});
watch(
  ({ machine }) => machine.config ?? "a config file, which robotd init makes",
  (path) => (byId("setup-path").textContent = path),
);
on("config", refreshAll);
on("checklist", () => refresh({ examining: false }));

for (const step of steps) {
  step.open = step.id === openStep.load();
  step.ontoggle = () => openStep.save(steps.find((each) => each.open)?.id ?? "");
  step.firstElementChild.onclick = () =>
    requestAnimationFrame(() => {
      if (step.open) step.scrollIntoView({ block: "nearest" }); // the step above has just closed
      if (showsFindings()) refreshAll();
    });
}
for (const control of slowJobs) control.onclick = action(() => startJob({ kind: control.dataset.slowJob, speed: FIRST_SPEED }));
byId("board-check").onclick = action(refreshAll);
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
  enter: refreshAll,
  leave() {
    askToRelax(false);
    giveWord("");
  },
};
