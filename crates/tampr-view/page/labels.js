// Names over the picture. Where two would overlap, the less important moves aside, with a line to its place.

import { clustersOf } from "#belief";
import { captionsOf } from "#frames";
import { add, rotate, transform } from "#math";
import { spine } from "#sight";

const MOST_LABELS = 120;
/** With more of a kind than this, their labels would hide the scene. */
const MOST_KEY = { bodies: 6, regions: 12 };
/** In metres to a pixel: from this far away, the robot is hard to find. */
const DISTANT = 0.02;
const HEIGHT = 21;
/** Where a label may go, in its own widths to the right and its heights upward, the nearest first. */
const PLACES = [0, 1, 2, 3, 4, 5, -2, -3, -4]
  .flatMap((row) => [0, 0.55, -0.55, 1.1, -1.1, 1.7, -1.7].map((column) => [column, row]))
  .sort((a, b) => Math.hypot(2.2 * a[0], a[1]) - Math.hypot(2.2 * b[0], b[1]));

/**
 * It is left out if it has `probes`, and walls hide them all.
 * @typedef {{ key: string, text: string, point: Vector, style: string, rank: number, probes?: Vector[], isBelow?: boolean }} Label
 */

export class Labels {
  /** @type {Map<string, { element: HTMLElement, leader: HTMLElement, width: number }>} */
  #made = new Map();
  #layer;
  #replay;

  /** @param {HTMLElement} layer @param {Replay} replay */
  constructor(layer, replay) {
    this.#layer = layer;
    this.#replay = replay;
  }

  /**
   * @param {Moment} moment @param {import("#camera").Camera} camera @param {string} mode
   * @param {import("#sight").Sight} sight @param {import("#frames").Frame[]} frames
   */
  draw(moment, camera, mode, sight, frames) {
    const [{ matrix }, { clientWidth, clientHeight }] = [camera, this.#layer];
    /** @type {Label[]} */
    const captions = frames.flatMap(captionsOf).map((caption) => ({ ...caption, style: "frame", rank: 6 }));
    /** @type {{ width: number, x: number, y: number }[]} */
    const shown = [];
    const visible = new Set();
    for (const label of mode === "none" ? [] : [...this.#choose(moment, camera, mode === "all"), ...captions]) {
      const [across, up, , depth] = transform(matrix, label.point);
      if (Math.max(Math.abs(across), Math.abs(up)) > depth || shown.length === MOST_LABELS) continue;
      if (label.probes && !label.probes.some((point) => sight.sees(point))) continue;
      const { element, leader, width } = this.#make(label);
      const foot = { x: ((1 + across / depth) * clientWidth) / 2, y: ((1 - up / depth) * clientHeight) / 2 };
      const rise = label.isBelow ? -0.2 : 1.2;
      const places = PLACES.map(([column, row]) => ({
        width,
        x: foot.x + column * width,
        y: foot.y - (rise + 1.05 * row) * HEIGHT,
      }));
      const place = places.find(
        ({ x, y }) =>
          Math.min(x - width / 2, y, clientWidth - x - width / 2, clientHeight - y - HEIGHT) >= 0 &&
          shown.every((it) => Math.abs(it.x - x) > (it.width + width) / 2 || Math.abs(it.y - y) >= HEIGHT),
      );
      if (!place) continue;
      element.className = label.style;
      element.style.translate = `${Math.round(place.x - width / 2)}px ${Math.round(place.y)}px`;
      shown.push(place);
      visible.add(element);
      if (place === places[0]) continue;
      const [x, y] = [place.x - foot.x, place.y + (place.y < foot.y ? HEIGHT - 1 : 0) - foot.y];
      const [translate, turn] = [`${foot.x}px ${foot.y}px`, `${Math.atan2(y, x)}rad`];
      Object.assign(leader.style, { translate, rotate: turn, width: `${Math.hypot(x, y)}px` });
      visible.add(leader);
    }
    for (const part of [...this.#made.values()].flatMap(({ element, leader }) => [element, leader])) {
      part.style.visibility = visible.has(part) ? "" : "hidden";
    }
  }

  /** @param {Label} label */
  #make({ key, text }) {
    let made = this.#made.get(key);
    if (!made) {
      const element = this.#layer.appendChild(Object.assign(document.createElement("span"), { textContent: text }));
      const leader = this.#layer.appendChild(document.createElement("i"));
      this.#made.set(key, (made = { element, leader, width: element.offsetWidth }));
    }
    return made;
  }

  /** The most important first. @param {Moment} moment @param {import("#camera").Camera} camera @param {boolean} isAll @returns {Label[]} */
  #choose(moment, camera, isAll) {
    const [{ bodies, links, regions }, { finding, steps }] = [this.#replay, moment];
    const areFewWanted = bodies.filter((body) => body.isWanted).length <= MOST_KEY.bodies;
    /** @type {Label[]} */
    const labels = [];
    for (const [index, { name, isMovable, isWanted, joint, pieces }] of bodies.entries()) {
      const isBlamed = finding?.bodies.includes(index);
      const isInUse = steps.some((step) => step.body === index);
      const rank = isBlamed ? 0 : isInUse ? 1 : isWanted && (areFewWanted || isAll) ? 2 : 5;
      if ((isMovable && moment.isAbsent[index]) || (rank === 5 && !(isAll && (isMovable || joint)))) continue;
      const points = spine(moment.bodies[index], pieces);
      labels.push({
        key: `body ${index}`,
        text: name,
        point: points[0],
        probes: isBlamed || !isMovable ? undefined : points,
        style: isBlamed ? "blamed" : "",
        rank,
      });
    }
    for (const { body, weight, point } of clustersOf(this.#replay, moment.entry)) {
      const text = `${bodies[body].name}? ${Math.round(100 * weight)}%`;
      const above = add(point, [0, 0, 16 * (camera.distance / camera.focalLength)]);
      labels.push({ key: `cluster ${text} ${point}`, text, point: above, style: "belief", rank: 1 });
    }
    for (const index of finding?.links ?? []) {
      const [point] = spine(moment.links[index], links[index].pieces);
      labels.push({ key: `link ${index}`, text: links[index].name, point, style: "blamed", rank: 0 });
    }
    if (finding?.position)
      labels.push({
        key: `place ${finding.mark}`,
        text: finding.mark,
        point: finding.position,
        style: "blamed",
        rank: 0,
      });
    const { tools, arms } = this.#replay;
    const isDistant = camera.distance / camera.focalLength > DISTANT;
    for (const [index, { link }] of isDistant || arms.length > 0 ? tools.entries() : []) {
      const point = add(moment.links[link], [0, 0, isDistant ? 0.4 : 0.08]);
      labels.push({
        key: `arm ${index}`,
        text: arms[index] ?? "robot",
        point,
        style: "robot",
        rank: isDistant ? 0 : 2,
      });
    }
    const toward = camera.axes[2];
    for (const [index, { name, isWanted, size }] of regions.entries()) {
      if (!isAll && !isWanted && regions.length > MOST_KEY.regions) continue;
      const pose = moment.regions[index];
      // On the edge that is nearest to the eye, it hides nothing that stands in the region.
      const edges = [
        [size[0], 0],
        [-size[0], 0],
        [0, size[1]],
        [0, -size[1]],
      ].map(([x, y]) => rotate(pose, [x / 2, y / 2, 0]));
      /** @type {(edge: Vector) => number} */
      const nearness = ([x, y]) => (x * toward[0] + y * toward[1]) / Math.hypot(x, y);
      const point = add(
        pose,
        edges.reduce((best, edge) => (nearness(edge) > nearness(best) ? edge : best)),
      );
      const style = finding?.regions.includes(index) ? "region blamed" : isWanted ? "region wanted" : "region";
      const probes = isWanted || finding?.regions.includes(index) ? undefined : [point, pose];
      labels.push({ key: `region ${index}`, text: name, point, style, rank: isWanted ? 3 : 4, probes, isBelow: true });
    }
    return labels.sort((a, b) => a.rank - b.rank);
  }
}
