// A cube to paint, with the daemon's verdict on whether it can exist.

import { post } from "../api.js";
import { counted, say } from "../dom.js";
import { inColourLetters } from "./colours.js";
import { UNKNOWN } from "./model.js";
import { Net, Palette } from "./net.js";

/** The `problem` that makes the painted state no cube, or null, and the stickers to be `marked` for it. */
export async function checkCube(state, scheme) {
  const missing = state.split(UNKNOWN).length - 1;
  if (missing) return { problem: `${counted(missing, "sticker")} still to paint.`, marked: [] };
  return post("cube/check", { state: inColourLetters(state, scheme) }).then(
    () => ({ problem: null, marked: [] }),
    ({ message, marked = [] }) => ({ problem: message, marked }),
  );
}

export class CubeEditor {
  #net;
  #palette;
  #verdict;
  #onVerdict;
  #shown = null;

  /** `onPaint(state)` follows each press on a sticker. `onVerdict(possible)` is told false at each change, then the daemon's word. */
  constructor({ net, palette, verdict }, { onPaint, onVerdict = () => {} }) {
    this.#palette = new Palette(palette);
    this.#net = new Net(net, (index) => onPaint(this.#palette.paint(this.state, index)));
    [this.#verdict, this.#onVerdict] = [verdict, onVerdict];
  }

  get state() {
    return this.#shown?.state;
  }

  /** `doubtful` stickers are ringed, unless an error names others. `ifPossible` is the verdict's tone and text then. */
  async show(state, scheme, { doubtful = [], ifPossible = ["good", "This is a possible cube."] } = {}) {
    const shown = (this.#shown = { state });
    this.#net.show(state, scheme, { editable: true, marked: doubtful });
    this.#palette.show(state, scheme);
    this.#onVerdict(false);
    const { problem, marked } = await checkCube(state, scheme);
    if (shown !== this.#shown) return;
    if (marked.length) this.#net.show(state, scheme, { editable: true, marked });
    this.#onVerdict(!problem);
    const [tone, text] = problem ? ["bad", problem] : ifPossible;
    this.#verdict.className = state.includes(UNKNOWN) ? "muted" : `banner ${tone}`;
    say(this.#verdict, text);
  }

  /** Takes back the verdict, when a cube that was meant to replace this one is refused. */
  refuse(text) {
    this.#shown = { ...this.#shown };
    this.#verdict.className = "banner bad";
    say(this.#verdict, text);
  }
}
