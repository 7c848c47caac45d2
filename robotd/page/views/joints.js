// Set up: choose a joint, save what was changed, and pass it. jogging.js has each kind of motor's controls.

import { patch } from "../api.js";
import { byId, choices, element, notify } from "../dom.js";
import { draft } from "../store.js";
import { button, pass, showVerdict, unsavedWork } from "./checklist.js";
import { controlsFor, pathOf } from "./jogging.js";

const chosen = draft("setup-joint");

let drawn = null;
let redraw = () => {};
const markJoint = choices(byId("setup-joint"), (name) => {
  chosen.save(name);
  redraw();
});

/** The values that differ from the saved ones: pulses as typed, by position, or `reversed`. Any other is forgotten. */
function editsOf(joint) {
  const saved = joint.servo?.pulse_us ?? { reversed: joint.stepper.reversed };
  const work = unsavedWork(`joint-${joint.name}`);
  work.save(Object.fromEntries(Object.entries(work.load() ?? {}).filter(([key, value]) => key in saved && Number(value) !== Number(saved[key]))));
  return work.load();
}

const hasEdits = (joint) => Object.keys(editsOf(joint)).length > 0;

function showMarks(joints, passed) {
  for (const [index, joint] of joints.entries()) {
    const mark = hasEdits(joint) ? "unsaved" : passed[joint.name] ? "passed" : "";
    Object.assign(byId("setup-joint").children[index], { className: mark, title: mark });
  }
  const count = joints.filter(({ name }) => passed[name]).length;
  if (joints.some(hasEdits)) showVerdict("joints", "Unsaved", "warn");
  else showVerdict("joints", `${count} of ${joints.length} checked`, count === joints.length ? "good" : "");
}

function drawJoint(joint, joints, passed) {
  const work = unsavedWork(`joint-${joint.name}`);
  const controls = controlsFor(joint, editsOf(joint), (key, value) => {
    work.save({ ...editsOf(joint), [key]: value });
    showState();
  });
  const save = async () => {
    await patch(pathOf(joint), controls.changes(editsOf(joint)));
    notify(`Saved joint ${joint.name}.`);
  };
  const revert = () => {
    work.clear();
    drawJoint(joint, joints, passed);
  };
  const passAndGoOn = async () => {
    await pass("joints", joint.name);
    chosen.save((joints.find(({ name }) => name !== joint.name && !passed[name]) ?? joint).name);
    redraw();
  };
  const ofEdits = [button(controls.saveLabel, save, { class: "primary" }), button("Revert", revert)];
  const passing = button(passed[joint.name] ? "Checked" : "It moves right", passAndGoOn);

  function showState() {
    for (const each of ofEdits) each.disabled = !hasEdits(joint);
    passing.disabled = hasEdits(joint) || Boolean(passed[joint.name]);
    controls.mark(editsOf(joint));
    showMarks(joints, passed);
  }

  markJoint(joint.name);
  byId("setup-jog").replaceChildren(...controls.nodes, element("div", { class: "even" }, ...ofEdits, passing));
  showState();
}

export function showJoints(joints, passed) {
  const news = JSON.stringify([joints, passed]);
  if (news === drawn) return; // or a field would lose the focus in the middle of a number
  drawn = news;
  byId("setup-joint").replaceChildren(...joints.map(({ name }) => element("button", { type: "button", value: name }, name)));
  redraw = () => drawJoint(joints.find(({ name }) => name === chosen.load()) ?? joints.find((joint) => !joint.turns) ?? joints[0], joints, passed);
  redraw();
}
