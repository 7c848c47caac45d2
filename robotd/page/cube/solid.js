// The 3D cube: plays turns in order, hurries when it falls behind, and can be dragged around.

import { USUAL_SCHEME } from "./colours.js";
import { drawCube } from "./drawing.js";
import { FRAMES, applyMoves, dot, readMove, sizeOf, unknownState } from "./model.js";

const USUAL_ORBIT = { yaw: 0.6, pitch: 0.48 };
const LONGEST_BACKLOG = 24;
const LONGEST_REST_MILLISECONDS = 200;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export class SolidCube {
  #canvas;
  #drawn = unknownState(3);
  #turns = [];
  #orbit = { ...USUAL_ORBIT };
  #frameRequested = false;
  #restUntil = 0;
  /** The cube once every waiting turn has been played. */
  state = this.#drawn;
  scheme = USUAL_SCHEME;

  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(() => this.#requestFrame()).observe(canvas);
    this.#followDrags();
  }

  show(state, scheme = this.scheme) {
    this.scheme = scheme;
    if (state !== this.state) {
      this.state = this.#drawn = state;
      this.#turns = [];
    }
    this.#requestFrame();
  }

  /** Neighbouring moves about one axis are shown together, as a robot makes them. */
  turn(moves, milliseconds) {
    const size = sizeOf(this.state);
    const groups = [];
    for (const word of moves) {
      const { face, turns, first, last } = readMove(word, size);
      const normal = FRAMES[face].normal;
      if (!groups.length || !dot(groups.at(-1).axis, normal)) {
        groups.push({ axis: normal, angles: Array(size).fill(0), moves: [] });
      }
      const group = groups.at(-1);
      const direction = dot(group.axis, normal);
      for (let layer = first; layer <= last; layer++) {
        group.angles[direction > 0 ? layer - 1 : size - layer] += (direction * turns * Math.PI) / 2;
      }
      group.moves.push(word);
    }
    const after = applyMoves(this.state, moves);
    if (calm.matches || document.hidden || !this.#canvas.clientWidth || this.#turns.length > LONGEST_BACKLOG) {
      this.#turns = [];
      this.#drawn = after;
    } else {
      this.#turns.push(...groups.map((group) => ({ ...group, milliseconds: milliseconds / groups.length })));
    }
    this.state = after;
    this.#requestFrame();
  }

  #requestFrame() {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame((now) => {
      this.#frameRequested = false;
      // On a slow device frames are skipped, so that drawing never takes all the time there is.
      if (now >= this.#restUntil) {
        const began = performance.now();
        this.#draw(this.#advance(now));
        this.#restUntil = now + Math.min(LONGEST_REST_MILLISECONDS, 3 * (performance.now() - began));
        if (!this.#turns.length) return;
      }
      this.#requestFrame();
    });
  }

  #advance(now) {
    let began = now;
    while (this.#turns.length) {
      const turn = this.#turns[0];
      turn.began ??= began;
      const ends = turn.began + turn.milliseconds / Math.max(1, this.#turns.length / 2);
      if (now < ends) {
        const eased = (1 - Math.cos((Math.PI * (now - turn.began)) / (ends - turn.began))) / 2;
        return { axis: turn.axis, angles: turn.angles.map((angle) => angle * eased) };
      }
      this.#drawn = applyMoves(this.#drawn, this.#turns.shift().moves);
      began = ends;
    }
    return null;
  }

  #draw(twist) {
    const canvas = this.#canvas;
    canvas.dataset.state = this.#drawn;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * Math.min(2, devicePixelRatio)));
    if (!width || !height) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    drawCube(canvas.getContext("2d"), width, height, { state: this.#drawn, scheme: this.scheme, orbit: this.#orbit, twist });
  }

  #followDrags() {
    const canvas = this.#canvas;
    let last = null;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      last = event;
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      this.#orbit.yaw -= (event.clientX - last.clientX) / 110;
      this.#orbit.pitch = Math.max(-1.4, Math.min(1.4, this.#orbit.pitch + (event.clientY - last.clientY) / 110));
      last = event;
      this.#requestFrame();
    });
    canvas.addEventListener("dblclick", () => {
      this.#orbit = { ...USUAL_ORBIT };
      this.#requestFrame();
    });
  }
}
