// A move in words, for someone who does not read the notation yet.

import { isRotation, readMove } from "./model.js";

// How a clockwise quarter turn looks from the front, and then an anticlockwise one.
const FACE_WORDS = {
  U: ["top", "to the left", "to the right"],
  D: ["bottom", "to the right", "to the left"],
  R: ["right", "up", "down"],
  L: ["left", "down", "up"],
  F: ["front", "clockwise", "anticlockwise"],
  B: ["back", "so that its top goes left", "so that its top goes right"],
};

function layersInWords(word, side, first, last) {
  if (isRotation(word)) return "the whole cube";
  if (last === 1) return `the ${side} layer`;
  return first === last ? `layer ${first} from the ${side}` : `layers ${first} to ${last} from the ${side}`;
}

export function moveInWords(word, size) {
  const { face, turns, first, last } = readMove(word, size);
  const [side, clockwise, anticlockwise] = FACE_WORDS[face];
  const way = { 1: clockwise, [-1]: anticlockwise, 2: "half way round" }[turns];
  return `turn ${layersInWords(word, side, first, last)} ${way}`;
}
