// The data that `src/data.rs` writes. Lengths are in metres from `Replay.origin`, and times in seconds.

/** A position, then a unit quaternion with its real part last. */
type Pose = number[];
type Vector = number[];
/** Red, green and blue in sRGB, each from 0 to 1. */
type Color = number[];

interface Replay {
  title: string;
  verdict: "scene" | "colliding" | "valid" | "invalid" | "unsolved" | "reached" | "failed";
  planningTime: number;
  origin: Vector;
  view: { azimuth: number; elevation: number; subject: Vector[]; ground: number };
  meshes: PackedMesh[];
  links: Link[];
  /** One for each gripper. */
  tools: { link: number; pose: Pose }[];
  /** The name of each gripper's arm. There are none if there is one arm. */
  arms: string[];
  /** The first link with shapes of each robot, if any of them drives. */
  bases: number[];
  poses: { name: string; pose: Pose }[];
  /** The movable bodies, then the jointed ones, each after its parent, and then the fixed ones. */
  bodies: Body[];
  /** A region's pose is on the body that is its `parent`, or in the world if it has none. */
  regions: { name: string; isWanted: boolean; parent: number | null; pose: Pose; size: number[]; color: Color }[];
  /** Each part turns true at the first of its changes, false at the second, and so on. */
  goal: { text: string; changes: number[] }[];
  steps: Step[];
  /** The planned joints, which are the first channels. Points are joined by cubics, or by quintics with accelerations. */
  motion: TimedPoint[];
  /** The other channels: each gripper's fingers, and then each jointed body. Keys are joined by straight lines. */
  tracks: [time: number, value: number][][];
  placements: Placement[];
  findings: Finding[];
  /** Only if the steps were taken by an executive. It has an entry for the start, and one for the end of each step. */
  episode?: { cameras: Sensor[]; entries: Entry[] };
  /** Only if the scene is being watched: the script beside the page that says which version is the newest. */
  watch?: { script: string; version: string };
}

type TimedPoint = [time: number, positions: number[], velocities: number[], accelerations?: number[]];

/** It moves by `rate`, a translation or a rotation vector, for each unit that its channel is past `zero`. */
interface Joint {
  channel: number;
  zero: number;
  rate: Vector;
  slides: boolean;
}

interface Body {
  name: string;
  isMovable: boolean;
  isWanted: boolean;
  /** It vanishes at the first of these times, returns at the second, and so on. */
  absences: number[];
  /** Where it is until it has a placement. For a jointed body, its pose on its parent before the joint moves it. */
  pose: Pose;
  parent?: number | null;
  joint?: Joint;
  pieces: Piece[];
}

/** From `time` on, a movable body is at `pose` on a link, on a jointed body that carries it, or else in the world. */
interface Placement {
  time: number;
  body: number;
  link?: number;
  carrier?: number;
  pose: Pose;
  /** A released body starts this far above the pose, and has settled by that time. */
  fall?: [height: number, until: number];
}

/** A camera, on a link or in the world. It looks along x. */
interface Sensor {
  link: number | null;
  pose: Pose;
  fieldOfView: [number, number];
}

/** What the robot learned, and where it then thought that the hidden bodies might be. */
interface Entry {
  news: string;
  isLook: boolean;
  particles: [body: number, weight: number, position: Vector][];
}

/** Base64 of little-endian integers. A cloud has a radius, and a mesh has corners of `width` bytes each. */
type PackedMesh = { points: string } & ({ radius: number } | { corners: string; width: 2 | 4 });

interface Link {
  name: string;
  parent: number | null;
  /** On its parent, at the start. */
  pose: Pose;
  joint: Joint | null;
  pieces: Piece[];
  /** Its collision shapes, if the pieces are something else. */
  shapes: Piece[] | null;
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
  /** Why it is taken, or nothing. */
  reason: string;
  /** The arms that take it. The spans of different arms' steps may overlap. */
  arms: number[];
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
  /** The words at that position. */
  mark: string;
  step: number | null;
}

/** What was clicked, and where. */
interface Picked {
  kind: "bodies" | "links" | "regions";
  index: number;
  point: Vector;
}

/** Which aids to writing a scene are switched on. */
type Shown = Record<"shapes" | "tool" | "poses" | "axes", boolean>;

/** What the user's view adds to a moment. */
interface Overlay {
  faded: Set<Piece>;
  frames: import("#frames").Frame[];
  picked: Picked | undefined;
  showsShapes: boolean;
}

/** What is on show at one time. */
interface Moment {
  time: number;
  links: Pose[];
  bodies: Pose[];
  regions: Pose[];
  isAbsent: boolean[];
  step: Step | undefined;
  /** That step, and any that other arms take meanwhile. */
  steps: Step[];
  /** The ways of the tools through those steps. */
  trail: Vector[];
  finding: Finding | undefined;
  /** The latest of an episode's entries, and whether the step under way is a look. */
  entry: Entry | undefined;
  isLooking: boolean;
}
