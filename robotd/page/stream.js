// Follows the daemon's event stream. All of a browser's windows share one, or six of them would leave Stop no connection.
//
// A window that hears nothing opens a stream, and passes on what it reads. The newest stream wins, because it
// begins with a fresh status: whoever hears a newer one than their own closes theirs.

import { announce, send } from "./api.js";

const RETRY_MILLISECONDS = 1000;
const SILENCE_MILLISECONDS = 5000; // the daemon writes every second
const CLOCK_COMMENT = ": clock_seconds ";

const windows = new BroadcastChannel("robotd-events");
let own = null; // this window's stream, while it has one
let followed = 0; // the rank of the stream that is being listened to
let online = false;
let timer;

function closeOwn() {
  own?.connection.abort();
  own = null;
}

function after(milliseconds, next) {
  clearTimeout(timer);
  timer = setTimeout(next, milliseconds);
}

function lose(reason) {
  closeOwn();
  [followed, online] = [0, false];
  announce("offline", reason);
  after(RETRY_MILLISECONDS, open);
}

function hear(rank, lines) {
  const greets = lines.includes("event: status");
  if (rank < followed || (rank > followed && !greets)) return;
  if (own && own.rank < rank) closeOwn();
  followed = rank;
  after(SILENCE_MILLISECONDS, lose);
  for (const line of lines) {
    if (line.startsWith(CLOCK_COMMENT)) announce("clock", Number(line.slice(CLOCK_COMMENT.length)));
    if (!line.startsWith("data:")) continue;
    const event = JSON.parse(line.slice("data:".length));
    announce(event.type, event);
  }
  if (!online) announce("online");
  online = true;
}

async function read({ rank, connection }) {
  const reply = await send("events", { signal: connection.signal });
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const events = (unread + chunk.value).split("\n\n");
    unread = events.pop();
    const lines = events.flatMap((event) => event.split("\n"));
    windows.postMessage({ rank, lines });
    hear(rank, lines);
  }
}

async function open() {
  closeOwn();
  if (document.hidden || document.querySelector("#sign-in[open]")) return after(100, open);
  const stream = (own = { rank: Math.max(Date.now(), followed + 1) + Math.random(), connection: new AbortController() });
  after(SILENCE_MILLISECONDS, lose);
  const failure = await read(stream).catch((error) => error);
  if (own !== stream) return;
  windows.postMessage({ rank: stream.rank });
  lose(failure?.status ? failure.message : null);
}

/** A hidden window's timers may be slowed or frozen, so it hands the stream to the others. */
function retire() {
  if (own) windows.postMessage({ rank: own.rank });
  lose();
}

/** For as long as the page is open. */
export function followEvents() {
  windows.onmessage = ({ data: { rank, lines } }) => {
    if (document.hidden) return;
    if (lines) hear(rank, lines);
    else if (rank === followed) open();
  };
  document.addEventListener("visibilitychange", () => (document.hidden ? retire() : open()));
  open();
}
