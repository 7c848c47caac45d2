// Plays a list of moves: play, pause, step either way, or jump by pressing a move.

import { element, icon, keepInView } from "../dom.js";
import { inverseOf } from "./model.js";

const SPEEDS = { Slow: 900, Normal: 380, Fast: 130 }; // milliseconds a move

export class Player {
  #moves = [];
  #timer = null;
  #turn;
  #stretchAt;
  #parts;
  position = 0;

  /** `turn(move, milliseconds, forwards)` makes one move.
   * `stretchAt(position)` gives the start and end of the moves that are listed and played together: by default all. */
  constructor(root, turn, stretchAt = () => [0, this.#moves.length]) {
    this.#turn = turn;
    this.#stretchAt = stretchAt;
    const button = (label, picture, onclick) =>
      element("button", { type: "button", class: "square", "aria-label": label, title: label, onclick }, icon(picture));
    this.#parts = {
      list: element("div", { class: "moves" }),
      back: button("Step back", "back", () => this.seek(this.position - 1)),
      toggle: button("Play", "play", () => (this.playing ? this.pause() : this.play())),
      forward: button("Step forward", "forward", () => this.seek(this.position + 1)),
      count: element("span", { class: "count" }),
      speed: element(
        "select",
        { "aria-label": "Speed" },
        ...Object.keys(SPEEDS).map((name) => element("option", { selected: name === "Normal" }, name)),
      ),
    };
    const { list, ...controls } = this.#parts;
    controls.toggle.classList.add("primary");
    root.replaceChildren(list, element("div", { class: "row transport" }, ...Object.values(controls)));
  }

  get playing() {
    return this.#timer !== null;
  }

  /** Takes note of moves that were made by other hands. */
  follow(moves, position) {
    if (moves !== this.#moves) return this.load(moves, position);
    this.position = position;
    this.#show();
  }

  load(moves, position = 0) {
    this.#moves = moves;
    this.position = position;
    this.#parts.list.replaceChildren(
      ...moves.map((move, index) => element("button", { type: "button", tabindex: -1, onclick: () => this.seek(index + 1) }, move)),
    );
    this.pause();
  }

  play(until = this.#stretchAt(this.position)[1]) {
    clearTimeout(this.#timer);
    const pace = SPEEDS[this.#parts.speed.value];
    if (this.position < until) this.#step(true, pace * 0.85);
    this.#timer = this.position < until ? setTimeout(() => this.play(until), pace) : null;
    this.#show();
  }

  pause() {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.#show();
  }

  seek(position) {
    while (this.position !== position) this.#step(position > this.position, 220);
    this.pause();
  }

  #step(forwards, milliseconds) {
    const move = forwards ? this.#moves[this.position++] : inverseOf(this.#moves[--this.position]);
    this.#turn(move, milliseconds, forwards);
  }

  #show() {
    const { list, back, toggle, forward, count } = this.#parts;
    const [start, end] = this.#stretchAt(this.position);
    [...list.children].forEach((chip, index) => (chip.hidden = index < start || index >= end));
    markProgress(list, this.position);
    back.disabled = this.position === 0;
    forward.disabled = toggle.disabled = this.position === this.#moves.length;
    toggle.title = this.playing ? "Pause" : "Play";
    toggle.setAttribute("aria-label", toggle.title);
    toggle.replaceChildren(icon(this.playing ? "pause" : "play"));
    count.textContent = `${this.position} of ${this.#moves.length}`;
  }
}

/** Dims the moves already made and marks the next. */
export function markProgress(list, position) {
  [...list.children].forEach((chip, index) => {
    const wanted = index < position ? "made" : index === position ? "next" : "";
    if (chip.className !== wanted) chip.className = wanted;
  });
  keepInView(list, list.children[Math.min(position, list.children.length - 1)]);
}
