// Small helpers for building the page. Text only ever enters it as text nodes, never as markup.

const SVG = "http://www.w3.org/2000/svg";
const NOTICE_MILLISECONDS = { good: 3500, bad: 9000 };

export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach((property) => node.style.setProperty(...property));
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.filter((child) => child != null && child !== false));
  return node;
}

export const element = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const shape = (tag, attributes = {}, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);
export const icon = (name) => shape("svg", { class: "icon", "aria-hidden": "true" }, shape("use", { href: `#icon-${name}` }));

/** Shows a message, or hides its box when there is none. */
export function say(node, text) {
  node.textContent = text ?? "";
  node.hidden = !text;
}

let noticeTimer;

export function notify(text, tone = "good") {
  const notice = byId("notice");
  notice.className = tone;
  say(notice, text);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => say(notice, null), NOTICE_MILLISECONDS[tone]);
}

/** Wraps a handler so that its control looks busy meanwhile and a failure is shown, not lost. */
export function action(handler) {
  return async (event) => {
    const control = event?.submitter ?? event?.currentTarget;
    if (event?.type === "submit") event.preventDefault();
    if (control?.classList.contains("waiting")) return;
    control?.classList.add("waiting");
    try {
      await handler(event);
    } catch (error) {
      notify(error.message, "bad");
    } finally {
      control?.classList.remove("waiting");
    }
  };
}

/** The second half of a double click never presses a button that the first half has brought under the pointer, but for Stop. */
export function ignoreStrayClicks() {
  let first = null;
  const onClick = (event) => {
    const button = event.target.closest("button");
    if (event.detail < 2) return (first = { button, x: event.clientX, y: event.clientY });
    // Quick taps on two neighbours also count as a double click, but the second button is not where the first tap was.
    if (!first || button === first.button || button?.id === "stop" || !button?.contains(document.elementFromPoint(first.x, first.y))) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", onClick, { capture: true });
}

/** Makes a group of buttons behave as one choice; `onChoose` gets the pressed button's value. */
export function choices(root, onChoose) {
  const mark = (value) => {
    for (const button of root.children) button.setAttribute("aria-pressed", button.value === String(value));
  };
  root.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (!button) return;
    mark(button.value);
    onChoose(button.value);
  });
  return mark;
}

/** Scrolls a list to one of its items without moving the page, as scrollIntoView would. */
export function keepInView(list, item) {
  if (item) list.scrollTop = item.offsetTop - (list.clientHeight - item.offsetHeight) / 2;
}

function clockText(seconds) {
  const hundredths = Math.round(seconds * 100);
  if (hundredths < 6000) return (hundredths / 100).toFixed(2);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

export function durationText(seconds) {
  if (seconds == null) return "–";
  if (seconds < 0.1995) return `${Math.round(seconds * 1000)} ms`;
  return seconds < 59.995 ? `${clockText(seconds)} s` : clockText(seconds);
}

export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export class Stopwatch {
  #node;
  #startedAt = 0;
  #timer = null;

  constructor(node) {
    this.#node = node;
  }

  get running() {
    return this.#timer !== null;
  }

  get seconds() {
    return (performance.now() - this.#startedAt) / 1000;
  }

  start(elapsedSeconds = 0) {
    this.#startedAt = performance.now() - elapsedSeconds * 1000;
    this.#timer ??= setInterval(() => (this.#node.textContent = clockText(this.seconds)), 47);
  }

  hold(seconds) {
    clearInterval(this.#timer);
    this.#timer = null;
    this.#node.textContent = clockText(seconds);
  }
}
