// Talks to the daemon. The token travels in a header, never in a cookie or an address,
// so the event stream, pictures and downloads all go through fetch.

import { element } from "./dom.js";

const TOKEN_KEY = "robotd-token";
const MAKE_WAY_FOR_MILLISECONDS = 1000;

/** Carries the daemon's events, plus `online`, `offline`, `clock` and `unauthorised`. */
const events = new EventTarget();
const otherWindows = new BroadcastChannel("robotd-make-way");
let reading = new AbortController();

export const announce = (type, detail) => events.dispatchEvent(new CustomEvent(type, { detail }));
export const on = (type, listener) => events.addEventListener(type, ({ detail }) => listener(detail));
export const rememberToken = (token) => localStorage.setItem(TOKEN_KEY, token);

/** A refusal. If it is of an impossible cube, `stickers` is that cube and `marked` are the places that it names. */
function refusal(status, { detail, stickers, sticker_indexes: marked = [] }) {
  const words = status === 401 ? "This robot needs its token first." : (detail ?? "robotd could not do that. Its log says why.");
  return Object.assign(new Error(words), { status, stickers, marked });
}

const changesNothing = (path, { method = "GET" }) => method === "GET" || path.startsWith("cube/");

export async function send(path, { method = "GET", body, file, signal } = {}) {
  const token = localStorage.getItem(TOKEN_KEY);
  const headers = { "Content-Type": file ? "application/octet-stream" : "application/json" };
  if (token && /^[!-~]+$/.test(token)) headers.Authorization = `Bearer ${token}`;
  if (changesNothing(path, { method })) signal ??= reading.signal;
  const reply = await fetch(`api/${path}`, { method, headers, signal, body: file ?? (body && JSON.stringify(body)) }).catch(() => {
    throw new Error(signal?.aborted ? "The robot did not answer in time. Check the connection." : "The robot does not answer. Is robotd still running?");
  });
  if (reply.ok) return reply;
  if (reply.status === 401) announce("unauthorised", { hadToken: Boolean(token) });
  throw refusal(reply.status, await reply.json().catch(() => ({})));
}

/** A request that made way for Stop is made again, or its view would go on showing the past. */
async function answerTo(path, options, read = (reply) => reply.json()) {
  for (;;) {
    const { signal } = reading;
    try {
      return await read(await send(path, options));
    } catch (error) {
      if (!signal.aborted || !changesNothing(path, options)) throw error;
    }
    await pause(MAKE_WAY_FOR_MILLISECONDS);
  }
}

export const get = (path) => answerTo(path, {});
export const post = (path, body = {}, signal) => answerTo(path, { method: "POST", body, signal });
export const patch = (path, body) => answerTo(path, { method: "PATCH", body });
export const upload = (path, file) => answerTo(path, { method: "POST", file });
export const getBlob = (path) => answerTo(path, {}, (reply) => reply.blob());

function dropReading() {
  reading.abort();
  reading = new AbortController();
}

/** A browser opens six connections to a host at most. This frees them, in every window, of requests that change nothing. */
export function makeWay() {
  dropReading();
  otherWindows.postMessage(null);
}

otherWindows.onmessage = dropReading;

export async function download(path, name) {
  const href = URL.createObjectURL(await getBlob(path));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** Points an image at a picture from the daemon, and frees the one it showed before. */
export async function loadPicture(image, path) {
  const previous = image.src;
  image.src = URL.createObjectURL(await getBlob(path));
  await image.decode().catch(() => {});
  URL.revokeObjectURL(previous);
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
