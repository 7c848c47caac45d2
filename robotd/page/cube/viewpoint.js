// Where a point of the cube appears on a canvas. Drawing and dragging share it.

import { addScaled, dot, rotate } from "./model.js";

const EYE_DISTANCE = 7.5; // in half edges of the cube
const SQUARE = [[-1, -1], [1, -1], [1, 1], [-1, 1]];

export const FROM_ABOVE = { yaw: 0.6, pitch: 0.48 };
export const FROM_BELOW = { yaw: 0.6, pitch: -0.48 };

/** `orbit` is where the viewer stands. Points are in half stickers, and `scale` is the pixels of one. */
export function viewpoint(width, height, size, orbit) {
  const scale = (Math.min(width, height) * 0.275) / size;
  const middle = [width / 2, height * 0.485];
  const eye = [0, 0, EYE_DISTANCE * size];
  const toView = (point) => rotate(rotate(point, [0, 1, 0], orbit.yaw), [1, 0, 0], -orbit.pitch);
  return {
    scale,
    middle,
    eye,
    toView,
    project(point) {
      const [x, y, z] = toView(point);
      const nearness = (scale * eye[2]) / (eye[2] - z);
      return [middle[0] + x * nearness, middle[1] - y * nearness];
    },
    facesEye: (point, normal) => dot(addScaled(eye, toView(point), -1), toView(normal)) > 0,
  };
}

/** The corners of a rectangle that lies in a face's frame, clockwise from the top left. */
export const rectangle = (centre, { across, down }, halfWidth, halfHeight = halfWidth) =>
  SQUARE.map(([u, v]) => addScaled(addScaled(centre, across, u * halfWidth), down, v * halfHeight));
