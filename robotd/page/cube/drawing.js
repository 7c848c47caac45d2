// Draws a cube in perspective on a 2D canvas, which every browser has, with or without a GPU.
// A turning cube is a stack of slabs along one axis. Each slab is convex, so painting the slabs
// from far to near and dropping the faces that look away hides exactly what should be hidden.

import { paintOf } from "./colours.js";
import { FRAMES, addScaled, dot, layerOf, rotate, sizeOf, stickers } from "./model.js";

const EYE_DISTANCE = 7.5; // in half edges of the cube
const STICKER_HALF_WIDTH = 0.89;
const BODY = "#0c0e12";
const LIGHT = [-0.25, 0.6, 0.76];
const SQUARE = [[-1, -1], [1, -1], [1, 1], [-1, 1]];

/** `twist` is the axis being turned about and each layer's angle; `orbit` is where the viewer stands. */
export function drawCube(context, width, height, { state, scheme, orbit, twist }) {
  const size = sizeOf(state);
  const scale = (Math.min(width, height) * 0.275) / size;
  const eye = [0, 0, EYE_DISTANCE * size];
  const toView = (point) => rotate(rotate(point, [0, 1, 0], orbit.yaw), [1, 0, 0], -orbit.pitch);
  const project = ([x, y, z]) => {
    const nearness = (scale * eye[2]) / (eye[2] - z);
    return [width / 2 + x * nearness, height * 0.47 - y * nearness];
  };
  const facesEye = (point, normal) => dot(addScaled(eye, point, -1), normal) > 0;

  context.imageSmoothingQuality = "medium";
  context.clearRect(0, 0, width, height);
  drawShadow(context, width / 2, height * 0.47 + scale * size * 1.5, scale * size * 1.6);

  const axis = twist?.axis ?? FRAMES.U.normal;
  const slabs = twist
    ? twist.angles.map((angle, index) => ({ angle, first: index + 1, last: index + 1 }))
    : [{ angle: 0, first: 1, last: size }];
  const middleOf = (slab) => size + 1 - slab.first - slab.last;
  const eyeHeight = dot(eye, toView(axis));
  slabs.sort((a, b) => Math.abs(middleOf(b) - eyeHeight) - Math.abs(middleOf(a) - eyeHeight));

  for (const slab of slabs) {
    const place = (point) => toView(rotate(point, axis, slab.angle));
    const extent = (direction) => (dot(direction, axis) ? slab.last - slab.first + 1 : size);
    const quad = (centre, { across, down }, halfWidth, halfHeight) =>
      SQUARE.map(([u, v]) => project(place(addScaled(addScaled(centre, across, u * halfWidth), down, v * halfHeight))));

    for (const frame of Object.values(FRAMES)) {
      const centre = addScaled(axis.map((value) => value * middleOf(slab)), frame.normal, extent(frame.normal));
      if (!facesEye(place(centre), place(frame.normal))) continue;
      drawBody(context, quad(centre, frame, extent(frame.across), extent(frame.down)), scale * 0.14);
    }
    stickers(size).forEach(({ face, centre }, index) => {
      const layer = layerOf(centre, axis, size);
      const normal = place(FRAMES[face].normal);
      if (layer < slab.first || layer > slab.last || !facesEye(place(centre), normal)) return;
      const corners = quad(centre, FRAMES[face], STICKER_HALF_WIDTH, STICKER_HALF_WIDTH);
      drawSticker(context, corners, paintOf(state[index], scheme), 0.2 * (1 - Math.max(0, dot(normal, LIGHT))));
    });
  }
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
