// Draws a cube in perspective on a 2D canvas, which every browser has, with or without a GPU.
// A turning cube is a stack of slabs along one axis. Each slab is convex, so painting the slabs
// from far to near and dropping the faces that look away hides exactly what should be hidden.

import { paintOf } from "./colours.js";
import { drawArrow, drawRing } from "./marks.js";
import { FRAMES, addScaled, dot, layerOf, rotate, sizeOf, stickers } from "./model.js";
import { rectangle, viewpoint } from "./viewpoint.js";

const STICKER_HALF_WIDTH = 0.89;
const RING_HALF_WIDTHS = { target: 0.66, lit: 0.9 };
const DIM_SHADE = 0.38;
const BODY = "#0c0e12";
const LIGHT = [-0.25, 0.6, 0.76];

/**
 * `twist` is the axis being turned about and each layer's angle; `orbit` is where the viewer stands.
 * `marks` may list the facelets that are `lit`, `target` and `dim`, and give the next move as `arrow`.
 */
export function drawCube(context, width, height, { state, scheme, orbit, twist, marks }) {
  const size = sizeOf(state);
  const view = viewpoint(width, height, size, orbit);
  const { scale, middle } = view;

  context.imageSmoothingQuality = "medium";
  context.clearRect(0, 0, width, height);
  if (orbit.pitch > 0) drawShadow(context, middle[0], middle[1] + scale * size * 1.45, scale * size * 1.6);

  const axis = twist?.axis ?? FRAMES.U.normal;
  const slabs = twist
    ? twist.angles.map((angle, index) => ({ angle, first: index + 1, last: index + 1 }))
    : [{ angle: 0, first: 1, last: size }];
  const middleOf = (slab) => size + 1 - slab.first - slab.last;
  const eyeHeight = dot(view.eye, view.toView(axis));
  slabs.sort((a, b) => Math.abs(middleOf(b) - eyeHeight) - Math.abs(middleOf(a) - eyeHeight));

  for (const slab of slabs) {
    const turned = (point) => rotate(point, axis, slab.angle);
    const extent = (direction) => (dot(direction, axis) ? slab.last - slab.first + 1 : size);
    const quad = (...shape) => rectangle(...shape).map((corner) => view.project(turned(corner)));

    for (const frame of Object.values(FRAMES)) {
      const centre = addScaled(axis.map((value) => value * middleOf(slab)), frame.normal, extent(frame.normal));
      if (!view.facesEye(turned(centre), turned(frame.normal))) continue;
      drawBody(context, quad(centre, frame, extent(frame.across), extent(frame.down)), scale * 0.14);
    }
    stickers(size).forEach(({ face, centre }, index) => {
      const layer = layerOf(centre, axis, size);
      const normal = turned(FRAMES[face].normal);
      if (layer < slab.first || layer > slab.last || !view.facesEye(turned(centre), normal)) return;
      const shade = marks.dim?.includes(index) ? DIM_SHADE : 0.2 * (1 - Math.max(0, dot(view.toView(normal), LIGHT)));
      drawSticker(context, quad(centre, FRAMES[face], STICKER_HALF_WIDTH), paintOf(state[index], scheme), shade);
      for (const [kind, halfWidth] of Object.entries(RING_HALF_WIDTHS)) {
        if (marks[kind]?.includes(index)) drawRing(context, quad(centre, FRAMES[face], halfWidth), kind, scale);
      }
    });
  }
  if (marks.arrow && !twist) drawArrow(context, view, size, marks.arrow);
}

function drawShadow(context, x, y, radius) {
  context.save();
  context.transform(radius, 0, 0, radius * 0.24, x, y);
  const fade = context.createRadialGradient(0, 0, 0, 0, 0, 1);
  fade.addColorStop(0, "rgb(0 0 0 / 0.34)");
  fade.addColorStop(1, "rgb(0 0 0 / 0)");
  context.fillStyle = fade;
  context.fillRect(-1, -1, 2, 2);
  context.restore();
}

function drawBody(context, corners, bevel) {
  context.beginPath();
  corners.forEach((corner) => context.lineTo(...corner));
  context.closePath();
  Object.assign(context, { fillStyle: BODY, strokeStyle: BODY, lineWidth: bevel, lineJoin: "round" });
  context.fill();
  context.stroke();
}

function drawSticker(context, corners, paint, shade) {
  const towards = (from, to, share) => [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share];
  context.beginPath();
  corners.forEach((corner, index) => {
    context.lineTo(...towards(corner, corners[(index + 3) % 4], 0.2));
    context.quadraticCurveTo(...corner, ...towards(corner, corners[(index + 1) % 4], 0.2));
  });
  for (const fill of [paint.fill, `rgb(0 0 0 / ${shade.toFixed(3)})`]) {
    context.fillStyle = fill;
    context.fill();
  }
  const [topLeft, topRight, bottomRight, bottomLeft] = corners;
  const edge = (to) => [to[0] - topLeft[0], to[1] - topLeft[1]];
  context.save();
  context.transform(...edge(topRight), ...edge(bottomLeft), ...towards(topLeft, bottomRight, 0.5));
  context.drawImage(letterPicture(paint), -0.22, -0.22, 0.44, 0.44);
  context.restore();
}

const letterPictures = new Map();

/** Skewed text is rasterised afresh on every frame; a picture of it is not. */
function letterPicture({ name, letter, ink }) {
  if (!letterPictures.has(name)) {
    const context = Object.assign(document.createElement("canvas"), { width: 56, height: 56 }).getContext("2d");
    Object.assign(context, { fillStyle: ink, globalAlpha: 0.75, textAlign: "center", textBaseline: "middle" });
    context.font = "600 44px Inter, system-ui, sans-serif";
    context.fillText(letter, 28, 30);
    letterPictures.set(name, context.canvas);
  }
  return letterPictures.get(name);
}
