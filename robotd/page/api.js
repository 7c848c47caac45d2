// Talks to the daemon. The token travels in a header, never in a cookie or an address,
// so the event stream, pictures and downloads all go through fetch.

import { element } from "./dom.js";

const TOKEN_KEY = "robotd-token";
const RETRY_MILLISECONDS = 1000;
const SILENCE_MILLISECONDS = 12000; // the daemon writes at least every 5 s

/** Carries the daemon's events, plus `online`, `offline` and `unauthorised`. */
const events = new EventTarget();
const announce = (type, detail) => events.dispatchEvent(new CustomEvent(type, { detail }));

export const on = (type, listener) => events.addEventListener(type, ({ detail }) => listener(detail));
export const rememberToken = (token) => localStorage.setItem(TOKEN_KEY, token);

async function send(path, { method = "GET", body, file, signal } = {}) {
  const token = localStorage.getItem(TOKEN_KEY);
  const headers = { "Content-Type": file ? "application/octet-stream" : "application/json" };
  if (token && /^[!-~]+$/.test(token)) headers.Authorization = `Bearer ${token}`;
  const reply = await fetch(`api/${path}`, { method, headers, signal, body: file ?? (body && JSON.stringify(body)) }).catch(() => {
    throw new Error("The daemon does not answer. Is robotd still running?");
  });
  if (reply.ok) return reply;
  if (reply.status === 401) announce("unauthorised", { hadToken: Boolean(token) });
  const { detail } = await reply.json().catch(() => ({}));
  throw new Error(detail ?? `The daemon answered with error ${reply.status}.`);
}

export const get = async (path) => (await send(path)).json();
export const post = async (path, body = {}) => (await send(path, { method: "POST", body })).json();
export const patch = async (path, body) => (await send(path, { method: "PATCH", body })).json();
export const upload = async (path, file) => (await send(path, { method: "POST", file })).json();
export const getBlob = async (path) => (await send(path)).blob();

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

async function readStream(connection) {
  let watchdog = setTimeout(() => connection.abort(), SILENCE_MILLISECONDS);
  const reply = await send("events", { signal: connection.signal });
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  announce("online");
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => connection.abort(), SILENCE_MILLISECONDS);
    const lines = (unread + chunk.value).split("\n");
    unread = lines.pop();
    for (const line of lines.filter((text) => text.startsWith(": clock_seconds"))) announce("clock", Number(line.split(" ").at(-1)));
    for (const line of lines.filter((text) => text.startsWith("data:"))) {
      const event = JSON.parse(line.slice("data:".length));
      announce(event.type, event);
    }
  }
}

/** Follows the event stream for as long as the page is open. */
export async function followEvents() {
  let connection;
  // A browser opens six connections to a host at most. Hidden tabs give theirs up, so that Stop always has one.
  document.addEventListener("visibilitychange", () => document.hidden && connection?.abort());
  for (;;) {
    if (document.hidden || document.querySelector("#sign-in[open]")) {
      await pause(100);
      continue;
    }
    connection = new AbortController();
    await readStream(connection).catch(() => {});
    announce("offline");
    await pause(RETRY_MILLISECONDS);
  }
}
