// The vertices of each solid: a position and a normal, three to a triangle. Each fills the cube of side one.

import { add, cross, dot, length, scale } from "#math";

const SEGMENTS = 40;
/** Faces of a mesh are shaded as one curved surface if the cosine of their angle is above this. */
const SMOOTHNESS = 0.75;

/** @typedef {{ vertices: Float32Array, dotRadius: number }} Geometry A cloud has a `dotRadius`, and no triangles. */

/** @type {(solid: Solid | "square", size: Vector, meshes: PackedMesh[]) => Geometry} */
export function geometryOf(solid, size, meshes) {
  if (typeof solid === "number") return unpack(meshes[solid], size);
  return { vertices: new Float32Array({ box, cylinder, sphere, square }[solid]()), dotRadius: 0 };
}

/** A grid over the unit square, bent by `vertex`. @type {(columns: number, rows: number, vertex: (u: number, v: number) => number[]) => number[]} */
function sheet(columns, rows, vertex) {
  const corners = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 0],
    [1, 1],
    [0, 1],
  ];
  return Array.from({ length: columns * rows }, (_, cell) =>
    corners.flatMap(([u, v]) => vertex(((cell % columns) + u) / columns, (Math.floor(cell / columns) + v) / rows)),
  ).flat();
}

/** @type {(turns: number) => number[]} */
const around = (turns) => [Math.cos(2 * Math.PI * turns), Math.sin(2 * Math.PI * turns)];

const square = () => sheet(1, 1, (u, v) => [u - 0.5, v - 0.5, 0, 0, 0, 1]);

function box() {
  /** @type {(axis: number, side: number) => number[]} */
  const face = (axis, side) =>
    sheet(1, 1, (u, v) =>
      [
        [side / 2, u - 0.5, v - 0.5],
        [side, 0, 0],
      ].flatMap((vector) => [0, 1, 2].map((at) => vector[(at + axis) % 3])),
    );
  return [0, 1, 2].flatMap((axis) => [...face(axis, -1), ...face(axis, 1)]);
}

function cylinder() {
  /** @type {(side: number) => number[]} */
  const cap = (side) => sheet(SEGMENTS, 1, (u, v) => [...around(u).map((it) => (it * v) / 2), side / 2, 0, 0, side]);
  const wall = sheet(SEGMENTS, 1, (u, v) => [...around(u).map((it) => it / 2), v - 0.5, ...around(u), 0]);
  return [...wall, ...cap(-1), ...cap(1)];
}

function sphere() {
  return sheet(SEGMENTS * 0.7, SEGMENTS * 0.35, (u, v) => {
    const [height, radius] = around(v / 2);
    const normal = [...around(u).map((it) => it * radius), height];
    return [...scale(normal, 0.5), ...normal];
  });
}

/** @type {(text: string) => ArrayBuffer} */
const decode = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer;

/** Creases are judged at `size`, which is the mesh's true shape. @type {(mesh: PackedMesh, size: Vector) => Geometry} */
function unpack(mesh, size) {
  const levels = new Uint16Array(decode(mesh.points));
  const points = Array.from({ length: levels.length / 3 }, (_, at) =>
    [0, 1, 2].map((axis) => levels[3 * at + axis] / 65535 - 0.5),
  );
  if ("radius" in mesh) {
    return { vertices: new Float32Array(points.flatMap((point) => [...point, 0, 0, 1])), dotRadius: mesh.radius };
  }
  const corners = new (mesh.width === 2 ? Uint16Array : Uint32Array)(decode(mesh.corners));
  /** @type {(vector: Vector) => Vector} */
  const stretch = (vector) => vector.map((value, axis) => value * size[axis]);
  const faces = Array.from({ length: corners.length / 3 }, (_, face) => {
    const [a, b, c] = [0, 1, 2].map((at) => stretch(points[corners[3 * face + at]]));
    const area = cross(add(b, a, -1), add(c, a, -1));
    return { area, normal: scale(area, 1 / (length(area) || 1)) };
  });
  /** @type {(typeof faces)[]} */
  const touching = points.map(() => []);
  // Only the tip of a fan has more, and they would take quadratic time.
  corners.forEach((point, at) => touching[point].length < 32 && touching[point].push(faces[Math.floor(at / 3)]));

  const vertices = new Float32Array(6 * corners.length);
  corners.forEach((point, at) => {
    const own = faces[Math.floor(at / 3)];
    const alike = touching[point].filter((face) => dot(face.normal, own.normal) > SMOOTHNESS);
    const normal = stretch(alike.reduce((sum, face) => add(sum, face.area), scale(own.area, 1e-3)));
    vertices.set(points[point], 6 * at);
    vertices.set(scale(normal, 1 / (length(normal) || 1)), 6 * at + 3);
  });
  return { vertices, dotRadius: 0 };
}
