// Play: a cube to turn, paint and solve, with no robot needed. This is the cube itself and its controls.

import { get, on, post } from "../api.js";
import { USUAL_SCHEME } from "../cube/colours.js";
import { checkCube } from "../cube/editor.js";
import { FACES, blankState, solvedState, words } from "../cube/model.js";
import { Net, Palette } from "../cube/net.js";
import { nextTurn } from "../cube/path.js";
import { readsPastedText } from "../cube/pasting.js";
import { SolidCube } from "../cube/solid.js";
import { FROM_ABOVE, FROM_BELOW } from "../cube/viewpoint.js";
import { Stopwatch, action, byId, choices, counted, durationText, element, keepInView, say } from "../dom.js";
import { begin, change, choose, game, helper, onChange, onTurn, secondsOn, size, turnByHand, turnsMade, undo } from "./play-game.js";
import { pathOf } from "./play-guide.js";
import "./play-robot.js";
import { solutionPlayer } from "./play-solver.js";
import { lessonPlayer, lessonView } from "./tutor.js";

const ROTATIONS = ["x", "y", "z"];
const SMALLEST_WITH_WIDE_TURNS = 4;

const solid = new SolidCube(byId("play-cube"));
const palette = new Palette(byId("play-palette"));
const net = new Net(byId("play-net"), (index) => paint(palette.paint(game().painting, index)));
const stopwatch = new Stopwatch(byId("play-timer"));
const markSize = choices(byId("play-size"), (chosen) => choose({ size: Number(chosen) }));
const markHelper = choices(byId("play-helper"), (chosen) => choose({ helper: chosen }));

let heldDepth = 1; // the digit that is held down: so many layers turn together

function showCube() {
  const { state, painting } = game();
  const path = pathOf(helper());
  const { fromBelow, ...marks } = lessonView();
  solid.show(painting ?? state);
  solid.mark({ ...marks, arrow: path && nextTurn(path) });
  solid.look(fromBelow ? FROM_BELOW : FROM_ABOVE);
  solid.onDrag = painting ? null : (move) => turnByHand([move]);
  net.show(painting ?? state, USUAL_SCHEME, { editable: Boolean(painting) });
  byId("play-net").querySelectorAll(".sticker").forEach((sticker, index) => {
    for (const kind of ["lit", "target", "dim"]) sticker.classList.toggle(kind, Boolean(marks[kind]?.includes(index)));
  });
  palette.show(painting ?? state, USUAL_SCHEME);
}

function showRecord() {
  const { clock, finished, painting, scramble, log } = game();
  const turns = turnsMade() - clock.turnsBefore;
  stopwatch.hold(secondsOn(clock));
  if (clock.since !== null) stopwatch.start(secondsOn(clock));
  byId("play-count").textContent = turnsMade();
  byId("play-solved").hidden = !finished || Boolean(painting);
  byId("play-result").textContent = turns > 0 ? `: ${counted(turns, "move")} in ${durationText(clock.seconds)}` : "";
  say(byId("play-scrambled"), scramble.length ? `Scramble: ${scramble.join(" ")}` : null);
  byId("play-log").replaceChildren(...log.map((move) => element("span", {}, move)));
  keepInView(byId("play-log"), byId("play-log").lastChild);
}

function showControls() {
  markSize(size());
  markHelper(helper());
  byId("play").classList.toggle("painting", Boolean(game().painting));
  byId("play-undo").disabled = !game().log.length;
  byId("play-wide").hidden = byId("play-wide-keys").hidden = size() < SMALLEST_WITH_WIDE_TURNS;
  byId("play-solver").hidden = helper() !== "solver";
  byId("play-tutor").hidden = helper() !== "tutor";
  byId("play-paint-problem").hidden = true;
  if (!game().log.length) byId("play-typed-notes").replaceChildren();
}

async function offerSizes() {
  const sizes = await get("cube/sizes").catch(() => null); // it is asked again when the link is back
  if (!sizes) return;
  byId("play-size").replaceChildren(...sizes.map((value) => element("button", { type: "button", value }, `${value}×${value}`)));
  markSize(size());
}

const paint = (painting) => change({ painting });

async function usePainted() {
  const { painting } = game();
  const { problem, marked } = await checkCube(painting, USUAL_SCHEME);
  if (painting !== game().painting) return;
  if (!problem) return begin(painting);
  say(byId("play-paint-problem"), problem);
  net.show(painting, USUAL_SCHEME, { editable: true, marked });
}

function turnButtons(root, letters) {
  for (const suffix of ["", "'"]) {
    for (const move of letters.map((letter) => letter + suffix)) {
      root.append(element("button", { type: "button", onclick: () => turnByHand([move]) }, move));
    }
  }
}

function moveFor(key, reversed) {
  const isWide = FACES.includes(key) && size() >= SMALLEST_WITH_WIDE_TURNS && heldDepth > 1 && heldDepth < size();
  return `${isWide && heldDepth > 2 ? heldDepth : ""}${key}${isWide ? "w" : ""}${reversed ? "'" : ""}`;
}

const digitOf = ({ code }) => Number(/^Digit(\d)$/.exec(code)?.[1]);

turnButtons(byId("play-faces"), [...FACES]);
turnButtons(byId("play-rotations"), ROTATIONS);
turnButtons(byId("play-wide"), [...FACES].map((face) => `${face}w`));
onTurn((move, milliseconds) => solid.turn([move], milliseconds));
[showControls, showCube, showRecord].forEach(onChange);
on("online", offerSizes);
addEventListener("keyup", (event) => digitOf(event) && (heldDepth = 1));
addEventListener("blur", () => (heldDepth = 1));

byId("play-undo").onclick = undo;
byId("play-reset").onclick = () => begin(solvedState(size()));
byId("play-paint").onclick = () => {
  paint(game().state);
  queueMicrotask(() => byId("play-net").scrollIntoView({ block: "nearest" }));
};
byId("play-paint-clear").onclick = () => paint(blankState(size()));
byId("play-paint-cancel").onclick = () => paint(null);
byId("play-paint-use").onclick = action(usePainted);
readsPastedText(byId("play-typed"), async (text) => {
  const typedFor = size();
  const { moves, notes } = await post("cube/moves", { size: typedFor, moves: text });
  if (size() === typedFor) turnByHand(words(moves));
  return notes;
});

export const play = {
  leave() {
    solutionPlayer.pause();
    lessonPlayer.pause();
  },
  press(event) {
    const key = [...FACES, ...ROTATIONS].find((letter) => letter.toLowerCase() === event.key.toLowerCase());
    const commanding = event.ctrlKey || event.metaKey;
    heldDepth = digitOf(event) || heldDepth;
    if (event.key === "Backspace" || (commanding && key === "z")) undo();
    else if (key && !commanding && !event.altKey) turnByHand([moveFor(key, event.shiftKey)]);
    else return;
    event.preventDefault();
  },
};
