// Set up: each camera's points are found or dragged, previewed, saved and passed.

import { patch, post } from "../api.js";
import { LiveCamera } from "../camera.js";
import { byId, element, notify, say } from "../dom.js";
import { CameraPoints } from "./camera-points.js";
import { button, inTurn, pass, showFindings, showVerdict, unsavedWork } from "./checklist.js";

const differing = (points, saved) => Object.fromEntries(Object.entries(points ?? {}).filter(([name, at]) => String(at) !== String(saved[name] ?? null)));

class CameraEditor {
  #camera;
  #passed;
  #work;
  #live;
  #points;
  #problem = element("p", { class: "banner bad", role: "alert", hidden: true });
  #note = element("p", { class: "muted", role: "status", hidden: true });
  #unsaved = element("p", { class: "warnings" });
  #saveButton = button("Save points", () => this.#save(), { class: "primary" });
  #revertButton = button("Revert", () => this.#edit({}));
  #passButton = button("", () => pass("cameras", this.#camera.name));

  constructor(camera) {
    this.#work = unsavedWork(`camera-${camera.name}`);
    this.#live = new LiveCamera(camera);
    this.#points = new CameraPoints(this.#live.node, camera, (key, name, points) => this.#edit({ ...this.#edits, [key]: { ...this.#edits[key], [name]: points } }));
    const buttons = element("div", { class: "even wrapping" }, button("Find the cube", () => this.#find()), this.#saveButton, this.#revertButton, this.#passButton);
    this.node = element("div", { class: "aiming" }, this.#points.node, element("div", { class: "stack" }, buttons, this.#problem, this.#unsaved, this.#note));
  }

  /** The points that differ from the saved ones, as the daemon takes them. A corner that is null is to go. */
  get #edits() {
    const { corners, adjust } = this.#work.load() ?? {};
    return { corners: differing(corners, this.#camera.view), adjust: differing(adjust, this.#camera.adjust) };
  }

  get unsaved() {
    return Object.values(this.#edits).flatMap(Object.keys);
  }

  show(camera = this.#camera, passed = this.#passed) {
    [this.#camera, this.#passed] = [camera, passed];
    const { corners, adjust } = this.#edits;
    this.#work.save({ corners, adjust }); // a point that is back at its saved place must follow that from now on
    const unsaved = this.unsaved;
    const view = Object.fromEntries(Object.entries({ ...camera.view, ...corners }).filter(([, pixel]) => pixel));
    this.#points.show(view, { ...camera.adjust, ...adjust }, unsaved);
    say(this.#unsaved, unsaved.length ? `Unsaved: ${unsaved.join(", ")}` : null);
    this.#saveButton.disabled = this.#revertButton.disabled = !unsaved.length;
    this.#passButton.disabled = unsaved.length > 0 || Boolean(passed);
    this.#passButton.textContent = passed ? "Checked" : "The squares fit";
    this.#preview();
  }

  #edit(edits) {
    this.#work.save(edits);
    say(this.#note, null);
    this.show();
    this.node.dispatchEvent(new Event("change", { bubbles: true }));
  }

  // The daemon derives the patches, so that the page shows exactly what a scan would sample.
  #preview = inTurn(async () => {
    const asked = this.unsaved.length && post(`${this.#live.path}/preview`, this.#edits).catch((error) => ({ patches: [], problem: error.message }));
    const { patches, problem } = (await asked) || this.#camera;
    this.#live.showPatches(patches);
    say(this.#problem, problem);
    this.#saveButton.disabled = Boolean(problem) || !this.unsaved.length;
  });

  // Points that were dragged roughly into place tell the daemon which corner is which.
  async #find() {
    const found = await post(`${this.#live.path}/find`, this.#problem.hidden ? this.#edits : {});
    const gone = Object.fromEntries(Object.keys(this.#camera.view).map((corner) => [corner, null]));
    this.#edit({ ...this.#edits, corners: { ...gone, ...found.view } });
    this.#note.className = found.names_guessed ? "banner warn" : "muted";
    say(this.#note, ["Found the cube. Save the points if they lie on its corners.", ...found.notes].join(" "));
  }

  async #save() {
    this.#camera = await patch(this.#live.path, this.#edits);
    this.#edit({});
    notify(`Saved the points of camera ${this.#camera.name}.`);
  }
}

let editors = [];
let drawn = null;

export function showCameras(cameras, passed, findings) {
  const frames = JSON.stringify(cameras.map(({ name, width, height }) => [name, width, height]));
  if (frames !== drawn) {
    [drawn, editors] = [frames, cameras.map((camera) => new CameraEditor(camera))];
    byId("setup-cameras").replaceChildren(...editors.map(({ node }) => node));
  }
  editors.forEach((editor, index) => editor.show(cameras[index], passed[cameras[index].name] ?? false));
  showFindings(byId("cameras-findings"), findings);

  const count = cameras.filter(({ name }) => passed[name]).length;
  const any = (status) => findings.some((finding) => finding.status === status);
  byId("setup-cameras").onchange = () => {
    if (any("problem")) showVerdict("cameras", "To mend", "bad");
    else if (editors.some(({ unsaved }) => unsaved.length)) showVerdict("cameras", "Unsaved", "warn");
    else showVerdict("cameras", `${count} of ${cameras.length} checked`, any("warning") ? "warn" : count === cameras.length ? "good" : "");
  };
  byId("setup-cameras").onchange();
}
