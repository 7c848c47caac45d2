// The cube as the daemon writes it: a string of facelets, faces U R F D L B, row by row.
// Turns are worked out here so that Play answers at once; anything typed is read by the daemon.

export const FACES = "URFDLB";
export const UNKNOWN = "?";

// x points right, y up, z at the viewer. `across` and `down` run along a face's rows and columns.
export const FRAMES = {
  U: { normal: [0, 1, 0], across: [1, 0, 0], down: [0, 0, 1] },
  R: { normal: [1, 0, 0], across: [0, 0, -1], down: [0, -1, 0] },
  F: { normal: [0, 0, 1], across: [1, 0, 0], down: [0, -1, 0] },
  D: { normal: [0, -1, 0], across: [1, 0, 0], down: [0, 0, -1] },
  L: { normal: [-1, 0, 0], across: [0, 0, 1], down: [0, -1, 0] },
  B: { normal: [0, 0, -1], across: [-1, 0, 0], down: [0, -1, 0] },
};
const ROTATION_FACES = { x: "R", y: "U", z: "F" };
const SLICE_FACES = { M: "L", E: "D", S: "F" };
const MOVE_PATTERN = /^(?:(\d)-)?(\d)?([URFDLBMESxyz])(w?)(2?)('?)$/;

export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
export const addScaled = (a, b, scale) => [a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale];

/** Turns a point clockwise, as seen from the tip of the unit vector `axis`. */
export function rotate(point, axis, radians) {
  const cos = Math.cos(radians);
  const turned = addScaled(point.map((value) => value * cos), cross(axis, point), -Math.sin(radians));
  return addScaled(turned, axis, dot(axis, point) * (1 - cos));
}

export const sizeOf = (state) => Math.round(Math.sqrt(state.length / 6));
export const solvedState = (size) => [...FACES].map((face) => face.repeat(size * size)).join("");
export const unknownState = (size) => UNKNOWN.repeat(6 * size * size);

export function isSolved(state) {
  const area = state.length / 6;
  return !state.includes(UNKNOWN) && [...state].every((letter, index) => letter === state[index - (index % area)]);
}

const stickersBySize = new Map();

/** Each facelet's face and centre, in units of half a sticker. */
export function stickers(size) {
  if (!stickersBySize.has(size)) {
    const all = [...FACES].flatMap((face) =>
      Array.from({ length: size * size }, (_, cell) => {
        const { normal, across, down } = FRAMES[face];
        const inRow = addScaled(normal.map((value) => value * size), across, 2 * (cell % size) - size + 1);
        return { face, centre: addScaled(inRow, down, 2 * Math.floor(cell / size) - size + 1) };
      }),
    );
    stickersBySize.set(size, all);
  }
  return stickersBySize.get(size);
}

/** The layer, counted from 1 at the face that `axis` points to, in which a sticker lies. */
export function layerOf(centre, axis, size) {
  const height = Math.max(1 - size, Math.min(size - 1, dot(centre, axis)));
  return (size + 1 - height) / 2;
}

/** Reads one move in the daemon's notation. `turns` is 1, 2 or -1. */
export function readMove(word, size) {
  const match = MOVE_PATTERN.exec(word);
  if (!match) throw new Error(`"${word}" is not a move.`);
  const [, from, depth, letter, wide, half, inverse] = match;
  const turns = half ? 2 : inverse ? -1 : 1;
  if (letter in ROTATION_FACES) return { face: ROTATION_FACES[letter], turns, first: 1, last: size };
  if (letter in SLICE_FACES) return { face: SLICE_FACES[letter], turns, first: 2, last: size - 1 };
  const last = Number(depth ?? (wide ? 2 : 1));
  return { face: letter, turns, first: Number(from ?? (wide ? 1 : last)), last };
}

/** The move that turns one layer a quarter, clockwise about `axis` or not. It is named from the nearer face. */
export function layerMove(axis, layer, clockwise, size) {
  const ways = Object.entries(FRAMES)
    .filter(([, { normal }]) => dot(normal, axis))
    .map(([face, { normal }]) => ({ face, depth: dot(normal, axis) > 0 ? layer : size + 1 - layer, same: dot(normal, axis) > 0 }));
  const sliceOf = (face) => Object.keys(SLICE_FACES).find((letter) => SLICE_FACES[letter] === face);
  const { face, depth, same } = ways.find((way) => 2 * way.depth <= size) ?? ways.find((way) => sliceOf(way.face));
  const name = depth === 1 ? face : size === 3 ? sliceOf(face) : depth + face;
  return same === clockwise ? name : `${name}'`;
}

/** Neighbouring moves about one axis, taken together: the quarters by which each layer turns about it. */
export function twistsOf(moves, size) {
  const twists = [];
  for (const word of moves) {
    const { face, turns, first, last } = readMove(word, size);
    const normal = FRAMES[face].normal;
    if (!twists.length || !dot(twists.at(-1).axis, normal)) twists.push({ axis: normal, quarters: Array(size).fill(0), moves: [] });
    const twist = twists.at(-1);
    const direction = dot(twist.axis, normal);
    for (let layer = first; layer <= last; layer++) twist.quarters[direction > 0 ? layer - 1 : size - layer] += direction * turns;
    twist.moves.push(word);
  }
  return twists;
}

/** Whether the moves in `part` do nothing that `move` does not: they turn some of its layers, or half as far. */
export function includesTurns(move, part, size) {
  const [[whole], [made, ...others]] = [[move], part].map((moves) => twistsOf(moves, size));
  const direction = dot(whole.axis, made.axis);
  if (others.length || !direction) return false;
  const quarters = direction > 0 ? made.quarters : made.quarters.map((count) => -count).reverse();
  return quarters.every((count, layer) => count % 4 === 0 || whole.quarters[layer] === 2 || (count - whole.quarters[layer]) % 4 === 0);
}

export const words = (text) => (text ?? "").split(/\s+/).filter(Boolean);
export const isRotation = (word) => word[0] in ROTATION_FACES;
export const inverseOf = (word) => (word.endsWith("2") ? word : word.endsWith("'") ? word.slice(0, -1) : `${word}'`);
export const undoing = (moves) => moves.map(inverseOf).reverse();

const sourcesByMove = new Map();

/** For each facelet, the one whose sticker a move brings there. */
function sourcesOf(word, size) {
  const { face, turns, first, last } = readMove(word, size);
  const axis = FRAMES[face].normal;
  const indexAt = new Map(stickers(size).map(({ centre }, index) => [centre.join(), index]));
  return stickers(size).map(({ centre }, index) => {
    const layer = layerOf(centre, axis, size);
    if (layer < first || layer > last) return index;
    return indexAt.get(rotate(centre, axis, (-turns * Math.PI) / 2).map(Math.round).join());
  });
}

function sources(word, size) {
  const key = `${size} ${word}`;
  if (!sourcesByMove.has(key)) sourcesByMove.set(key, sourcesOf(word, size));
  return sourcesByMove.get(key);
}

export const applyMoves = (start, moves) =>
  moves.reduce((state, word) => sources(word, sizeOf(state)).map((source) => state[source]).join(""), start);

/** Where the moves take the stickers that lie on these facelets. */
export const carried = (facelets, moves, size) =>
  facelets.map((start) => moves.reduce((facelet, word) => sources(word, size).indexOf(facelet), start));

/** Whether two cubes differ only in how they are held. */
export function areAlike(state, other) {
  const tops = ["", "x", "x2", "x'", "z", "z'"];
  return tops.some((top) => ["", "y", "y2", "y'"].some((spin) => applyMoves(state, words(`${top} ${spin}`)) === other));
}

/** A cube to paint: blank, but for the fixed centres of an odd one, which tell how to hold the real one. */
export const blankState = (size) =>
  [...FACES].map((face) => Array.from({ length: size * size }, (_, cell) => (2 * cell + 1 === size * size ? face : UNKNOWN)).join("")).join("");
