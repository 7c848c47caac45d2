// Run: a cube that is typed, pasted or painted, in place of a scan.

import { on, post } from "../api.js";
import { USUAL_SCHEME, fromColourLetters, inColourLetters } from "../cube/colours.js";
import { CubeEditor } from "../cube/editor.js";
import { FACES, UNKNOWN, applyMoves, blankState, solvedState, words } from "../cube/model.js";
import { readsPastedText } from "../cube/pasting.js";
import { byId, counted } from "../dom.js";
import { draft, store, watch } from "../store.js";

const kept = draft("entry");
const editor = new CubeEditor({ net: byId("entry-net"), palette: byId("entry-palette"), verdict: byId("entry-verdict") }, { onPaint: show });

const blank = () => blankState(store.machine.size);
const keep = () => kept.save({ state: editor.state, open: byId("entry").open, cubeChanges: store.cube_changes });

function show(state) {
  editor.show(state, USUAL_SCHEME);
  keep();
}

function clear() {
  for (const form of byId("entry").querySelectorAll("form")) form.reset();
  show(blank());
}

/** What a job gets of the cube: nothing, unless one has been entered. Text that is not on the net yet is refused. */
export function enteredCube() {
  if (!byId("entry").open) return {};
  if (byId("entry-stickers").value || byId("entry-scramble").value) throw new Error("Press Show first, and compare the net with your cube.");
  if (editor.state === blank()) return {};
  if (editor.state.includes(UNKNOWN)) throw new Error("Finish painting the cube, or clear it.");
  return { state: inColourLetters(editor.state, USUAL_SCHEME) };
}

/** What was entered is kept until the robot may have moved the cube, so that a job that could not start costs no painting. */
function restore([, cubeChanges]) {
  const entered = kept.load();
  const fits = entered?.state.length === blank().length;
  byId("entry").open = fits ? entered.open : !store.machine.cameras.length;
  if (fits && (entered.state === blank() || entered.cubeChanges === cubeChanges)) show(entered.state);
  else clear();
}

/** An impossible cube goes on the net too, if its letters tell its colours, so that its fault can be seen and mended. */
async function readStickers(text) {
  const { state, stickers, notes = [] } = await post("cube/check", { state: text }).catch((error) => {
    const inFaceLetters = error.stickers && [...error.stickers].every((letter) => FACES.includes(letter));
    if (inFaceLetters || fromColourLetters(error.stickers ?? "", USUAL_SCHEME)) return { state: error.stickers, stickers: error.stickers };
    throw error;
  });
  if (state.length !== blank().length) throw new Error(`That is ${counted(state.length, "sticker")}, and this robot's cube has ${blank().length}.`);
  return { state: fromColourLetters(stickers, USUAL_SCHEME) ?? state, notes };
}

async function readScramble(text) {
  const { size } = store.machine;
  const { moves, notes } = await post("cube/moves", { size, moves: text, scramble: true });
  return { state: applyMoves(solvedState(size), words(moves)), notes };
}

function showsWhatIsRead(form, otherForm, read) {
  readsPastedText(form, async (text) => {
    const { state, notes } = await read(text).catch((error) => {
      editor.refuse(`That text was refused, so the net does not show it. ${error.message}`);
      throw error;
    });
    otherForm.reset();
    show(state);
    return notes;
  });
}

watch(({ machine, cube_changes: cubeChanges }) => [machine.size, cubeChanges], restore);
on("online", () => show(editor.state)); // a cube that was painted meanwhile has had no verdict
byId("entry").ontoggle = () => editor.state && keep();
byId("entry-clear").onclick = clear;
showsWhatIsRead(byId("entry-typed"), byId("entry-scrambled"), readStickers);
showsWhatIsRead(byId("entry-scrambled"), byId("entry-typed"), readScramble);
