// Vectors, poses and column-major 4 × 4 matrices, all as plain arrays.

/** @type {Pose} */
export const IDENTITY = [0, 0, 0, 0, 0, 0, 1];

/** @type {(a: Vector, b: Vector, factor?: number) => Vector} */
export const add = (a, b, factor = 1) => [a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor];

/** @type {(a: Vector, factor: number) => Vector} */
export const scale = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vector) => number} */
export const length = (a) => Math.sqrt(dot(a, a));

/** @type {(value: number, least: number, greatest: number) => number} */
export const clamp = (value, least, greatest) => Math.min(Math.max(value, least), greatest);

/** @type {(pose: Pose, vector: Vector) => Vector} */
export function rotate(pose, vector) {
  const axis = [pose[3], pose[4], pose[5]];
  const twist = scale(cross(axis, vector), 2);
  return add(add(vector, twist, pose[6]), cross(axis, twist));
}

/** @type {(outer: Pose, inner: Pose) => Pose} */
export function compose(outer, inner) {
  const [a, b] = [outer.slice(3), inner.slice(3)];
  const axis = add(add(cross(a, b), a, b[3]), b, a[3]);
  return [...add(outer, rotate(outer, inner)), ...axis, a[3] * b[3] - dot(a, b)];
}

/** @type {(pose: Pose) => Pose} */
export function inverse(pose) {
  const back = [0, 0, 0, -pose[3], -pose[4], -pose[5], pose[6]];
  return [...scale(rotate(back, pose), -1), ...back.slice(3)];
}

/** Roll, pitch and yaw about the fixed axes, as in URDF. @type {(pose: Pose) => Vector} */
export function rpyOf(pose) {
  const [x, y, z] = [0, 1, 2].map((axis) =>
    rotate(
      pose,
      [0, 1, 2].map((at) => Number(at === axis)),
    ),
  );
  const level = Math.hypot(x[0], x[1]);
  const pitch = Math.atan2(-x[2], level);
  // With x upright, roll and yaw are about one axis.
  return level < 1e-4 ? [0, pitch, Math.atan2(-y[0], y[1])] : [Math.atan2(y[2], z[2]), pitch, Math.atan2(x[1], x[0])];
}

/** @type {(position: Vector) => Pose} */
export const translation = (position) => [position[0], position[1], position[2], 0, 0, 0, 1];

/** A turn about a vector, by its length. @type {(vector: Vector) => Pose} */
export function rotation(vector) {
  const angle = length(vector);
  return angle === 0 ? IDENTITY : [0, 0, 0, ...scale(vector, Math.sin(angle / 2) / angle), Math.cos(angle / 2)];
}

/** The right, up and backward of an eye that looks in from this direction. @type {(azimuth: number, elevation: number) => Vector[]} */
export function axesFrom(azimuth, elevation) {
  const back = [Math.cos(azimuth) * Math.cos(elevation), Math.sin(azimuth) * Math.cos(elevation), Math.sin(elevation)];
  const right = [-Math.sin(azimuth), Math.cos(azimuth), 0];
  return [right, cross(back, right), back];
}

/**
 * The matrix whose rows measure along these directions from `origin`, each plus its offset.
 * @type {(origin: Vector, rows: [direction: Vector, offset: number][]) => number[]}
 */
export function matrixOf(origin, rows) {
  const entries = rows.map(([direction, offset]) => [...direction, offset - dot(direction, origin)]);
  return [0, 1, 2, 3].flatMap((column) => entries.map((row) => row[column]));
}

/** @type {(matrix: number[], point: Vector) => number[]} */
export const transform = (matrix, [x, y, z]) =>
  [0, 1, 2, 3].map((row) => matrix[row] * x + matrix[4 + row] * y + matrix[8 + row] * z + matrix[12 + row]);

/** The centre and the radius of a ball that holds the points. @type {(points: Vector[]) => [Vector, number]} */
export function ballAround(points) {
  const [low, high] = [Math.min, Math.max].map((pick) =>
    [0, 1, 2].map((axis) => pick(...points.map((it) => it[axis]))),
  );
  return [scale(add(low, high), 0.5), Math.max(length(add(high, low, -1)) / 2, 1e-3)];
}
