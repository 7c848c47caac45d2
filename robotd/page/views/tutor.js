// The tutor on the Play view: the daemon's lesson for this cube, one explained step at a time.

import { get } from "../api.js";
import { carried, isRotation, isSolved, stickers, words } from "../cube/model.js";
import { isAstray, pathFrom } from "../cube/path.js";
import { action, byId, capitalised, element, say } from "../dom.js";
import { change, game, helper, onChange, size, turnByHand } from "./play-game.js";
import { guide, pathOf } from "./play-guide.js";
import { ask, inColours, scramble } from "./play-solver.js";

const TAUGHT_SIZE = 3;
const THE_END = { title: "That was the last step", why: "Every cube yields to the same few cases. In the next lesson, try to guess each step before you read it." };

let formulas = null;

/** The step that the move at this position belongs to. After the last move there is none. */
const stepAt = (path, position = path.position) => path.steps.find(({ end }) => position < end);

async function teach() {
  if (isSolved(game().state)) await scramble(byId("tutor-waiting"));
  const { stages, steps } = await ask("cube/lesson", { state: inColours(game().state) }, byId("tutor-waiting"));
  const moves = [];
  const placed = steps.map((step) => ({ ...step, start: moves.length, end: moves.push(...words(step.moves)) }));
  change({ path: { ...pathFrom(game().state, moves), helper: "tutor", stages, steps: placed } });
  byId("tutor-notation").open = false;
  queueMicrotask(() => byId("tutor-step").scrollIntoView({ block: "nearest" }));
}

function stretchAt(position) {
  const path = pathOf("tutor");
  const step = path && (stepAt(path, position) ?? path.steps.at(-1));
  return step ? [step.start, step.end] : [0, 0];
}

/** The stickers that do not matter yet: all but the centres, and the pieces that are home in the two lower layers. */
function unbuilt(state) {
  const all = stickers(TAUGHT_SIZE);
  const pieceOf = ({ centre }) => centre.map(Math.sign).join();
  const isWrong = (index) => state[index] !== state[index - (index % 9) + 4];
  const loose = all.filter(({ face }, index) => isWrong(index) || (face === "U" && index !== 4)).map(pieceOf);
  return [...all.keys()].filter((index) => loose.includes(pieceOf(all[index])));
}

/** What the lesson marks on the cube as it is now, and whether it is best seen from below. */
export function lessonView() {
  const path = pathOf("tutor");
  const step = path && stepAt(path);
  if (!step) return {};
  const made = [...path.moves.slice(step.start, path.position), ...path.detour];
  const lit = carried(step.lit, made, TAUGHT_SIZE);
  const target = carried(step.target, made.filter(isRotation), TAUGHT_SIZE);
  const dim = unbuilt(game().state).filter((index) => !lit.includes(index));
  return { lit, target, dim, fromBelow: path.stages[step.stage].from_below };
}

function showStep(path) {
  const { stages, steps, position, detour } = path;
  const step = stepAt(path);
  const stage = step?.stage ?? stages.length;
  const opensStep = position === (step?.start ?? position) && !detour.length;
  const opensStage = opensStep && steps.findLast(({ end }) => end <= position)?.stage !== stage;
  byId("tutor-aim").textContent = [opensStage && stages[stage - 1]?.done, stages[stage]?.aim].filter(Boolean).join(" ");
  const { title, formula, why } = step ?? THE_END;
  byId("tutor-title").textContent = formula ? `${title}: formula ${formula}` : title;
  say(byId("tutor-why"), isAstray(path) ? null : why);
  byId("tutor-why").classList.toggle("past", !opensStep);
  byId("tutor-all").disabled = !step;
  byId("tutor-stages").replaceChildren(
    ...stages.map(({ name }, index) => element("li", { class: index < stage ? "made" : index === stage && "next" }, capitalised(name))),
  );
}

async function showFormulas() {
  formulas = [];
  ({ formulas } = await get("cube/layers").catch(() => ({ formulas: null })));
  byId("tutor-formulas").replaceChildren(
    ...(formulas ?? []).map(({ name, moves, use }) =>
      element(
        "button",
        { type: "button", class: "formula", onclick: () => turnByHand(words(moves)) },
        element("b", {}, name),
        element("code", {}, moves),
        element("small", {}, capitalised(use)),
      ),
    ),
  );
}

export const lessonPlayer = guide("tutor", byId("tutor-player"), teach, stretchAt);

onChange(() => {
  const path = pathOf("tutor");
  byId("tutor-lesson").hidden = size() !== TAUGHT_SIZE;
  byId("tutor-unavailable").hidden = size() === TAUGHT_SIZE;
  byId("tutor-step").hidden = byId("tutor-progress").hidden = !path;
  byId("tutor-start").hidden = Boolean(path && stepAt(path));
  byId("tutor-start").textContent = isSolved(game().state) ? "Scramble and teach me" : "Teach me this cube";
  if (path) showStep(path);
  if (helper() === "tutor" && !formulas) showFormulas();
});

byId("tutor-notation").open = !game().path?.steps;
byId("tutor-start").onclick = action(teach);
byId("tutor-all").onclick = () => lessonPlayer.play(game().path.moves.length);
byId("tutor-end").onclick = () => change({ path: null });
for (const button of byId("tutor-notation").querySelectorAll("button")) button.onclick = () => turnByHand([button.value]);
