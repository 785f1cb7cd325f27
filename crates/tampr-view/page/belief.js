// What only an episode has: its cameras, and the places where its hidden bodies were thought to be.

import { IDENTITY, add, compose, cross, length, rotation, scale, translation } from "#math";

const LENS = [0.2, 0.23, 0.29];
const GAZE = [0.9, 0.58, 0.08];
/** A speck that weighs as much as one of a hundred equals is this many pixels across. */
const SPECK_PIXELS = 4.5;
/** A crowd of specks that is less likely than this gets no label. */
const LEAST_CROWD = 0.05;

/** @typedef {import("#gl").Batch} Batch */
/** @typedef {{ body: number, weight: number, point: Vector }} Crowd */

/** A ball for each speck, whose area is its weight. @type {(batch: Batch, replay: Replay, moment: Moment, pixel: number) => void} */
export function addSpecks(batch, { bodies }, { entry }, pixel) {
  for (const [body, weight, position] of entry?.specks ?? []) {
    const size = pixel * SPECK_PIXELS * Math.min(Math.sqrt(100 * weight), 2);
    batch.add(translation(position), [size, size, size], bodies[body].pieces[0].color, 0.55);
  }
}

/** Each camera as the edges of its view, which reach out while it looks. @type {(batch: Batch, replay: Replay, moment: Moment, pixel: number, radius: number) => void} */
export function addLenses(batch, { episode }, { links, isLooking }, pixel, radius) {
  for (const { link, pose, fieldOfView } of episode?.lenses ?? []) {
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
        batch.add(middle, [length(way), 1.5 * pixel, 1.5 * pixel], isLooking ? GAZE : LENS);
      }
    }
  }
}

/** @type {WeakMap<Entry, Crowd[]>} */
const crowds = new WeakMap();

/** The specks of each body, gathered about the heaviest of them. @type {(replay: Replay, entry: Entry | undefined) => Crowd[]} */
export function crowdsOf({ bodies }, entry) {
  if (!entry || crowds.has(entry)) return (entry && crowds.get(entry)) ?? [];
  /** @type {Crowd[]} */
  const found = [];
  for (const [body, weight, point] of entry.specks.toSorted((a, b) => b[1] - a[1])) {
    const reach = length(bodies[body].pieces[0].size);
    const crowd = found.find((it) => it.body === body && length(add(it.point, point, -1)) < reach);
    if (crowd) {
      crowd.weight += weight;
      crowd.point = add(crowd.point, add(point, crowd.point, -1), weight / crowd.weight);
    } else found.push({ body, weight, point });
  }
  const likely = found.filter((crowd) => crowd.weight >= LEAST_CROWD);
  crowds.set(entry, likely);
  return likely;
}
