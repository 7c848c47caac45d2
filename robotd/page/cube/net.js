// The unfolded cube, and a palette for painting it.

import { element } from "../dom.js";
import { paintOf } from "./colours.js";
import { FACES, sizeOf } from "./model.js";

function coat(node, paint) {
  node.style.setProperty("--fill", paint.fill);
  node.style.setProperty("--ink", paint.ink);
  node.textContent = paint.letter || "?";
}

export class Net {
  #root;
  #cells = [];

  /** `onPick(index)` is called when a sticker is pressed while the net is editable. */
  constructor(root, onPick) {
    this.#root = root;
    root.addEventListener("click", ({ target }) => {
      if (this.#cells.includes(target)) onPick(this.#cells.indexOf(target));
    });
  }

  /** A `marked` sticker is ringed, and carries the name by which messages speak of it, such as U9. */
  show(state, scheme, { editable = false, marked = [] } = {}) {
    const area = sizeOf(state) ** 2;
    if (this.#cells.length !== state.length) this.#build(sizeOf(state));
    this.#cells.forEach((cell, index) => {
      const paint = paintOf(state[index], scheme);
      const doubt = marked.includes(index) ? ", doubtful" : "";
      coat(cell, paint);
      cell.dataset.name = `${FACES[Math.floor(index / area)]}${(index % area) + 1}`;
      cell.disabled = !editable;
      cell.classList.toggle("doubtful", Boolean(doubt));
      cell.setAttribute("aria-label", `${cell.dataset.name}: ${paint.name}${doubt}`);
    });
  }

  #build(size) {
    const area = size * size;
    this.#cells = Array.from({ length: 6 * area }, () => element("button", { type: "button", class: "sticker" }));
    this.#root.style.setProperty("--size", size);
    this.#root.replaceChildren(
      ...[...FACES].map((face, index) =>
        element("div", { class: `face face-${face}`, "data-face": face }, ...this.#cells.slice(index * area, (index + 1) * area)),
      ),
    );
  }
}

export class Palette {
  #pots;
  chosen = FACES[0];

  constructor(root) {
    this.#pots = [...FACES].map((letter) => {
      const swatch = element("span", { class: "sticker" });
      const count = element("small");
      const button = element("button", { type: "button", class: "pot", onclick: () => this.#choose(letter) }, swatch, count);
      return { letter, button, swatch, count };
    });
    root.replaceChildren(...this.#pots.map(({ button }) => button));
    this.#choose(this.chosen);
  }

  /** Shows how many stickers of each colour the state has, against how many a cube has. */
  show(state, scheme) {
    for (const { letter, button, swatch, count } of this.#pots) {
      const used = state.split(letter).length - 1;
      const paint = paintOf(letter, scheme);
      coat(swatch, paint);
      count.textContent = `${used}/${state.length / 6}`;
      count.classList.toggle("wrong", used !== state.length / 6);
      button.setAttribute("aria-label", `Paint ${paint.name}`);
    }
  }

  paint(state, index) {
    return state.slice(0, index) + this.chosen + state.slice(index + 1);
  }

  #choose(letter) {
    this.chosen = letter;
    for (const pot of this.#pots) pot.button.setAttribute("aria-pressed", pot.letter === letter);
  }
}
