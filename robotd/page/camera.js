// A live camera with its sampled patches drawn over it.

import { getBlob, loadPicture, pause } from "./api.js";
import { byId, element, shape } from "./dom.js";

const FRAME_MILLISECONDS = 160;
const RETRY_MILLISECONDS = 1500;

export class LiveCamera {
  #image;
  #patches = shape("path", { class: "patches" });

  constructor(camera) {
    this.path = `cameras/${encodeURIComponent(camera.name)}`;
    this.#image = element("img", { alt: `Camera ${camera.name}` });
    this.overlay = shape("svg", { viewBox: `0 0 ${camera.width} ${camera.height}` }, this.#patches);
    this.node = element(
      "figure",
      { class: "camera", style: { "aspect-ratio": `${camera.width} / ${camera.height}` } },
      this.#image,
      this.overlay,
      element("figcaption", {}, camera.name),
    );
    this.showPatches(camera.patches);
    this.#follow();
  }

  showPatches(patches) {
    const squares = patches.map(({ x, y, radius }) => {
      const side = 2 * radius + 1;
      return `M${x - radius} ${y - radius}h${side}v${side}h${-side}z`;
    });
    this.#patches.setAttribute("d", squares.join(""));
  }

  // One frame at a time, and only while in sight: a slow link then gets fewer frames instead of a backlog.
  async #follow() {
    await pause(0);
    while (this.node.isConnected) {
      if (this.node.offsetParent && !document.hidden) {
        const failed = await loadPicture(this.#image, `${this.path}/frame.jpg`).then(() => false, () => true);
        this.node.classList.toggle("dark", failed);
        if (failed) await pause(RETRY_MILLISECONDS);
      }
      await pause(FRAME_MILLISECONDS);
    }
  }
}

function enlarge(image) {
  byId("enlarged-title").textContent = image.alt;
  byId("enlarged-picture").src = image.src;
  byId("enlarged").show();
}

/** Fills a box with the pictures kept from a job's scans. Pressing one enlarges it. */
export async function showPictures(box, job) {
  for (const image of box.querySelectorAll("img")) URL.revokeObjectURL(image.src);
  const images = job.pictures.map((name) => element("img", { alt: `What was sampled: ${name}` }));
  box.replaceChildren(...images.map((image) => element("button", { type: "button", title: "Enlarge", onclick: () => enlarge(image) }, image)));
  for (const [index, image] of images.entries()) {
    image.src = URL.createObjectURL(await getBlob(`jobs/${job.id}/pictures/${encodeURIComponent(job.pictures[index])}`));
  }
}
