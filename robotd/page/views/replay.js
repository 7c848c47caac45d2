// One job of the history: what went wrong in it, the moves that it made, and its pictures.

import { get } from "../api.js";
import { showPictures } from "../camera.js";
import { USUAL_SCHEME } from "../cube/colours.js";
import { words } from "../cube/model.js";
import { Player } from "../cube/player.js";
import { SolidCube } from "../cube/solid.js";
import { byId, counted } from "../dom.js";
import { pillOf, showLegend, showNotes } from "./jobs.js";

const solid = new SolidCube(byId("replay-cube"));
const player = new Player(byId("replay-player"), (move, milliseconds) => solid.turn([move], milliseconds));

/** An older robotd recorded the whole plan of a job that was cut short. Its moves take longer than the job moved for. */
function extentOf({ status, move_count: count, motion_seconds: planned, stage_seconds: { motion = 0 } }) {
  if (!["stopped", "failed"].includes(status) || !count) return "";
  return planned > motion ? " It may not have made all of these moves." : ` It ended after ${counted(count, "move")}.`;
}

export async function openJob(id) {
  const job = await get(`jobs/${id}`);
  const replay = job.steps.length || job.state ? await get(`jobs/${id}/replay`) : null;
  byId("replay-title").textContent = `Job ${id} · ${job.kind}`;
  byId("replay-outcome").replaceChildren(pillOf(job));
  byId("replay-machine").textContent = `On ${job.machine}.${extentOf(job)}`;
  byId("replay-command").textContent = `robotd simulate --job ${id}`;
  byId("replay-motion").hidden = !replay;
  byId("replay-player").hidden = !replay?.moves;
  showNotes(byId("replay-notes"), job);
  showLegend(byId("replay-stages"), job.stage_seconds);
  if (replay) solid.show(replay.state, { ...USUAL_SCHEME, ...job.colors });
  player.load(words(replay?.moves));
  byId("replay").show();
  await showPictures(byId("replay-pictures"), job);
}

byId("replay").onclose = () => player.pause();
