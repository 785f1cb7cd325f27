// The data that `src/data.rs` writes. Lengths are in metres from `Replay.origin`, and times in seconds.

/** A position, then a unit quaternion with its real part last. */
type Pose = number[];
type Vector = number[];
/** Red, green and blue in sRGB, each from 0 to 1. */
type Color = number[];

interface Replay {
  title: string;
  verdict: "scene" | "valid" | "invalid" | "unsolved" | "reached" | "failed";
  planningTime: number;
  origin: Vector;
  view: { azimuth: number; elevation: number; subject: Vector[]; ground: number };
  meshes: PackedMesh[];
  links: Link[];
  tool: { link: number; pose: Pose };
  /** A body vanishes at the first of its `absences`, returns at the second, and so on. */
  bodies: { name: string; isMovable: boolean; isWanted: boolean; absences: number[]; pose: Pose; pieces: Piece[] }[];
  regions: { name: string; isWanted: boolean; pose: Pose; size: number[]; color: Color }[];
  /** Each part turns true at the first of its changes, false at the second, and so on. */
  goal: { text: string; changes: number[] }[];
  steps: Step[];
  /** Acceleration is constant from one entry to the next. */
  motion: [time: number, positions: number[], velocities: number[]][];
  /** From `time`, the body is at `pose` on the link, or in the world if there is none. */
  handovers: { time: number; body: number; link: number | null; pose: Pose }[];
  findings: Finding[];
  /** Only if the steps were taken by an executive. It has an entry for the start, and one for the end of each step. */
  episode?: { lenses: Lens[]; entries: Entry[] };
}

/** A camera, on a link or in the world. It looks along x. */
interface Lens {
  link: number | null;
  pose: Pose;
  fieldOfView: [number, number];
}

/** What the robot learned, and where it then thought that the hidden bodies might be. */
interface Entry {
  news: string;
  isLook: boolean;
  specks: [body: number, weight: number, position: Vector][];
}

/** Base64 of little-endian integers. A cloud has a radius, and a mesh has corners of `width` bytes each. */
type PackedMesh = { points: string } & ({ radius: number } | { corners: string; width: 2 | 4 });

interface Link {
  name: string;
  parent: number | null;
  /** On its parent, at the start. */
  pose: Pose;
  drive: { channel: number; rate: Vector; slides: boolean } | null;
  pieces: Piece[];
}

/** A primitive, or the index of a mesh. Each fills the cube of side one about the origin. */
type Solid = "box" | "cylinder" | "sphere" | number;

interface Piece {
  solid: Solid;
  pose: Pose;
  size: Vector;
  color: Color;
}

interface Step {
  action: string;
  span: [number, number];
  body: number | null;
}

interface Finding {
  message: string;
  time: number;
  bodies: number[];
  links: number[];
  regions: number[];
  position: Vector | null;
}

/** What is on show at one time. */
interface Moment {
  time: number;
  links: Pose[];
  bodies: Pose[];
  isAbsent: boolean[];
  step: Step | undefined;
  /** The way of the tool through that step. */
  trail: Vector[];
  finding: Finding | undefined;
  /** The latest of an episode's entries, and whether the step under way is a look. */
  entry: Entry | undefined;
  isLooking: boolean;
}
