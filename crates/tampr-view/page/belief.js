// What only an episode has: its cameras, and the places where its hidden bodies were thought to be.

import { IDENTITY, add, compose, cross, length, rotation, scale, translation } from "#math";

const IDLE = [0.2, 0.23, 0.29];
const LOOKING = [0.9, 0.58, 0.08];
/** A particle that weighs as much as one of a hundred equals is this many pixels across. */
const PARTICLE_PIXELS = 4.5;
/** A cluster of particles that is less likely than this gets no label. */
const LEAST_CLUSTER = 0.05;

/** @typedef {import("#gl").Batch} Batch */
/** @typedef {{ body: number, weight: number, point: Vector }} Cluster */

/** A ball for each particle, whose area is its weight. @type {(batch: Batch, replay: Replay, moment: Moment, pixel: number) => void} */
export function addParticles(batch, { bodies }, { entry }, pixel) {
  for (const [body, weight, position] of entry?.particles ?? []) {
    const size = pixel * PARTICLE_PIXELS * Math.min(Math.sqrt(100 * weight), 2);
    batch.add(translation(position), [size, size, size], bodies[body].pieces[0].color, 0.55);
  }
}

/** Each camera as the edges of its view, which reach out while it looks. @type {(batch: Batch, replay: Replay, moment: Moment, pixel: number, radius: number) => void} */
export function addCameras(batch, { episode }, { links, isLooking }, pixel, radius) {
  for (const { link, pose, fieldOfView } of episode?.cameras ?? []) {
    const eye = compose(link === null ? IDENTITY : links[link], pose);
    const [across, up] = fieldOfView.map((angle) => Math.tan(angle / 2));
    const reach = ((isLooking ? 0.3 : 0.1) * radius) / Math.hypot(1, across, up);
    const corners = [1, 1, -1, -1].map((side, at) => scale([1, side * across, at % 3 === 0 ? up : -up], reach));
    for (const [index, corner] of corners.entries()) {
      for (const from of [[0, 0, 0], corners[(index + 1) % 4]]) {
        const way = add(corner, from, -1);
        const axis = cross([1, 0, 0], way);
        const turn = rotation(scale(axis, Math.atan2(length(axis), way[0]) / length(axis)));
        const middle = compose(eye, compose(translation(add(from, way, 0.5)), turn));
        batch.add(middle, [length(way), 1.5 * pixel, 1.5 * pixel], isLooking ? LOOKING : IDLE);
      }
    }
  }
}

/** @type {WeakMap<Entry, Cluster[]>} */
const clusters = new WeakMap();

/** The particles of each body, gathered about the heaviest of them. @type {(replay: Replay, entry: Entry | undefined) => Cluster[]} */
export function clustersOf({ bodies }, entry) {
  if (!entry || clusters.has(entry)) return (entry && clusters.get(entry)) ?? [];
  /** @type {Cluster[]} */
  const found = [];
  for (const [body, weight, point] of entry.particles.toSorted((a, b) => b[1] - a[1])) {
    const reach = length(bodies[body].pieces[0].size);
    const cluster = found.find((it) => it.body === body && length(add(it.point, point, -1)) < reach);
    if (cluster) {
      cluster.weight += weight;
      cluster.point = add(cluster.point, add(point, cluster.point, -1), weight / cluster.weight);
    } else found.push({ body, weight, point });
  }
  const likely = found.filter((cluster) => cluster.weight >= LEAST_CLUSTER);
  clusters.set(entry, likely);
  return likely;
}
