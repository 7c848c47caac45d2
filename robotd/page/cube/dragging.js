// Dragging a cube with a mouse or a finger: on a sticker it turns that layer, and beside the cube it looks around.

import { FRAMES, addScaled, cross, layerOf, stickers } from "./model.js";
import { rectangle } from "./viewpoint.js";

const DECIDING_PIXELS = 7; // a drag this long shows which way it goes
const LEAST_SHARE = 0.15; // of a quarter turn: a layer let go sooner falls back
const PIXELS_PER_RADIAN = 110;

const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];

function stickerAt(point, view, size) {
  return stickers(size).find(({ face, centre }) => {
    if (!view.facesEye(centre, FRAMES[face].normal)) return false;
    const corners = rectangle(centre, FRAMES[face], 1.001).map(view.project);
    return corners.every((corner, index) => {
      const [edge, toPoint] = [minus(corners[(index + 1) % 4], corner), minus(point, corner)];
      return edge[0] * toPoint[1] >= edge[1] * toPoint[0];
    });
  });
}

/** Of the two layers through a sticker, the one that runs most nearly along the drag. */
function layerAlong(drag, { face, centre }, view, size) {
  const { normal, across, down } = FRAMES[face];
  const [first, second] = [across, down].map((direction) => {
    const onCanvas = minus(view.project(addScaled(centre, direction, 1)), view.project(centre));
    const pixelsAlong = ([x, y]) => (x * onCanvas[0] + y * onCanvas[1]) / Math.hypot(...onCanvas);
    const axis = cross(direction, normal);
    return { axis, layer: layerOf(centre, axis, size), pixelsAlong };
  });
  return Math.abs(first.pixelsAlong(drag)) > Math.abs(second.pixelsAlong(drag)) ? first : second;
}

/**
 * `cube` gives its `size()` and `view()`, and says whether it `turns()`. It is told to `orbit(yaw, pitch)` by so much,
 * to `hold(grip)` a layer at a `share` of a quarter turn, from -1 to 1, and to `letGo(grip)`, with null for no turn.
 */
export function followDrags(canvas, cube) {
  let drag = null;
  let wasDragged = false;
  const pointOf = ({ clientX, clientY }) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };

  canvas.addEventListener("pointerdown", (event) => {
    if (drag || event.button) return;
    canvas.setPointerCapture(event.pointerId);
    const [start, view, size] = [pointOf(event), cube.view(), cube.size()];
    drag = { pointer: event.pointerId, start, last: start, view, size, sticker: cube.turns() && stickerAt(start, view, size) };
    wasDragged = false;
  });

  canvas.addEventListener("pointermove", (event) => {
    if (event.pointerId !== drag?.pointer) return;
    const { start, last, sticker, view, size } = drag;
    const [whole, latest] = [start, last].map((from) => minus(pointOf(event), from));
    drag.last = pointOf(event);
    wasDragged ||= Math.hypot(...whole) >= DECIDING_PIXELS;
    if (!sticker) return cube.orbit(-latest[0] / PIXELS_PER_RADIAN, latest[1] / PIXELS_PER_RADIAN);
    if (!wasDragged) return;
    const { axis, layer, pixelsAlong } = (drag.along ??= layerAlong(whole, sticker, view, size));
    const share = pixelsAlong(whole) / (view.scale * size * (Math.PI / 2));
    drag.grip = { axis, layer, share: Math.max(-1, Math.min(1, share)) };
    cube.hold(drag.grip);
  });

  for (const ending of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(ending, (event) => {
      if (event.pointerId !== drag?.pointer) return;
      const { grip, size } = drag;
      drag = null;
      if (grip) cube.letGo(ending === "pointerup" && size === cube.size() && Math.abs(grip.share) >= LEAST_SHARE ? grip : null);
    });
  }
  // Two quick drags from one spot make a double click too.
  canvas.addEventListener("dblclick", () => wasDragged || cube.resetOrbit());
}
