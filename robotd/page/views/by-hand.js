// A cube shown by hand, to the robot's camera or in photographs. The daemon catches the faces; this shows how far it is.

import { get, on, pause, post, upload } from "../api.js";
import { LiveCamera } from "../camera.js";
import { FACES } from "../cube/model.js";
import { Net } from "../cube/net.js";
import { action, byId, counted, element, say } from "../dom.js";
import { store } from "../store.js";
import { showPutIn } from "./put-in.js";

const LOOK_MILLISECONDS = 110;
const RETRY_MILLISECONDS = 1000;

const net = new Net(byId("show-net"), () => {});
let scan = null;
let watched = null; // the camera's picture, while the daemon is asked to look through it

const isRead = () => scan.sure || scan.asks_if_mirrored;

function advise(text, tone) {
  byId("show-advice").className = `banner ${tone}`;
  if (byId("show-advice").textContent !== text) say(byId("show-advice"), text); // or a screen reader would repeat it
}

/** In their measured colours, and as they were shown: the advice speaks of them so. */
function showCaughtFaces() {
  const size = scan.size ?? store.machine.size;
  const sticker = (rgb) => element("span", { class: "sticker", style: rgb ? { "--fill": `rgb(${rgb})` } : {} });
  const faces = [...FACES].map((letter) => {
    const face = scan.faces[letter];
    const stickers = (face?.stickers ?? Array(size * size).fill(null)).map(sticker);
    return element("div", { class: `face face-${letter}${face ? "" : " awaited"}`, "data-face": face?.label ?? "" }, ...stickers);
  });
  byId("show-faces").style.setProperty("--size", size);
  byId("show-faces").ariaLabel = `${counted(Object.keys(scan.faces).length, "face")} caught`;
  byId("show-faces").replaceChildren(...faces);
}

async function showScan(latest) {
  scan = latest;
  byId("show-faces").hidden = isRead();
  byId("show-net").hidden = !isRead();
  if (isRead()) {
    net.show(scan.state, scan.colors);
    watch(null);
  } else showCaughtFaces();
  byId("show").classList.toggle("read", isRead());
  byId("show").classList.toggle("sure", scan.sure);
  byId("show-mirror-question").hidden = !scan.asks_if_mirrored;
  byId("show-mirrored").checked = Boolean(scan.mirrored);
  byId("show-repeat").hidden = !scan.repeat_question;
  byId("show-repeat-question").textContent = scan.repeat_question;
  byId("show-limit").textContent = scan.upload_limit_bytes / 1e6;
  advise(scan.sure ? "The cube has been read, and the reading is sure." : scan.advice, scan.sure ? "good" : scan.state ? "warn" : "active");
  await showPutIn(scan.sure ? { state: scan.state, colors: scan.colors } : null).catch((error) => advise(error.message, "bad"));
}

const tell = async (what, body) => showScan(await post(`by-hand/${what}`, body));

/** Looks through a camera until another is chosen, or null. Each look waits for the last, so none piles up. */
async function watch(camera) {
  const picture = (watched = camera && new LiveCamera({ ...camera, patches: [] }).node);
  byId("show-live").replaceChildren(...(picture ? [picture] : []));
  byId("show-live").hidden = !picture;
  if (picture) scrollTo(0, 0); // on a phone the button lies below the picture
  for (const button of byId("show-cameras").children) button.ariaPressed = String(button.value === camera?.name);
  while (picture && picture === watched) {
    const paced = pause(LOOK_MILLISECONDS);
    try {
      const latest = document.hidden ? null : await post("by-hand/look", { camera: camera.name });
      if (latest && picture === watched) await showScan(latest);
    } catch (error) {
      if (picture === watched) advise(error.message, "warn");
      await pause(RETRY_MILLISECONDS);
    }
    await paced;
  }
}

async function sendPictures(files) {
  watch(null);
  byId("show-refused").replaceChildren();
  for (const [index, file] of files.entries()) {
    if (isRead()) break;
    advise(`Reading ${files.length > 1 ? `photograph ${index + 1} of ${files.length}` : "the photograph"}…`, "active");
    try {
      if (file.size > scan.upload_limit_bytes) throw new Error(`"${file.name}" is larger than the limit of ${scan.upload_limit_bytes / 1e6} MB. Send a smaller copy.`);
      await showScan(await upload(`by-hand/pictures?name=${encodeURIComponent(file.name.slice(-255))}`, file));
    } catch (error) {
      byId("show-refused").append(element("li", {}, error.message));
      await showScan(scan);
    }
  }
}

async function refresh() {
  if (byId("show").hidden || !store.machine) return;
  const [cameras, latest] = await Promise.all([get("cameras"), get("by-hand")]);
  const toggle = (camera) => (event) => watch(event.currentTarget.ariaPressed === "true" ? null : camera);
  const button = (camera) => element("button", { type: "button", value: camera.name, onclick: toggle(camera) }, `Show it to camera ${camera.name}`);
  byId("show-cameras").replaceChildren(...cameras.map(button));
  watch(null);
  await showScan(latest);
}

// The header already says when the daemon is gone.
const enter = () => refresh().catch(() => {});

// A phone hides the page while its camera is open, so the photograph arrives just as the page comes online again.
on("online", () => byId("show-choose").disabled || enter());

byId("show-choose").onclick = () => byId("show-files").click();
byId("show-files").onchange = action(async ({ target }) => {
  const files = [...target.files];
  target.value = "";
  byId("show-choose").disabled = true;
  await sendPictures(files).finally(() => (byId("show-choose").disabled = false));
});
byId("show-again").onclick = action(() => {
  byId("show-refused").replaceChildren();
  return tell("start");
});
byId("show-mirrored").onchange = action(({ target }) =>
  tell("mirrored", { mirrored: target.checked }).finally(() => (target.checked = Boolean(scan.mirrored))),
);
byId("show-is-mirrored").onclick = action(() => tell("mirrored", { mirrored: true }));
byId("show-not-mirrored").onclick = action(() => tell("mirrored", { mirrored: false }));
byId("show-count").onclick = action(() => tell("count-both"));

export const show = { enter, leave: () => watch(null) };
