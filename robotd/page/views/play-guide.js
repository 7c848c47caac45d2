// The moves of a solution or a lesson, to play or to make by hand, with a way back from a wrong one.

import { sizeOf, undoing } from "../cube/model.js";
import { isAstray, nextTurn } from "../cube/path.js";
import { Player } from "../cube/player.js";
import { moveInWords } from "../cube/wording.js";
import { action, element } from "../dom.js";
import { game, helper, onChange, onTurn, returnToPath, turnOnPath } from "./play-game.js";

const NO_MOVES = [];
const MOST_NAMED_MOVES = 6;

/** The path that this helper has in view, or null. */
export function pathOf(name) {
  const { path, painting } = game();
  return helper() === name && !painting && path?.helper === name ? path : null;
}

function hintFor(path) {
  const { start, moves, position, detour } = path;
  const next = moves[position];
  if (!next) return "";
  if (!detour.length) return `${next}: ${moveInWords(next, sizeOf(start))}.`;
  return nextTurn(path) ? `That is half of ${next}. Turn it once more.` : `That is part of ${next}. Now turn the rest.`;
}

function complaintAbout({ moves, position, detour }) {
  if (detour.length > MOST_NAMED_MOVES) return `The last ${detour.length} moves left the way.`;
  const wanted = moves[position] ? `, but the next move is ${moves[position]}` : ", after the end";
  return `You made ${detour.join(" ")}${wanted}. To go back, turn ${undoing(detour).join(" ")}.`;
}

/** Fills `root` for the helper of that name, and gives its player. `startAgain` finds a new path from the cube as it is. */
export function guide(name, root, startAgain, stretchAt) {
  const [moves, hint, complaint] = [element("div", { class: "stack" }), element("p", { class: "hint" }), element("span")];
  const button = (label, onclick) => element("button", { type: "button", class: "small", onclick }, label);
  const ways = element("span", { class: "even" }, button("Take it back", returnToPath), button("Go on from here", action(startAgain)));
  const astray = element("div", { class: "banner warn astray", role: "alert" }, complaint, ways);
  const player = new Player(moves, turnOnPath, stretchAt);
  root.append(astray, hint, moves);

  onTurn((move, milliseconds, byHand) => byHand && player.pause());
  onChange(() => {
    const path = pathOf(name);
    root.hidden = !path;
    player.follow(path?.moves ?? NO_MOVES, path?.position ?? 0);
    if (!path) return;
    astray.hidden = !isAstray(path);
    hint.hidden = !astray.hidden;
    hint.textContent = hintFor(path);
    complaint.textContent = complaintAbout(path);
  });
  return player;
}
