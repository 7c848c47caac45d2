// A job that waits before each step asks here, in every view and every window.

import { action, byId } from "../dom.js";
import { postMotion, store, watch } from "../store.js";

const BUTTONS = { "next-step-go": { rest: false }, "next-step-rest": { rest: true } };

// The bar stays while a step is made, and its buttons keep the focus, so that nothing shifts under a finger.
watch(
  ({ link, status, next_step: next }) => ({ busy: link === "online" && status === "busy", next }),
  ({ busy, next }) => {
    if (!busy || next) byId("next-step").hidden = !busy;
    byId("next-step-words").textContent = next ? `Next: ${next.description}` : "Working…";
    for (const id of Object.keys(BUTTONS)) byId(id).ariaDisabled = !next;
  },
);

for (const [id, answer] of Object.entries(BUTTONS)) {
  // A quick step is over before the second half of a double click, or the repeat of a held key.
  byId(id).onkeydown = (event) => event.repeat && event.preventDefault();
  byId(id).onclick = action(({ detail: clicks }) => clicks < 2 && store.next_step && postMotion("step", { number: store.next_step.number, ...answer }));
}
