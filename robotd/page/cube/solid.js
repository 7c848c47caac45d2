// The 3D cube: plays turns in order, hurries when it falls behind, and can be dragged.

import { USUAL_SCHEME } from "./colours.js";
import { followDrags } from "./dragging.js";
import { drawCube } from "./drawing.js";
import { applyMoves, includesTurns, inverseOf, layerMove, sizeOf, twistsOf, unknownState } from "./model.js";
import { FROM_ABOVE, viewpoint } from "./viewpoint.js";

const QUARTER = Math.PI / 2;
const STEEPEST_PITCH = 1.4;
const LONGEST_BACKLOG = 24;
const LONGEST_REST_MILLISECONDS = 200;
const GLIDE_MILLISECONDS = 600;
const calm = matchMedia("(prefers-reduced-motion: reduce)");
const eased = (share) => (1 - Math.cos(Math.PI * Math.min(1, share))) / 2;

export class SolidCube {
  #canvas;
  #drawn = unknownState(3);
  #marks = {};
  #turns = [];
  #usualOrbit = FROM_ABOVE;
  #orbit = FROM_ABOVE;
  #glide = null;
  #grip = null; // the layer that a pointer holds
  #frameRequested = false;
  #restUntil = 0;
  /** The cube once every waiting turn has been played. */
  state = this.#drawn;
  scheme = USUAL_SCHEME;
  /** If set, layers can be dragged. It is given the move, and is to make it with `turn`. */
  onDrag = null;

  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(() => this.#requestFrame()).observe(canvas);
    followDrags(canvas, {
      size: () => sizeOf(this.state),
      view: () => viewpoint(canvas.clientWidth, canvas.clientHeight, sizeOf(this.state), this.#orbit),
      turns: () => this.onDrag !== null,
      orbit: (yaw, pitch) => this.#orbitBy(yaw, pitch),
      resetOrbit: () => this.#glideTo(this.#usualOrbit),
      hold: (grip) => this.#hold(grip),
      letGo: (grip) => {
        if (grip) this.onDrag?.(this.#moveFor(grip));
        this.#grip = null;
        this.#requestFrame();
      },
    });
  }

  show(state, scheme = this.scheme) {
    this.scheme = scheme;
    if (state !== this.state) {
      this.state = state;
      this.#catchUp();
    }
    this.#requestFrame();
  }

  /** Marks, as `drawCube` takes them, for the cube as it will be after the waiting turns. */
  mark(marks) {
    if (this.#turns.length) this.#turns.at(-1).marks = marks;
    else this.#marks = marks;
    this.#requestFrame();
  }

  /** Moves the viewer, if this is another orbit than the last that was asked for. */
  look(orbit) {
    if (orbit !== this.#usualOrbit) this.#glideTo((this.#usualOrbit = orbit));
  }

  /** Neighbouring moves about one axis are shown together, as a robot makes them. */
  turn(moves, milliseconds) {
    const twists = twistsOf(moves, sizeOf(this.state));
    const headStart = Math.abs(this.#grip?.share ?? 0);
    this.state = applyMoves(this.state, moves);
    if (calm.matches || document.hidden || !this.#canvas.clientWidth || this.#turns.length > LONGEST_BACKLOG) this.#catchUp();
    else this.#turns.push(...twists.map((twist) => ({ ...twist, headStart, milliseconds: milliseconds / twists.length })));
    this.#requestFrame();
  }

  #catchUp() {
    this.#marks = this.#turns.findLast(({ marks }) => marks)?.marks ?? this.#marks;
    this.#turns = [];
    this.#drawn = this.state;
  }

  #hold(grip) {
    this.#catchUp();
    this.#grip = grip;
    this.#requestFrame();
  }

  #orbitBy(yaw, pitch) {
    this.#glide = null;
    this.#orbit = { yaw: this.#orbit.yaw + yaw, pitch: Math.max(-STEEPEST_PITCH, Math.min(STEEPEST_PITCH, this.#orbit.pitch + pitch)) };
    this.#requestFrame();
  }

  #glideTo(to) {
    if (calm.matches) this.#orbit = to;
    else this.#glide = { from: this.#orbit, to };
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
        const twist = this.#advance(now) ?? this.#heldTwist();
        if (!this.#turns.length) this.#advanceGlide(now);
        this.#draw(twist);
        this.#restUntil = now + Math.min(LONGEST_REST_MILLISECONDS, 3 * (performance.now() - began));
        if (!this.#turns.length && !this.#glide) return;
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
        const share = turn.headStart + (1 - turn.headStart) * eased((now - turn.began) / (ends - turn.began));
        return { axis: turn.axis, angles: turn.quarters.map((quarters) => quarters * QUARTER * share) };
      }
      this.#drawn = applyMoves(this.#drawn, this.#turns.shift().moves);
      this.#marks = turn.marks ?? {};
      began = ends;
    }
    return null;
  }

  /** The layers under an arrow go together, so that a wide turn or a rotation can be dragged as it is shown. */
  #moveFor({ axis, layer, share }) {
    const size = sizeOf(this.state);
    const alone = layerMove(axis, layer, share > 0, size);
    const quarter = this.#marks.arrow?.replace(/[2']$/, "");
    return (quarter && [quarter, inverseOf(quarter)].find((move) => includesTurns(move, [alone], size))) ?? alone;
  }

  #heldTwist() {
    if (!this.#grip) return null;
    const [{ axis, quarters }] = twistsOf([this.#moveFor(this.#grip)], sizeOf(this.state));
    return { axis, angles: quarters.map((count) => count * QUARTER * Math.abs(this.#grip.share)) };
  }

  #advanceGlide(now) {
    if (!this.#glide) return;
    const { from, to } = this.#glide;
    const share = eased((now - (this.#glide.began ??= now)) / GLIDE_MILLISECONDS);
    this.#orbit = { yaw: from.yaw + (to.yaw - from.yaw) * share, pitch: from.pitch + (to.pitch - from.pitch) * share };
    if (share === 1) this.#glide = null;
  }

  #draw(twist) {
    const canvas = this.#canvas;
    canvas.dataset.state = this.#drawn;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * Math.min(2, devicePixelRatio)));
    if (!width || !height) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    drawCube(canvas.getContext("2d"), width, height, { state: this.#drawn, scheme: this.scheme, orbit: this.#orbit, twist, marks: this.#marks });
  }
}
