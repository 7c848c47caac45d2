// The tutor on the Play view: the six stages of the layer-by-layer method, and its four formulas.

import { get, post } from "../api.js";
import { words } from "../cube/model.js";
import { Player } from "../cube/player.js";
import { action, byId, capitalised, counted, element, notify, say } from "../dom.js";

export class Tutor {
  #cube;
  #player;
  #method = null;
  #lesson = null; // for each move of the solution, its stage and formula

  /** `cube` gives the position, and makes turns for the player or as if by hand. */
  constructor(cube) {
    this.#cube = cube;
    this.#player = new Player(byId("tutor-player"), cube.turn, () => this.#show());
    byId("tutor-stage").onclick = action(() => this.#teach(true));
    byId("tutor-all").onclick = action(() => this.#teach(false));
    byId("play-helper").addEventListener("click", action(() => this.#describeMethod()));
  }

  offerFor(size) {
    byId("tutor-lesson").hidden = size !== 3;
    byId("tutor-unavailable").hidden = size === 3;
  }

  pause() {
    this.#player.pause();
  }

  forget() {
    this.#lesson = null;
    this.#player.load([]);
  }

  async #describeMethod() {
    this.#method ??= await get("cube/layers");
    byId("tutor-stages").replaceChildren(
      ...this.#method.stages.map(({ name }) => element("li", {}, element("span", {}, capitalised(name)), element("small"))),
    );
    byId("tutor-formulas").replaceChildren(
      ...this.#method.formulas.map(({ name, moves, use }) =>
        element(
          "button",
          { type: "button", class: "formula", value: name, onclick: () => this.#cube.turnByHand(words(moves)) },
          element("b", {}, name),
          element("code", {}, moves),
          element("small", {}, capitalised(use)),
        ),
      ),
    );
    this.#show();
  }

  async #teach(oneStage) {
    if (!this.#lesson) {
      const state = this.#cube.state();
      const { stages } = await post("cube/solve", { state, method: "layers" });
      if (state !== this.#cube.state()) return;
      this.#lesson = stages.flatMap(({ parts }, stage) =>
        parts.flatMap(({ formula, moves }) => words(moves).map((move) => ({ move, stage, formula }))),
      );
      this.#player.load(this.#lesson.map(({ move }) => move));
    }
    const next = this.#lesson[this.#player.position];
    if (!next) return notify("This cube is solved. Scramble it for a lesson.");
    this.#player.play(oneStage ? this.#lesson.findLastIndex(({ stage }) => stage === next.stage) + 1 : this.#lesson.length);
  }

  #show() {
    const lesson = this.#lesson;
    const next = lesson?.[this.#player.position];
    const current = lesson ? (next?.stage ?? Infinity) : -1;
    byId("tutor-player").hidden = !lesson?.length;
    [...byId("tutor-stages").children].forEach((item, index) => {
      const length = lesson?.filter(({ stage }) => stage === index).length;
      item.className = index < current ? "made" : index === current ? "next" : "";
      item.lastChild.textContent = length ? counted(length, "move") : "";
    });
    for (const card of byId("tutor-formulas").children) card.classList.toggle("next", card.value === next?.formula);
    say(byId("tutor-goal"), this.#method?.stages[current]?.goal);
  }
}
