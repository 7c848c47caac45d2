// The frame around the views: navigation, the status in the header, Stop, and signing in.

import { on, rememberToken } from "./api.js";
import { byId, capitalised, ignoreStrayClicks, say } from "./dom.js";
import { stop } from "./stop.js";
import { watch } from "./store.js";
import { followEvents } from "./stream.js";
import { show } from "./views/by-hand.js";
import { doubt } from "./views/doubt.js";
import { history } from "./views/history.js";
import "./views/next-step.js";
import { play } from "./views/play.js";
import { run } from "./views/run.js";
import { setup } from "./views/setup.js";

const VIEWS = { run, doubt, show, play, history, setup };
const PARTS_OF_RUN = ["doubt", "show"];
const TONES = { idle: "good", busy: "active", stopped: "warn", fault: "bad", disconnected: "warn", offline: "bad", connecting: "" };
const OFFLINE = "The robot does not answer, so Stop here cannot reach it. Trying again…";

let shownView = null;

const closeDialogs = () => document.querySelectorAll("dialog[open]:not(#sign-in)").forEach((dialog) => dialog.close());

function showView() {
  const wanted = location.hash.slice(1);
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "run";
  closeDialogs();
  shownView?.leave?.();
  shownView = VIEWS[name];
  for (const id of Object.keys(VIEWS)) byId(id).hidden = id !== name;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${PARTS_OF_RUN.includes(name) ? "run" : name}` ? "page" : null;
  }
  scrollTo(0, 0);
  shownView.enter?.();
}

function showStatus([status, trouble]) {
  byId("status").className = `pill ${TONES[status]}`;
  byId("status").textContent = capitalised(status);
  byId("trouble").className = `banner ${TONES[status]}`;
  say(byId("trouble"), trouble);
  document.title = `${capitalised(status)} · robotd`;
}

function statusOf({ link, linkProblem, status, detail }) {
  if (link === "online") return [status, detail];
  return [link, link === "offline" && !byId("sign-in").open ? (linkProblem ?? OFFLINE) : null];
}

watch(statusOf, showStatus, { early: true });
watch(
  ({ machine, port }) => ({ machine, port }),
  ({ machine, port }) => {
    byId("machine").textContent = machine.name;
    byId("machine").title = port;
    document.body.classList.toggle("no-camera", !machine.cameras.length);
  },
);
on("unauthorised", ({ hadToken }) => {
  say(byId("sign-in-problem"), hadToken ? "That is not this robot's token." : null);
  byId("sign-in").show();
});

byId("sign-in").onsubmit = ({ target }) => rememberToken(target.token.value.trim());
byId("stop").onclick = stop;
addEventListener("hashchange", showView);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.repeat) {
    stop();
    closeDialogs();
  } else if (!event.target.matches("input, select")) shownView.press?.(event);
});

ignoreStrayClicks();
showView();
followEvents();
