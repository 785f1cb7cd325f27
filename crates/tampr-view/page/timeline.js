// Where everything is at any time.

import { IDENTITY, add, compose, length, rotation, scale, translation } from "#math";

const TRAIL_SAMPLES = 300;
const MOST_TRAIL_DOTS = 150;
/** A step is framed by this many pieces of each thing, with this much room around them. */
const MOST_FRAMED = 4;
const MARGIN = [0.06, 0.06, 0.06];
const ROAM_SAMPLES = 60;
const BASE_ROOM = [0.35, 0.35, 0];
/** What a step reveals is shown this many seconds before its end, while the robot stands still. */
const GLANCE = 0.25;

/** Whether a switch that starts off and flips at these times is on. @type {(flips: number[], time: number) => boolean} */
export const isOn = (flips, time) => flips.filter((flip) => flip <= time).length % 2 === 1;

export class Timeline {
  /** @type {Map<Step, Vector[]>} */
  #trails = new Map();
  #replay;
  #trailSpacing;

  /** @param {Replay} replay @param {number} trailSpacing */
  constructor(replay, trailSpacing) {
    this.#replay = replay;
    this.#trailSpacing = trailSpacing;
    this.duration = replay.motion[replay.motion.length - 1][0];
  }

  /** @param {number} time @param {Finding | undefined} finding @returns {Moment} */
  at(time, finding) {
    const { bodies, regions, steps } = this.#replay;
    const channels = this.#channelsAt(time);
    const links = this.#linksAt(channels);
    const poses = this.#bodiesAt(time, channels, links);
    const regionPoses = regions.map(({ parent, pose }) => (parent === null ? pose : compose(poses[parent], pose)));
    const underWay = steps.filter(({ span }) => span[0] <= time && time < span[1]);
    // A fault at the very end of a step belongs to that step, though the next one begins then.
    const faulty = finding?.time === time && finding.step !== null ? steps[finding.step] : undefined;
    const step = faulty ?? underWay.at(-1) ?? steps.findLast(({ span }) => span[0] <= time);
    const current = faulty || underWay.length === 0 ? (step ? [step] : []) : underWay;
    const isAbsent = bodies.map((body) => isOn(body.absences, time));
    const trail = time > 0 && time < this.duration ? current.flatMap((it) => this.#trail(it)) : [];
    const entries = this.#replay.episode?.entries ?? [];
    const entry = entries[steps.filter(({ span }) => span[1] - GLANCE <= time).length];
    const isLooking = Boolean(step && entries[steps.indexOf(step) + 1]?.isLook);
    return {
      time,
      links,
      bodies: poses,
      regions: regionPoses,
      isAbsent,
      step,
      steps: current,
      trail,
      finding,
      entry,
      isLooking,
    };
  }

  /** Points around the places that the robots drive through. @returns {Vector[]} */
  roamed() {
    const { bases, tools } = this.#replay;
    const times = Array.from(
      { length: bases.length > 0 ? ROAM_SAMPLES : 0 },
      (_, at) => (this.duration * (at + 1)) / ROAM_SAMPLES,
    );
    const places = times
      .map((time) => this.#linksAt(this.#channelsAt(time)))
      .flatMap((links) => [...bases, ...tools.map((tool) => tool.link)].map((link) => links[link]));
    return places.flatMap((place) => [-1, 1].map((side) => add(place, BASE_ROOM, side)));
  }

  /** Points around all that moves in a step: the robot at either end, its way, and the step's body. @param {Step} step @returns {Vector[]} */
  extentOf(step) {
    const { links, bodies } = this.#replay;
    /** @type {(pose: Pose, pieces: Piece[]) => Vector[]} */
    const around = (pose, pieces) =>
      pieces.flatMap(({ pose: local, size }) =>
        [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => {
          const corner = size.map((side, axis) => side * (((bits >> axis) & 1) - 0.5));
          return compose(compose(pose, local), translation(corner));
        }),
      );
    const ends = step.span.map((time) => this.at(time, undefined));
    const points = ends.flatMap((moment) => [
      ...links.flatMap(({ pieces }, index) => around(moment.links[index], pieces.slice(0, MOST_FRAMED))),
      ...(step.body === null ? [] : around(moment.bodies[step.body], bodies[step.body].pieces.slice(0, MOST_FRAMED))),
    ]);
    return [...points, ...this.#trail(step)].flatMap((point) => [-1, 1].map((side) => add(point, MARGIN, side)));
  }

  /** @param {number[]} channels @returns {Pose[]} */
  #linksAt(channels) {
    /** @type {Pose[]} */
    const poses = [];
    for (const { parent, pose, joint } of this.#replay.links) {
      poses.push(moved(compose(parent === null ? IDENTITY : poses[parent], pose), joint, channels));
    }
    return poses;
  }

  /** @param {number} time @param {number[]} channels @param {Pose[]} links @returns {Pose[]} */
  #bodiesAt(time, channels, links) {
    /** @type {Pose[]} */
    const poses = [];
    for (const { parent, pose, joint } of this.#replay.bodies) {
      poses.push(moved(typeof parent === "number" ? compose(poses[parent], pose) : pose, joint, channels));
    }
    for (const { time: since, body, link, carrier, pose, fall } of this.#replay.placements) {
      if (since > time) break;
      const parent = link !== undefined ? links[link] : carrier !== undefined ? poses[carrier] : IDENTITY;
      poses[body] = compose(parent, pose);
      if (fall && time < fall[1]) poses[body][2] += fall[0] * (1 - ((time - since) / (fall[1] - since)) ** 2);
    }
    return poses;
  }

  /** @param {number} time @returns {number[]} */
  #channelsAt(time) {
    const { motion, tracks } = this.#replay;
    const values = tracks.map((track) => {
      const [[, from], [, to], share] = around(track, time);
      return from + (to - from) * share;
    });
    return [...positionsBetween(...around(motion, time)), ...values];
  }

  /** Evenly spaced points on the way of the tool. @param {Step} step @returns {Vector[]} */
  #trail(step) {
    const known = this.#trails.get(step);
    if (known) return known;
    const [{ link, pose }, [begin, end]] = [this.#replay.tools[step.arms[0] ?? 0], step.span];
    const way = Array.from({ length: TRAIL_SAMPLES + 1 }, (_, sample) =>
      compose(this.#linksAt(this.#channelsAt(begin + ((end - begin) * sample) / TRAIL_SAMPLES))[link], pose),
    );
    const strides = way.slice(1).map((point, index) => add(point, way[index], -1));
    const spacing = Math.max(this.#trailSpacing, strides.reduce((sum, it) => sum + length(it), 0) / MOST_TRAIL_DOTS);
    const dots = [];
    let ahead = spacing;
    for (const [index, stride] of strides.entries()) {
      for (; ahead < length(stride); ahead += spacing) dots.push(add(way[index], stride, ahead / length(stride)));
      ahead -= length(stride);
    }
    this.#trails.set(step, dots);
    return dots;
  }
}

/** A pose after a joint has moved it. @type {(pose: Pose, joint: Joint | null | undefined, channels: number[]) => Pose} */
function moved(pose, joint, channels) {
  if (!joint) return pose;
  const change = scale(joint.rate, channels[joint.channel] - joint.zero);
  return compose(pose, joint.slides ? translation(change) : rotation(change));
}

/**
 * The keys before and after a time, and its share of the way between them. Past the end, both are the last key.
 * @type {<Key extends [number, ...unknown[]]>(keys: Key[], time: number) => [Key, Key, number]}
 */
function around(keys, time) {
  let [before, after] = [0, keys.length];
  while (after - before > 1) {
    const middle = (before + after) >> 1;
    [before, after] = keys[middle][0] <= time ? [middle, after] : [before, middle];
  }
  const [from, to] = [keys[before], keys[after] ?? keys[before]];
  return [from, to, to[0] > from[0] ? (time - from[0]) / (to[0] - from[0]) : 0];
}

/** Joins two points as a controller does. @type {(from: TimedPoint, to: TimedPoint, share: number) => number[]} */
function positionsBetween([since, p0, v0, a0], [until, p1, v1, a1], share) {
  const span = until - since;
  return p0.map((_, joint) => {
    const degree = a0 && a1 ? 5 : 3;
    /** The control points of a Bézier curve, from one end inwards. @type {(p: number, v: number, a?: number) => number[]} */
    const controls = (p, v, a = 0) =>
      [p, p + (v * span) / degree, p + (2 * v * span) / 5 + (a * span * span) / 20].slice(0, (degree + 1) / 2);
    const [head, tail] = [controls(p0[joint], v0[joint], a0?.[joint]), controls(p1[joint], -v1[joint], a1?.[joint])];
    const points = [...head, ...tail.reverse()];
    for (let count = degree; count > 0; count--) {
      for (let at = 0; at < count; at++) points[at] += (points[at + 1] - points[at]) * share;
    }
    return points[0];
  });
}
