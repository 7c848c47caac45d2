// What a lesson draws on the cube: rings round a piece and its place, and an arrow for the next move.

import { FRAMES, addScaled, cross, dot, readMove } from "./model.js";

const DARK = "#0c0e12";
const RINGS = { lit: { colour: "#ff4fd8", dashes: [] }, target: { colour: "#5ff5e0", dashes: [0.42, 0.3] } };

/** Strokes the current path in a colour, with a dark edge so that it shows on any sticker. */
function strokeEdged(context, colour, width, dashes = []) {
  context.save();
  Object.assign(context, { lineJoin: "round", lineCap: dashes.length ? "butt" : "round", strokeStyle: DARK, lineWidth: width * 1.7 });
  context.stroke();
  context.setLineDash(dashes);
  Object.assign(context, { strokeStyle: colour, lineWidth: width });
  context.stroke();
  context.restore();
}

export function drawRing(context, corners, kind, scale) {
  const { colour, dashes } = RINGS[kind];
  context.beginPath();
  corners.forEach((corner) => context.lineTo(...corner));
  context.closePath();
  strokeEdged(context, colour, scale * 0.17, dashes.map((length) => length * scale));
}

/** Along the layers that turn, on each face in sight that they cross. A half turn has two heads. */
export function drawArrow(context, view, size, word) {
  const { face, turns, first, last } = readMove(word, size);
  const axis = FRAMES[face].normal;
  const head = size * 0.11;
  for (const { normal } of Object.values(FRAMES)) {
    const middle = addScaled(normal.map((value) => value * size), axis, size + 1 - first - last);
    if (dot(normal, axis) || !view.facesEye(middle, normal)) continue;
    const along = cross(normal, axis).map((value) => value * Math.sign(turns));
    const at = (ahead, aside = 0) => view.project(addScaled(addScaled(middle, along, ahead), axis, aside));
    context.beginPath();
    context.moveTo(...at(-size * 0.5));
    context.lineTo(...at(size * 0.5));
    for (const tip of turns === 2 ? [size * 0.5, size * 0.32] : [size * 0.5]) {
      context.moveTo(...at(tip - head, head));
      context.lineTo(...at(tip));
      context.lineTo(...at(tip - head, -head));
    }
    strokeEdged(context, "#ffffff", view.scale * size * 0.045);
  }
}
