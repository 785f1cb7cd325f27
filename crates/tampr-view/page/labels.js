// Names over the picture. Where two would overlap, the less important moves up or gives way.

import { clustersOf } from "#belief";
import { add, compose, rotate, transform } from "#math";

const MOST_LABELS = 120;
/** With more of a kind than this, their labels would hide the scene. */
const MOST_KEY = { bodies: 6, regions: 12 };
/** In metres to a pixel: from this far away, the robot is hard to find. */
const DISTANT = 0.02;
const HEIGHT = 21;

/** @typedef {{ key: string, text: string, point: Vector, style: string, rank: number }} Label */

export class Labels {
  /** @type {Map<string, { element: HTMLElement, width: number }>} */
  #made = new Map();
  #layer;
  #replay;

  /** @param {HTMLElement} layer @param {Replay} replay */
  constructor(layer, replay) {
    this.#layer = layer;
    this.#replay = replay;
  }

  /** @param {Moment} moment @param {import("#camera").Camera} camera @param {string} mode */
  draw(moment, camera, mode) {
    const [{ matrix }, { clientWidth, clientHeight }] = [camera, this.#layer];
    /** @type {{ element: HTMLElement, width: number, x: number, y: number }[]} */
    const shown = [];
    for (const label of mode === "none" ? [] : this.#choose(moment, camera, mode === "all")) {
      const [across, up, , depth] = transform(matrix, label.point);
      if (Math.max(Math.abs(across), Math.abs(up)) > depth || shown.length === MOST_LABELS) continue;
      const { element, width } = this.#make(label);
      const [x, foot] = [((1 + across / depth) * clientWidth) / 2, ((1 - up / depth) * clientHeight) / 2];
      /** @type {(y: number) => boolean} */
      const isFree = (y) =>
        shown.every((it) => Math.abs(it.x - x) > (it.width + width) / 2 || Math.abs(it.y - y) >= HEIGHT);
      const heights = label.style.startsWith("region") ? [-0.1] : label.rank <= 1 ? [1.2, 2.3, 3.4] : [1.2];
      const y = heights.map((rise) => foot - rise * HEIGHT).find(isFree);
      if (y === undefined) continue;
      element.className = label.style;
      element.style.translate = `${Math.round(x - width / 2)}px ${Math.round(y)}px`;
      shown.push({ element, width, x, y });
    }
    const visible = new Set(shown.map(({ element }) => element));
    this.#made.forEach(({ element }) => (element.style.visibility = visible.has(element) ? "" : "hidden"));
  }

  /** @param {Label} label */
  #make({ key, text }) {
    let made = this.#made.get(key);
    if (!made) {
      const element = this.#layer.appendChild(Object.assign(document.createElement("span"), { textContent: text }));
      this.#made.set(key, (made = { element, width: element.offsetWidth }));
    }
    return made;
  }

  /** The most important first. @param {Moment} moment @param {import("#camera").Camera} camera @param {boolean} isAll @returns {Label[]} */
  #choose(moment, camera, isAll) {
    const [{ bodies, links, regions }, { finding, step }] = [this.#replay, moment];
    const areFewWanted = bodies.filter((body) => body.isWanted).length <= MOST_KEY.bodies;
    /** @type {Label[]} */
    const labels = [];
    for (const [index, { name, isMovable, isWanted, joint, pieces }] of bodies.entries()) {
      const isBlamed = finding?.bodies.includes(index);
      const rank = isBlamed ? 0 : step?.body === index ? 1 : isWanted && areFewWanted ? 3 : 5;
      if ((isMovable && moment.isAbsent[index]) || (rank === 5 && !(isAll && (isMovable || joint)))) continue;
      labels.push({
        key: `body ${index}`,
        text: name,
        point: topOf(moment.bodies[index], pieces),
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
      const point = topOf(moment.links[index], links[index].pieces);
      labels.push({ key: `link ${index}`, text: links[index].name, point, style: "blamed", rank: 0 });
    }
    if (finding?.position)
      labels.push({ key: "place", text: "cannot get here", point: finding.position, style: "blamed", rank: 0 });
    if (camera.distance / camera.focalLength > DISTANT) {
      const point = add(moment.links[this.#replay.tool.link], [0, 0, 0.4]);
      labels.push({ key: "robot", text: "robot", point, style: "robot", rank: 0 });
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
      labels.push({ key: `region ${index}`, text: name, point, style, rank: isWanted ? 2 : 4 });
    }
    return labels.sort((a, b) => a.rank - b.rank);
  }
}

/** The middle of the top of the highest piece. @type {(pose: Pose, pieces: Piece[]) => Vector} */
function topOf(pose, pieces) {
  const tops = pieces.map((piece) => {
    const centre = compose(pose, piece.pose);
    const sides = piece.size.map((side, axis) =>
      rotate(
        centre,
        [0, 1, 2].map((at) => (at === axis ? side : 0)),
      ),
    );
    return add(centre, [0, 0, sides.reduce((height, side) => height + Math.abs(side[2]), 0) / 2]);
  });
  return tops.reduce((highest, top) => (top[2] > highest[2] ? top : highest), tops[0] ?? pose);
}
