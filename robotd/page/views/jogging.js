// Set up: the controls that jog one motor. A number is sent as it was typed, or refused: it is never corrected.

import { element, say } from "../dom.js";
import { postMotion } from "../store.js";
import { button, nudgeButton } from "./checklist.js";

const NUDGE_US = 10;
const TURNING = { nudges: [-90, -10, -1, 1, 10, 90], unit: "°", hint: "Plus should turn clockwise, as you look at that face of the cube. If 90° is no quarter turn, correct steps_per_turn in the file. Leave the joint square." };
const SLIDING = { nudges: [-5, -1, 1, 5], unit: " mm", hint: "Plus should move the slide towards its positions with more millimetres. If the distance is wrong, correct steps_per_mm in the file." };

export const pathOf = (joint) => `joints/${encodeURIComponent(joint.name)}`;

function pulseIn(text, { name, servo }) {
  if (/^\d+$/.test(text.trim())) return Number(text);
  throw new Error(`Give ${name} a whole number of microseconds, from ${servo.min_pulse_us} to ${servo.max_pulse_us}.`);
}

function servoRow(joint, position, text, onEdit, reply) {
  const name = joint.turns ? `${position}°` : position;
  const field = element("input", { inputmode: "numeric", autocomplete: "off", value: text, "aria-label": `Pulse at ${position}` });
  const saved = element("small", {}, `unsaved, was ${joint.servo.pulse_us[position]}`);
  field.oninput = () => {
    reply.replaceChildren(); // a question was about another number
    onEdit(position, field.value);
  };

  async function jog(pulse, asking) {
    const typed = field.value;
    const { question } = await postMotion(`${pathOf(joint)}/jog`, { pulse_us: pulse, ...asking });
    if (question) return ask(question, () => jog(pulse, {}));
    if (field.value === typed) onEdit(position, (field.value = String(pulse)));
  }

  function show(...nodes) {
    reply.replaceChildren(...nodes);
    row.after(reply);
    reply.scrollIntoView({ block: "nearest" });
  }

  /** A refusal stands beside the number that caused it. */
  const attempt = (move) => async () => {
    reply.replaceChildren();
    await Promise.resolve().then(move).catch(({ message }) => show(element("p", { class: "banner bad", role: "alert" }, message)));
  };

  function ask(question, move) {
    const answers = [button("Do not move", () => reply.replaceChildren()), button("Move it", attempt(move))];
    show(element("p", { class: "banner warn", role: "alert" }, question), element("div", { class: "even" }, ...answers));
  }

  const nudge = (change) => attempt(() => jog(pulseIn(field.value, joint) + change, { ask: true }));
  const row = element(
    "div",
    { class: "jog" },
    element("span", {}, name, position === String(joint.home) && element("span", { class: "muted" }, " (home)")),
    nudgeButton("−", nudge(-NUDGE_US), { "aria-label": `Shorten the pulse at ${position}` }),
    field,
    nudgeButton("+", nudge(NUDGE_US), { "aria-label": `Lengthen the pulse at ${position}` }),
    button("Go", attempt(() => jog(pulseIn(field.value, joint), { ask: true, position })), { "aria-label": `Go to ${position}` }),
    saved,
  );
  return row;
}

function servoControls(joint, edits, onEdit) {
  const reply = element("div", { class: "stack reply" });
  const inOrder = Object.entries(joint.servo.pulse_us).sort(([one], [other]) => one - other); // words keep their order
  const rows = inOrder.map(([position, pulse]) => [position, servoRow(joint, position, edits[position] ?? pulse, onEdit, reply)]);
  const turning = joint.turns ? " A growing angle must be clockwise, as you look at the joint's face." : "";
  return {
    nodes: [element("p", { class: "muted" }, `Go to each position, and correct its pulse, in microseconds, until the joint stands just there.${turning}`), ...rows.map(([, row]) => row)],
    saveLabel: "Save positions",
    mark: (unsaved) => rows.forEach(([position, row]) => row.classList.toggle("unsaved", position in unsaved)),
    changes: (unsaved) => ({ pulse_us: Object.fromEntries(Object.entries(unsaved).map(([position, text]) => [position, pulseIn(text, joint)])) }),
  };
}

function stepperControls(joint, edits, onEdit) {
  const { steps_per_mm: perMm, steps_per_turn: perTurn } = joint.stepper;
  const kind = perMm ? SLIDING : TURNING;
  const reversed = element("input", { type: "checkbox", checked: edits.reversed ?? joint.stepper.reversed, onchange: () => onEdit("reversed", reversed.checked) });
  const note = element("p", { class: "warnings" });
  const nudges = kind.nudges.map((distance) => {
    const steps = Math.sign(distance) * Math.max(1, Math.round(Math.abs(distance) * (perMm ?? perTurn / 360)));
    return nudgeButton(`${distance > 0 ? "+" : "−"}${Math.abs(distance)}${kind.unit}`, () => postMotion(`${pathOf(joint)}/jog`, { steps }));
  });
  return {
    nodes: [element("p", { class: "muted" }, kind.hint), element("div", { class: "even" }, ...nudges), element("label", { class: "row" }, reversed, "Reverse this motor"), note],
    saveLabel: "Save direction",
    mark: (unsaved) => say(note, "reversed" in unsaved ? "Unsaved: until you save it, jogs go as before." : null),
    changes: (unsaved) => unsaved,
  };
}

/** `nodes` to show; `mark(edits)` shows which values are unsaved, and `changes(edits)` gives them as the daemon takes them. */
export const controlsFor = (joint, edits, onEdit) => (joint.servo ? servoControls : stepperControls)(joint, edits, onEdit);
