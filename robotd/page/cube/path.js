// Following a list of moves by hand. A path has a `start`, its `moves`, the `position` reached along them,
// and a `detour`: the moves made since the cube was last on it.

import { applyMoves, includesTurns, inverseOf, isRotation, isSolved, sizeOf } from "./model.js";

export const pathFrom = (start, moves) => ({ start, moves, position: 0, detour: [] });

/** The path once `move` has brought the cube to `state`. Any way of reaching one of its cubes counts. Solved by another way, it needs none. */
export function followed(path, move, state) {
  const cubes = [path.start];
  for (const each of path.moves) cubes.push(applyMoves(cubes.at(-1), [each]));
  const distance = (index) => Math.abs(index - path.position - 0.5);
  const [position] = [...cubes.keys()].filter((index) => cubes[index] === state).sort((a, b) => distance(a) - distance(b));
  if (position !== undefined) return { ...path, position, detour: [] };
  if (isSolved(state)) return null;
  return { ...path, detour: path.detour.at(-1) === inverseOf(move) ? path.detour.slice(0, -1) : [...path.detour, move] };
}

/** A quarter of a half turn, or some layers of a wide one, is not astray. */
export function isAstray({ start, moves, position, detour }) {
  const next = moves[position];
  if (!detour.length) return false;
  return !next || detour.some((move) => isRotation(move) !== isRotation(next)) || !includesTurns(next, detour, sizeOf(start));
}

/** The next move, or the quarter that completes a half turn. After any other detour there is none. */
export function nextTurn({ moves, position, detour }) {
  const next = moves[position];
  if (!detour.length) return next;
  return detour.length === 1 && next === `${detour[0].replace("'", "")}2` ? detour[0] : undefined;
}
