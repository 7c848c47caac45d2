// Play's cube and all that goes with it. Each size has a game of its own, and all of them outlive a reload.

import { applyMoves, inverseOf, isRotation, isSolved, solvedState, undoing } from "../cube/model.js";
import { followed } from "../cube/path.js";
import { draft, watch } from "../store.js";

const TURN_MILLISECONDS = 170;
const USUAL_SIZE = 3;

const saved = draft("play");
const session = saved.load() ?? { size: null, helper: "solver", games: {} };
const listeners = { change: [], turn: [] };
let robotSize = USUAL_SIZE;
let isChangeDue = false;

const newGame = (state, scramble = []) => ({
  state,
  scramble,
  log: [],
  // The seconds on the clock when it last started or stopped, the date at which it started, and the turns before that.
  clock: { seconds: 0, since: null, turnsBefore: 0 },
  finished: false,
  painting: null,
  path: null, // a solution or a lesson that is being followed, and the `helper` that it belongs to
});

/** The robot's, until another is chosen or the cube is touched. */
export const size = () => session.size ?? robotSize;
export const helper = () => session.helper;
/** To read. It is changed only through this module. */
export const game = () => (session.games[size()] ??= newGame(solvedState(size())));
export const turnsMade = () => game().log.filter((move) => !isRotation(move)).length;
export const secondsOn = ({ seconds, since }) => seconds + (since === null ? 0 : (Date.now() - since) / 1000);

export const onChange = (listener) => listeners.change.push(listener);
/** `listener(move, milliseconds, byHand)` hears of each move before the change that it makes. */
export const onTurn = (listener) => listeners.turn.push(listener);

/** Many moves at once are saved and shown once. */
function changed() {
  if (isChangeDue) return;
  isChangeDue = true;
  queueMicrotask(() => {
    isChangeDue = false;
    listeners.change.forEach((listener) => listener());
    saved.save(session);
  });
}

export function change(fields) {
  session.size = size();
  Object.assign(game(), fields);
  changed();
}

export function choose(choice) {
  Object.assign(session, choice);
  changed();
}

export const begin = (state, scramble) => change(newGame(state, scramble));

/** A move that goes `back` never starts the clock, so that a solve keeps its time. */
function turn(move, { milliseconds = TURN_MILLISECONDS, back = false, byHand = false }) {
  const before = game();
  const state = applyMoves(before.state, [move]);
  const log = back && before.log.at(-1) === inverseOf(move) ? before.log.slice(0, -1) : [...before.log, move];
  const finished = isSolved(state) && (before.finished || !isSolved(before.state));
  let { clock } = before;
  if (clock.since === null && !back && !isRotation(move)) {
    clock = { ...(isSolved(before.state) ? { seconds: 0, turnsBefore: turnsMade() } : clock), since: Date.now() };
  }
  if (finished) clock = { ...clock, seconds: secondsOn(clock), since: null };
  listeners.turn.forEach((listener) => listener(move, milliseconds, byHand));
  change({ state, log, clock, finished, path: before.path && followed(before.path, move, state) });
}

export function turnByHand(moves) {
  if (game().painting) return;
  for (const move of moves) turn(move, { milliseconds: TURN_MILLISECONDS * Math.max(1, moves.length / 3), byHand: true });
}

export function undo() {
  const { painting, log } = game();
  if (!painting && log.length) turn(inverseOf(log.at(-1)), { back: true, byHand: true });
}

export function returnToPath() {
  for (const move of undoing(game().path.detour)) if (game().path?.detour.length) turn(move, { back: true });
}

/** One step along the path, or back along it. */
export function turnOnPath(move, milliseconds, forwards) {
  const position = game().path.position + (forwards ? 1 : -1);
  returnToPath();
  turn(move, { milliseconds, back: !forwards });
  change({ path: { ...game().path, position } });
}

watch(({ machine }) => machine.size, (taken) => {
  robotSize = taken;
  changed();
});
changed();
