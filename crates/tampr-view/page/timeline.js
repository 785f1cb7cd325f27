// Where everything is at any time.

import { IDENTITY, add, compose, length, rotation, scale, translation } from "#math";

const TRAIL_SAMPLES = 300;
const MOST_TRAIL_DOTS = 150;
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
    const { bodies, handovers, steps } = this.#replay;
    const links = this.#linksAt(time);
    const poses = bodies.map((body) => body.pose);
    for (const { body, link, pose } of handovers.filter((handover) => handover.time <= time)) {
      poses[body] = link === null ? pose : compose(links[link], pose);
    }
    const step = steps.findLast(({ span }) => span[0] <= time);
    const isUnderWay = step && time > 0 && time < this.duration;
    const isAbsent = bodies.map((body) => isOn(body.absences, time));
    const trail = isUnderWay ? this.#trail(step) : [];
    const entries = this.#replay.episode?.entries ?? [];
    const entry = entries[steps.filter(({ span }) => span[1] - GLANCE <= time).length];
    const isLooking = Boolean(step && entries[steps.indexOf(step) + 1]?.isLook);
    return { time, links, bodies: poses, isAbsent, step, trail, finding, entry, isLooking };
  }

  /** @param {number} time @returns {Pose[]} */
  #linksAt(time) {
    const [channels, start] = [this.#channelsAt(time), this.#replay.motion[0][1]];
    /** @type {Pose[]} */
    const poses = [];
    for (const { parent, pose, drive } of this.#replay.links) {
      const still = compose(parent === null ? IDENTITY : poses[parent], pose);
      const change = drive && scale(drive.rate, channels[drive.channel] - start[drive.channel]);
      poses.push(change ? compose(still, (drive.slides ? translation : rotation)(change)) : still);
    }
    return poses;
  }

  /** @param {number} time @returns {number[]} */
  #channelsAt(time) {
    const { motion } = this.#replay;
    let [before, after] = [0, motion.length];
    while (after - before > 1) {
      const middle = (before + after) >> 1;
      [before, after] = motion[middle][0] <= time ? [middle, after] : [before, middle];
    }
    const [since, positions, velocities] = motion[before];
    if (after === motion.length) return positions;
    const [until, , next] = motion[after];
    const [elapsed, share] = [time - since, (time - since) / (until - since)];
    return positions.map((value, at) => value + elapsed * (velocities[at] + ((next[at] - velocities[at]) * share) / 2));
  }

  /** Evenly spaced points on the way of the tool. @param {Step} step @returns {Vector[]} */
  #trail(step) {
    const known = this.#trails.get(step);
    if (known) return known;
    const [{ link, pose }, [begin, end]] = [this.#replay.tool, step.span];
    const way = Array.from({ length: TRAIL_SAMPLES + 1 }, (_, sample) =>
      compose(this.#linksAt(begin + ((end - begin) * sample) / TRAIL_SAMPLES)[link], pose),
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
