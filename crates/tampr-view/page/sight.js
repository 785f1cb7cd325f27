// Lines of sight: what is under the pointer, which walls hide the action, and whether a label's body can be seen.

import { geometryOf } from "#geometry";
import { add, compose, cross, dot, inverse, length, rotate, scale } from "#math";

/** Walls fade for this many of the goal's bodies, and as many of its regions. */
const MOST_WATCHED = 24;
/** A mesh with more triangles than this is too slow to test in every frame, so only a click meets it. */
const MOST_TRIANGLES = 4000;
/** A surface this near to a point, in metres, is what the point lies on. */
const TOUCHING = 0.004;

/** @typedef {{ piece: Piece, toLocal: Pose }} Occluder */

export class Sight {
  /** The pieces of fixed bodies that are drawn faint, because they hide the action. @type {Set<Piece>} */
  faded = new Set();
  /** @type {Occluder[]} */
  #opaque = [];
  #eye = [0, 0, 0];
  /** @type {Map<Solid, Float32Array>} */
  #vertices = new Map();
  #replay;

  /** @param {Replay} replay */
  constructor(replay) {
    this.#replay = replay;
  }

  /** Works out what fades for this moment and this eye. @param {Moment} moment @param {Vector} eye */
  update(moment, eye) {
    const points = this.#action(moment);
    [this.faded, this.#opaque, this.#eye] = [new Set(), [], eye];
    for (const [index, { isMovable, joint, pieces }] of this.#replay.bodies.entries()) {
      if (isMovable || moment.isAbsent[index]) continue;
      const mayFade = !joint && !moment.finding?.bodies.includes(index);
      for (const piece of pieces) {
        const occluder = { piece, toLocal: inverse(compose(moment.bodies[index], piece.pose)) };
        if (mayFade && points.some((point) => this.#hides(occluder, point))) this.faded.add(piece);
        else this.#opaque.push(occluder);
      }
    }
  }

  /** Whether no wall, door or furniture is between the eye and a point. @param {Vector} point */
  sees(point) {
    return !this.#opaque.some((occluder) => this.#hides(occluder, point));
  }

  /**
   * The nearest thing along a unit direction from the eye. What is faded is chosen only if nothing is behind it.
   * @param {Moment} moment @param {Vector} direction @param {boolean} showsShapes @returns {Picked | undefined}
   */
  pick(moment, direction, showsShapes) {
    /** @type {(Picked & { rank: number })[]} */
    const hits = [];
    /** @type {(kind: Picked["kind"], index: number, piece: Piece) => void} */
    const test = (kind, index, piece) => {
      const toLocal = inverse(compose(moment[kind][index], piece.pose));
      const distance = this.#distance({ piece, toLocal }, direction, Infinity);
      const rank = distance + (this.faded.has(piece) ? 1e6 : 0);
      if (distance < Infinity) hits.push({ kind, index, point: add(this.#eye, direction, distance), rank });
    };
    const { bodies, links, regions } = this.#replay;
    bodies.forEach(({ pieces }, index) => moment.isAbsent[index] || pieces.forEach((it) => test("bodies", index, it)));
    links.forEach((link, index) => drawn(link, showsShapes).forEach((it) => test("links", index, it)));
    regions.forEach(({ size, color }, index) =>
      test("regions", index, { solid: "box", pose: [0, 0, 0, 0, 0, 0, 1], size: [...size, 0.002], color }),
    );
    return hits.sort((a, b) => a.rank - b.rank)[0];
  }

  /** Points on the robot, on what it works on, on what the goal names and on what is to blame. @param {Moment} moment */
  #action(moment) {
    const { bodies, links, regions, tools, bases } = this.#replay;
    const wanted = [...bodies.keys()].filter((index) => bodies[index].isWanted).slice(0, MOST_WATCHED);
    const named = [...moment.steps.map((step) => step.body), ...(moment.finding?.bodies ?? [])];
    const watched = [...named, ...wanted].filter((index) => index !== null);
    const goals = moment.regions.filter((_, index) => regions[index].isWanted).slice(0, MOST_WATCHED);
    return [
      ...tools.map(({ link, pose }) => compose(moment.links[link], pose)),
      ...bases.flatMap((base) => spine(moment.links[base], links[base].pieces)),
      ...goals.map((pose) => add(pose, [0, 0, 5 * TOUCHING])),
      ...watched
        .filter((index) => bodies[index].isMovable && !moment.isAbsent[index])
        .map((index) => spine(moment.bodies[index], bodies[index].pieces)[1]),
    ];
  }

  /** @param {Occluder} occluder @param {Vector} point */
  #hides(occluder, point) {
    const way = add(point, this.#eye, -1);
    return this.#distance(occluder, scale(way, 1 / length(way)), MOST_TRIANGLES) < length(way) - TOUCHING;
  }

  /** How far a ray from the eye goes before it meets a piece. @param {Occluder} occluder @param {Vector} direction @param {number} mostTriangles */
  #distance({ piece: { solid, size }, toLocal }, direction, mostTriangles) {
    // In these coordinates every solid fills the cube of side one.
    const [from, along] = [add(toLocal, rotate(toLocal, this.#eye)), rotate(toLocal, direction)].map((vector) =>
      vector.map((value, axis) => value / (size[axis] || 1e-7)),
    );
    let [enter, leave] = [0, Infinity];
    for (const axis of [0, 1, 2]) {
      const [a, b] = [(-0.5 - from[axis]) / along[axis], (0.5 - from[axis]) / along[axis]];
      [enter, leave] = [Math.max(enter, Math.min(a, b)), Math.min(leave, Math.max(a, b))];
    }
    if (!(enter <= leave)) return Infinity;
    if (solid === "box") return enter;
    if (typeof solid === "number") {
      const mesh = this.#replay.meshes[solid];
      // Three corners take four characters for each byte of their width.
      if ("radius" in mesh || mesh.corners.length > 4 * mesh.width * mostTriangles) return Infinity;
    }
    const vertices = this.#vertices.get(solid) ?? geometryOf(solid, size, this.#replay.meshes).vertices;
    this.#vertices.set(solid, vertices);
    return distanceToTriangles(vertices, from, along);
  }
}

/** The pieces that stand for a link. @type {(link: Link, showsShapes: boolean) => Piece[]} */
export const drawn = (link, showsShapes) => (showsShapes && link.shapes) || link.pieces;

/** The top of a thing's highest piece, that piece's centre, and a point near its bottom. @type {(pose: Pose, pieces: Piece[]) => Vector[]} */
export function spine(pose, pieces) {
  const spines = pieces.map((piece) => {
    const centre = compose(pose, piece.pose);
    const up = rotate(inverse(centre), [0, 0, 1]);
    const height = dot(up.map(Math.abs), piece.size.map(Math.abs));
    return [0.5, 0, -0.35].map((share) => add(centre, [0, 0, height], share));
  });
  return spines.reduce((highest, it) => (it[0][2] > highest[0][2] ? it : highest), spines[0] ?? [pose, pose, pose]);
}

/** Möller and Trumbore's test, on each triangle. @type {(vertices: Float32Array, from: Vector, along: Vector) => number} */
function distanceToTriangles(vertices, from, along) {
  /** @type {(at: number) => Vector} */
  const corner = (at) => [vertices[at], vertices[at + 1], vertices[at + 2]];
  let nearest = Infinity;
  for (let at = 0; at < vertices.length; at += 18) {
    const first = corner(at);
    const [side, other, offset] = [corner(at + 6), corner(at + 12), from].map((point) => add(point, first, -1));
    const [normal, twist] = [cross(along, other), cross(offset, side)];
    const [u, v, distance] = scale([dot(offset, normal), dot(along, twist), dot(other, twist)], 1 / dot(side, normal));
    if (u >= 0 && v >= 0 && u + v <= 1 && distance > 0) nearest = Math.min(nearest, distance);
  }
  return nearest;
}
