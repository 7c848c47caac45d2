// Play's searches: a scramble, and a short solution to step through.

import { post } from "../api.js";
import { USUAL_SCHEME, inColourLetters } from "../cube/colours.js";
import { applyMoves, solvedState, words } from "../cube/model.js";
import { pathFrom } from "../cube/path.js";
import { action, byId, notify, say } from "../dom.js";
import { begin, change, game, size } from "./play-game.js";
import { guide } from "./play-guide.js";

const PATIENCE_MILLISECONDS = 2000;

/** The daemon's answer about the cube in view. It is refused if that has changed meanwhile. */
export async function ask(route, body, waiting) {
  const [asked, name] = [game().state, `${size()}×${size()}`];
  const excuse = `Waiting for the solver. Its first ${name} needs tables, and building them takes a minute or more.`;
  const patience = setTimeout(() => {
    say(waiting, excuse);
    waiting.scrollIntoView({ block: "nearest" });
  }, PATIENCE_MILLISECONDS);
  const answer = await post(route, body).finally(() => {
    clearTimeout(patience);
    say(waiting, null);
  });
  if (game().state !== asked || game().painting) throw new Error("The cube changed before the answer came. Please ask again.");
  return answer;
}

export const inColours = (state) => inColourLetters(state, USUAL_SCHEME);

export async function scramble(waiting) {
  const moves = words((await ask("cube/scramble", { size: size() }, waiting)).moves);
  begin(applyMoves(solvedState(size()), moves), moves);
}

async function solve() {
  const { moves } = await ask("cube/solve", { state: inColours(game().state) }, byId("play-solving"));
  change({ path: moves ? { ...pathFrom(game().state, words(moves)), helper: "solver" } : null });
  if (!moves) notify("This cube is already solved.");
}

export const solutionPlayer = guide("solver", byId("play-player"), solve);

byId("play-solve").onclick = action(solve);
byId("play-scramble").onclick = action(() => scramble(byId("play-scrambling")));
