// Coordinate frames, for writing a scene: the world's axes with a scale, each tool's frame, and the named poses.

import { add, compose, rotate, scale, translation } from "#math";

const AXES = [
  { name: "x", unit: [1, 0, 0], color: [0.86, 0.2, 0.2] },
  { name: "y", unit: [0, 1, 0], color: [0.13, 0.62, 0.25] },
  { name: "z", unit: [0, 0, 1], color: [0.16, 0.38, 0.9] },
];
/** The axes of a tool or a pose are this many pixels long, and the world's are at most this long. */
const PIXELS = { small: 42, world: 260 };

/** @typedef {{ key: string, name: string, pose: Pose, length: number, isScale: boolean }} Frame */

/** The frames that are switched on. `pixel` is its size in metres. @type {(replay: Replay, moment: Moment, shown: Shown, pixel: number) => Frame[]} */
export function framesOf({ origin, tools, poses }, moment, shown, pixel) {
  const small = { length: PIXELS.small * pixel, isScale: false };
  const ofTools = tools.map(({ link, pose }, index) => ({
    key: `tool ${index}`,
    name: "tool",
    pose: compose(moment.links[link], pose),
    ...small,
  }));
  const world = { key: "world", name: "", pose: translation(scale(origin, -1)), isScale: true };
  return [
    ...(shown.tool ? ofTools : []),
    ...(shown.poses ? poses.map((pose, index) => ({ key: `pose ${index}`, ...pose, ...small })) : []),
    ...(shown.axes ? [{ ...world, length: roundLength(PIXELS.world * pixel) }] : []),
  ];
}

/** Three rods, and on a scale a tick at each fifth of them. @type {(batch: import("#gl").Batch, frame: Frame, pixel: number) => void} */
export function addFrame(batch, { pose, length, isScale }, pixel) {
  for (const { unit, color } of AXES) {
    /** @type {(share: number, along: number, across: number) => void} */
    const block = (share, along, across) => {
      const size = add([across, across, across], unit, along - across);
      batch.add(compose(pose, translation(scale(unit, share * length))), size, color);
    };
    block(0.5, length, 2 * pixel);
    for (const tick of isScale ? [1, 2, 3, 4, 5] : []) block(tick / 5, 1.5 * pixel, 6 * pixel);
  }
}

/** A frame's name at its origin, or a scale's length at the end of each axis. @type {(frame: Frame) => { key: string, text: string, point: Vector, isBelow: boolean }[]} */
export function captionsOf({ key, name, pose, length, isScale }) {
  if (!isScale) return [{ key, text: name, point: pose, isBelow: true }];
  return AXES.map(({ name, unit }) => {
    const text = `${name} = ${length} m`;
    return { key: text, text, point: add(pose, rotate(pose, unit), length), isBelow: name === "x" };
  });
}

/** The greatest of 1, 2 and 5 times a power of ten that is at most this. @type {(most: number) => number} */
function roundLength(most) {
  const power = Math.floor(Math.log10(most));
  return [5, 2, 1].map((digit) => Number(`${digit}e${power}`)).find((length) => length <= most) ?? most;
}
