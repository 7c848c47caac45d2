// Set up: handles for a camera's corners and adjusted patches. The frame grows to hold any that lie outside the picture.

import { element, shape } from "../dom.js";

const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const MARGIN_SHARE = 0.07;
// In pixels of the screen, whatever the size of the picture.
const RADII = { corners: { reach: 22, ring: 8 }, adjust: { reach: 12, ring: 5 } };

export class CameraPoints {
  #picture;
  #size;
  #onMove;
  #box;
  #points = new Map();
  #handles = new Map();
  #outline = shape("path", { class: "outline" });
  #overlay = shape("svg", {}, this.#outline);
  #dragging = false;

  /** `onMove` gets "corners" with a corner and its pixel, or "adjust" with a sticker and all its pixels. */
  constructor(picture, { width, height }, onMove) {
    [this.#picture, this.#size, this.#onMove] = [picture, [width, height], onMove];
    this.node = element("div", { class: "points" }, picture, this.#overlay);
    new ResizeObserver(() => this.#place()).observe(this.node);
  }

  show(view, adjust, unsaved) {
    const corners = Object.entries(view).map(([name, at]) => [`Corner ${name}`, { key: "corners", name, at, moved: (to) => to }]);
    const patches = Object.entries(adjust).flatMap(([name, all]) =>
      all.map((at, index) => [`Patch ${index + 1} of ${name}`, { key: "adjust", name, at, moved: (to) => all.with(index, to) }]),
    );
    this.#points = new Map([...corners, ...patches]);
    if (String([...this.#points.keys()]) !== String([...this.#handles.keys()])) {
      this.#handles = new Map([...this.#points].map(([label, point]) => [label, this.#makeHandle(label, point)]));
      this.#overlay.replaceChildren(this.#outline, ...this.#handles.values());
    }
    for (const [label, { name }] of this.#points) this.#handles.get(label).classList.toggle("unsaved", unsaved.includes(name));
    // Two corners share an edge when their names differ in one face.
    const edges = Object.keys(view).flatMap((from, _, names) =>
      names.filter((to) => from < to && [...from].filter((face) => to.includes(face)).length === 2).map((to) => `M${view[from]}L${view[to]}`),
    );
    this.#outline.setAttribute("d", edges.join(""));
    this.#place();
  }

  #place() {
    if (!this.#dragging) this.#fitFrame(); // or the picture would slide away under the pointer
    const scale = this.#box[0].length / (this.node.clientWidth || 1);
    for (const [label, { at }] of this.#points) this.#handles.get(label).setAttribute("transform", `translate(${at}) scale(${scale})`);
  }

  #fitFrame() {
    const [across, down] = (this.#box = this.#size.map((side, axis) => {
      const places = [...this.#points.values()].map(({ at }) => at[axis]);
      const [least, most] = [Math.min(...places), Math.max(...places)];
      const margin = MARGIN_SHARE * (Math.max(side, most) - Math.min(0, least));
      const start = Math.min(0, least - margin);
      return { start, length: Math.max(side, most + margin) - start };
    }));
    const share = (pixels, { length }) => `${(100 * pixels) / length}%`;
    this.#overlay.setAttribute("viewBox", [across.start, down.start, across.length, down.length]);
    this.node.style.setProperty("--shape", across.length / down.length);
    Object.assign(this.#picture.style, { left: share(-across.start, across), top: share(-down.start, down), width: share(this.#size[0], across) });
  }

  #makeHandle(label, { key, name }) {
    const { reach, ring } = RADII[key];
    const handle = shape(
      "g",
      { class: `handle ${key}`, tabindex: 0, role: "button", "aria-label": label },
      shape("circle", { class: "reach", r: reach }),
      shape("circle", { class: "ring", r: ring }),
      shape("text", { y: -ring - 4 }, name),
    );
    const moveTo = (place) => {
      const { at, moved } = this.#points.get(label);
      this.#onMove(key, name, moved(at.map((value, axis) => Math.round(place(value, axis)))));
    };
    // The pointer counts only as far as the frame's edge. The frame then grows, for another drag.
    const pointed = ({ clientX, clientY }) => {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.#overlay.getScreenCTM().inverse());
      return [x, y].map((value, axis) => Math.max(this.#box[axis].start, Math.min(this.#box[axis].start + this.#box[axis].length, value)));
    };
    let offset;
    // Browsers ignore touch-action on shapes inside an SVG, and would scroll the page instead.
    handle.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
    handle.addEventListener("pointerdown", (event) => {
      handle.setPointerCapture(event.pointerId);
      this.#dragging = true;
      offset = this.#points.get(label).at.map((value, axis) => value - pointed(event)[axis]);
    });
    handle.addEventListener("pointermove", (event) => handle.hasPointerCapture(event.pointerId) && moveTo((_, axis) => pointed(event)[axis] + offset[axis]));
    handle.addEventListener("lostpointercapture", () => {
      this.#dragging = false;
      this.#place();
    });
    handle.addEventListener("keydown", (event) => {
      if (!NUDGES[event.key]) return;
      event.preventDefault();
      moveTo((value, axis) => value + NUDGES[event.key][axis]);
    });
    return handle;
  }
}
