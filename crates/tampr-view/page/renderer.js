// Draws one moment: two depth maps for the lights, the solids, and then what is laid over them.

import { addCameras, addParticles } from "#belief";
import { addFrame } from "#frames";
import { geometryOf } from "#geometry";
import { Batch, DepthMap, Program } from "#gl";
import { add, axesFrom, ballAround, compose, matrixOf, scale, translation } from "#math";
import { BACKGROUND, DEPTH_ONLY, Finish, SHADED, VERTEX } from "#shaders";
import { drawn } from "#sight";

const BLAME = [1, 0.13, 0.2];
/** A link differs from the body that it runs into. */
const BLAMED = { bodies: BLAME, links: [1, 0.62, 0.05] };
const TRAIL = [0.15, 0.39, 0.79];
const PICKED = [0.15, 0.45, 1];
/** The opacity of a wall that hides the action, and of what is to blame where something hides it. */
const FAINT = { faded: 0.16, blamed: 0.13 };
const GROUND = [0.915, 0.922, 0.935];
/** The sun stands this high, and this far round from the opening view. */
const SUN = { elevation: 0.9, turn: -0.65 };
/** A denser screen gains little, and a laptop would not keep up. */
const MOST_PIXEL_RATIO = 2;

export class Renderer {
  #gl;
  #replay;
  #programs;
  #maps;
  #extras;
  /** @type {Map<Solid, Batch>} */
  #solids = new Map();

  /** @param {HTMLCanvasElement} canvas @param {Replay} replay */
  constructor(canvas, replay) {
    const gl = canvas.getContext("webgl2", { alpha: false });
    if (!gl) throw new Error("This page needs WebGL 2, which is missing or turned off in this browser.");
    this.#gl = gl;
    this.#replay = replay;
    this.#programs = { depth: new Program(gl, VERTEX, DEPTH_ONLY), shaded: new Program(gl, VERTEX, SHADED) };
    this.#maps = { sun: new DepthMap(gl, 0, 2048), sky: new DepthMap(gl, 1, 1024) };
    /** @type {(solid: Solid | "square", size?: Vector) => Batch} */
    const batch = (solid, size = [1, 1, 1]) => new Batch(gl, geometryOf(solid, size, replay.meshes));
    this.#extras = {
      ground: batch("square"),
      regions: batch("square"),
      trail: batch("sphere"),
      markers: batch("sphere"),
      particles: batch("sphere"),
      cameras: batch("box"),
      frames: batch("box"),
    };
    gl.enable(gl.DEPTH_TEST);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @param {Moment} moment @param {import("#camera").Camera} camera @param {Overlay} overlay */
  draw(moment, camera, overlay) {
    const gl = this.#gl;
    const canvas = /** @type {HTMLCanvasElement} */ (gl.canvas);
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.ceil(side * ratio) || 1);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });

    this.#arrangeSolids(moment, overlay, "opaque");
    this.#arrangeExtras(moment, camera, overlay);
    const lighting = this.#castShadows(camera);

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, width, height);
    gl.clearColor(BACKGROUND[0], BACKGROUND[1], BACKGROUND[2], 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    this.#programs.shaded.use({ ...lighting, toClip: camera.matrix, eye: camera.eye });
    /** @type {(batch: Batch, finish: number) => void} */
    const paint = (batch, finish) => {
      this.#programs.shaded.use({ finish, dotSize: 2 * batch.dotRadius * camera.focalLength * ratio });
      batch.draw();
    };
    const paintSolids = () =>
      this.#solids.forEach((batch, solid) =>
        paint(batch, solid === "box" || solid === "cylinder" ? Finish[solid] : Finish.plain),
      );
    paintSolids();
    paint(this.#extras.ground, Finish.ground);
    paint(this.#extras.trail, Finish.flat);
    paint(this.#extras.cameras, Finish.flat);

    gl.enable(gl.BLEND);
    gl.depthMask(false);
    paint(this.#extras.regions, Finish.region);
    if (overlay.faded.size > 0) {
      this.#arrangeSolids(moment, overlay, "faded");
      paintSolids();
    }
    // What is believed, and what is to blame, show faintly through whatever hides them.
    gl.disable(gl.DEPTH_TEST);
    paint(this.#extras.particles, Finish.flat);
    if (moment.finding) {
      this.#arrangeSolids(moment, overlay, "blamed");
      this.#solids.forEach((batch) => paint(batch, Finish.flat));
      paint(this.#extras.markers, Finish.flat);
    }
    paint(this.#extras.frames, Finish.flat);
    gl.enable(gl.DEPTH_TEST);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }

  /** Fills the batches for one pass. @param {Moment} moment @param {Overlay} overlay @param {"opaque" | "faded" | "blamed"} pass */
  #arrangeSolids(moment, { faded, picked, showsShapes }, pass) {
    this.#solids.forEach((batch) => batch.clear());
    for (const kind of /** @type {const} */ (["links", "bodies"])) {
      for (const [index, thing] of this.#replay[kind].entries()) {
        if (kind === "bodies" && moment.isAbsent[index]) continue;
        const isBlamed = moment.finding?.[kind].includes(index);
        const isPicked = picked?.kind === kind && picked.index === index;
        for (const piece of "isMovable" in thing ? thing.pieces : drawn(thing, showsShapes)) {
          if (pass === "blamed" ? !isBlamed : faded.has(piece) !== (pass === "faded")) continue;
          const own = isBlamed ? BLAMED[kind] : piece.color;
          const color = isPicked ? add(scale(own, 0.55), PICKED, 0.45) : own;
          const pose = compose(moment[kind][index], piece.pose);
          this.#batchOf(piece).add(pose, piece.size, color, pass === "opaque" ? 1 : FAINT[pass]);
        }
      }
    }
  }

  /** A solid is unpacked when it is first drawn. @param {Piece} piece */
  #batchOf({ solid, size }) {
    const batch = this.#solids.get(solid) ?? new Batch(this.#gl, geometryOf(solid, size, this.#replay.meshes));
    this.#solids.set(solid, batch);
    return batch;
  }

  /** @param {Moment} moment @param {import("#camera").Camera} camera @param {Overlay} overlay */
  #arrangeExtras(moment, camera, { frames }) {
    const [{ view, regions }, { trail, finding }] = [this.#replay, moment];
    const [[x, y], radius] = ballAround(view.subject);
    const pixel = camera.distance / camera.focalLength;
    const extras = this.#extras;
    Object.values(extras).forEach((batch) => batch.clear());
    // Surfaces that touch are drawn a little apart, or they would flicker.
    extras.ground.add(translation([x, y, view.ground - pixel / 4]), [7 * radius, 7 * radius, 1], GROUND);
    for (const [index, { size, color, isWanted }] of regions.entries()) {
      const lifted = compose(translation([0, 0, pixel / 4]), moment.regions[index]);
      const isBlamed = finding?.regions.includes(index);
      extras.regions.add(lifted, [...size, 1], isBlamed ? BLAME : color, isWanted || isBlamed ? 0.26 : 0.07);
    }
    addParticles(extras.particles, this.#replay, moment, pixel);
    addCameras(extras.cameras, this.#replay, moment, pixel, radius);
    for (const frame of frames) addFrame(extras.frames, frame, pixel);
    for (const point of trail) extras.trail.add(translation(point), scale([1, 1, 1], 4 * pixel), TRAIL);
    for (const [pixels, opacity] of [
      [10, 0.9],
      [34, 0.14],
    ]) {
      if (finding?.position)
        extras.markers.add(translation(finding.position), scale([1, 1, 1], pixels * pixel), BLAME, opacity);
    }
  }

  /** Fills the depth maps. Returns the uniforms that describe the lights. @param {import("#camera").Camera} camera */
  #castShadows(camera) {
    const { view } = this.#replay;
    const [middle, extent] = ballAround(view.subject);
    // From close by, the maps cover only what is in sight, and so keep their detail.
    const [centre, radius] = camera.distance < 1.5 * extent ? [camera.target, camera.distance] : [middle, 1.5 * extent];
    /** @type {(map: DepthMap, axes: Vector[]) => number[]} */
    const cast = (map, [right, up, back]) => {
      const toClip = matrixOf(centre, [
        [scale(right, 1 / radius), 0],
        [scale(up, 1 / radius), 0],
        [scale(back, -0.25 / radius), 0],
        [[0, 0, 0], 1],
      ]);
      map.begin();
      this.#programs.depth.use({ toClip });
      this.#solids.forEach((batch) => batch.dotRadius || batch.draw());
      return toClip;
    };
    const sun = axesFrom(view.azimuth + SUN.turn, SUN.elevation);
    return {
      toSun: cast(this.#maps.sun, sun),
      toSky: cast(this.#maps.sky, axesFrom(0, Math.PI / 2)),
      sunMap: this.#maps.sun,
      skyMap: this.#maps.sky,
      sun: sun[2],
      lightRadius: radius,
      skyBlur: radius * 0.035,
      gridPitch: 10 ** Math.round(Math.log10(extent / 6)),
    };
  }
}
