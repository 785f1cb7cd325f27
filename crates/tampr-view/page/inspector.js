// The card that says what was clicked, and where that is, as a scene file would write it.

import { add, rpyOf } from "#math";
import { byId, write } from "#panel";

/** @type {(values: number[]) => string} */
const listed = (values) => `[${values.map((value) => Number(value.toFixed(4)) + 0).join(", ")}]`;

/** @type {(replay: Replay, moment: Moment, picked: Picked | undefined) => void} */
export function inspect(replay, moment, picked) {
  byId("inspector", HTMLElement).hidden = !picked;
  if (!picked) return;
  const { kind, index, point } = picked;
  const [pose, body] = [moment[kind][index], replay.bodies[index]];
  const sort = {
    links: "link",
    regions: "region",
    bodies: body?.isMovable ? "movable" : body?.joint ? "jointed" : "fixed",
  };
  write("picked-name", replay[kind][index].name);
  write("picked-kind", sort[kind]);
  write("picked-pose", `position = ${listed(add(pose, replay.origin))}\nrpy = ${listed(rpyOf(pose))}`);
  write("picked-point", `Clicked at ${listed(add(point, replay.origin))}`);
}
