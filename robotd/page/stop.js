// Stop: the daemon confirms it within a second, or the page says to use the robot's own button.

import { makeWay, on } from "./api.js";
import { byId, notify, say } from "./dom.js";
import { postStop } from "./store.js";

const MAKE_WAY_MILLISECONDS = 300;
const ALARM_MILLISECONDS = 900;
const ALARM = "Stop is not confirmed, and the robot may still be moving. Press the robot's own stop button, or cut its power.";

const alarm = byId("stop-alarm");

/** Never held back as a repeated press, as other controls are: every press sends a stop. */
export async function stop() {
  const raise = () => say(alarm, ALARM);
  const timers = [setTimeout(makeWay, MAKE_WAY_MILLISECONDS), setTimeout(raise, ALARM_MILLISECONDS)];
  try {
    const { connected } = await postStop();
    if (!connected) notify("robotd has no connection to the robot. If it is moving, press its own stop button.", "bad");
    else notify(alarm.hidden ? "The robot has stopped." : "Stop has now reached the robot, and it has stopped.");
    say(alarm, null);
  } catch {
    raise();
  } finally {
    timers.forEach(clearTimeout);
  }
}

on("online", () => alarm.hidden || stop());
