// Joins the parts, and keeps the clock.

import { Camera } from "#camera";
import { framesOf } from "#frames";
import { inspect } from "#inspector";
import { Labels } from "#labels";
import { Lanes } from "#lanes";
import { add, ballAround, clamp, compose } from "#math";
import { Panel, byId, write } from "#panel";
import { Renderer } from "#renderer";
import { Sight } from "#sight";
import { Timeline } from "#timeline";
import { watch } from "#watch";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 32];
/** The speed at first is the slowest at which a step takes no more seconds than this, on average. */
const PATIENCE = 2.5;

class Player {
  time = 0;
  #isPlaying = false;
  /** When the last frame of this spell of playing was drawn. @type {number | undefined} */
  #lastFrame;
  #isFrameDue = false;
  /** @type {Finding | undefined} */
  #finding;
  /** @type {Picked | undefined} */
  #picked;
  /** After a click on a step, the camera frames each step in turn until the user moves it. @type {Step | undefined} */
  #followed;
  /** @type {Shown} */
  #shown;
  #replay;
  #sight;
  #lanes;
  #timeline;
  #panel;
  #labels;
  #renderer;
  #controls = {
    canvas: byId("canvas", HTMLCanvasElement),
    play: byId("play", HTMLButtonElement),
    scrubber: byId("scrubber", HTMLInputElement),
    speed: byId("speed", HTMLSelectElement),
    labelMode: byId("label-mode", HTMLSelectElement),
  };

  /** @param {Replay} replay */
  constructor(replay) {
    const { canvas, speed } = this.#controls;
    this.#replay = replay;
    this.#timeline = new Timeline(replay, ballAround(replay.view.subject)[1] / 40);
    this.duration = this.#timeline.duration;
    replay.view.subject.push(...this.#timeline.roamed());
    byId("transport", HTMLElement).hidden = this.duration === 0;
    this.#panel = new Panel(
      replay,
      (step) => this.#visit(step),
      (finding) => this.#show(finding),
    );
    this.#lanes = new Lanes(replay, this.duration, (step) => this.#visit(step));
    this.#sight = new Sight(replay);
    const isDraft = replay.verdict === "scene" || replay.verdict === "colliding";
    this.#shown = { shapes: false, tool: isDraft, poses: isDraft, axes: isDraft };
    this.#labels = new Labels(byId("labels", HTMLElement), replay);
    this.#renderer = new Renderer(canvas, replay);
    this.camera = new Camera(replay.view, canvas, {
      onChange: () => this.#askForFrame(),
      onClick: (direction) => this.#select(this.#pick(direction)),
      pointAlong: (direction) => this.#pick(direction)?.point,
    });

    const brisk = SPEEDS.find((it) => it >= 1 && this.duration / it <= PATIENCE * replay.steps.length) ?? SPEEDS.at(-1);
    speed.append(...SPEEDS.map((it) => new Option(`${it}×`, String(it), false, it === brisk)));
    if (replay.watch) this.#keepViewOverReloads(replay.watch);
    this.#listen();
    const asked = Number.parseFloat(new URLSearchParams(location.hash.slice(1)).get("t") ?? "");
    if (replay.findings.length > 0) this.#show(replay.findings[0]);
    if (!Number.isNaN(asked)) this.seek(asked);
    this.draw();
  }

  /** @param {number} time */
  seek(time) {
    this.time = clamp(time, 0, this.duration);
    this.#askForFrame();
  }

  /** @param {boolean} isPlaying */
  play(isPlaying = true) {
    if (isPlaying && this.time >= this.duration) this.time = 0;
    [this.#isPlaying, this.#lastFrame] = [isPlaying, undefined];
    this.#controls.play.classList.toggle("playing", isPlaying);
    this.#controls.play.ariaLabel = isPlaying ? "Pause" : "Play";
    this.#askForFrame();
  }

  /**
   * The position in the scene's coordinates, and then the quaternion, of a body, a region or a link.
   * @param {string} name @param {"bodies" | "regions" | "links"} among @returns {Pose | undefined}
   */
  poseOf(name, among = "bodies") {
    const index = this.#replay[among].findIndex((thing) => thing.name === name);
    const pose = this.#timeline.at(this.time, undefined)[among][index];
    return pose && [...add(pose, this.#replay.origin), ...pose.slice(3)];
  }

  draw() {
    const moment = this.#timeline.at(this.time, this.#finding);
    const { camera } = this;
    if (camera.isSteered) this.#followed = undefined;
    if (this.#followed && moment.step && !moment.steps.includes(this.#followed)) this.#follow(moment.step);
    this.#sight.update(moment, camera.eye);
    const frames = framesOf(this.#replay, moment, this.#shown, camera.distance / camera.focalLength);
    const overlay = { faded: this.#sight.faded, frames, picked: this.#picked, showsShapes: this.#shown.shapes };
    this.#renderer.draw(moment, camera, overlay);
    this.#labels.draw(moment, camera, this.#controls.labelMode.value, this.#sight, frames);
    inspect(this.#replay, moment, this.#picked);
    this.#lanes.draw(moment);
    this.#panel.draw(moment);
    this.#controls.scrubber.valueAsNumber = this.time / (this.duration || 1);
    write("clock", `${this.time.toFixed(1)} / ${this.duration.toFixed(1)} s`);
  }

  /** @param {Finding} finding */
  #show(finding) {
    this.#finding = finding;
    this.play(false);
    this.seek(finding.time);
  }

  /** @param {Step} step */
  #visit(step) {
    const { bases, tools } = this.#replay;
    this.seek(step.span[0]);
    if (bases.length > 0) {
      // A robot that drives has its back to the eye half of the time, and would hide its own work.
      const { links } = this.#timeline.at(step.span[1], undefined);
      const { link, pose } = tools[step.arms[0] ?? 0];
      const base = bases.findLast((base) => base <= link) ?? bases[0];
      const [x, y] = add(links[base], compose(links[link], pose), -1);
      this.camera.avoid(Math.atan2(y, x));
    }
    this.#follow(step);
  }

  /** @param {Step} step */
  #follow(step) {
    this.#followed = step;
    this.camera.frame(this.#timeline.extentOf(step));
  }

  /** @param {Vector} direction */
  #pick(direction) {
    const moment = this.#timeline.at(this.time, this.#finding);
    this.#sight.update(moment, this.camera.eye);
    return this.#sight.pick(moment, direction, this.#shown.shapes);
  }

  /** @param {Picked | undefined} picked */
  #select(picked) {
    this.#picked = picked;
    this.#askForFrame();
  }

  /** @param {NonNullable<Replay["watch"]>} watched */
  #keepViewOverReloads(watched) {
    const [{ camera }, { labelMode }] = [this, this.#controls];
    const kept = history.state;
    if (kept) [this.#shown, labelMode.value] = [kept.shown, kept.labels];
    if (kept?.view.isSteered) Object.assign(camera, kept.view);
    watch(watched, () =>
      history.replaceState({ view: { ...camera }, shown: this.#shown, labels: labelMode.value }, ""),
    );
  }

  /** While it plays, the start of the present step slips away at once, so the step before is meant. */
  #stepBack() {
    const starts = this.#replay.steps.map((step) => step.span[0]).sort((a, b) => a - b);
    const latest = this.#isPlaying ? (starts.findLast((start) => start <= this.time) ?? 0) : this.time;
    this.seek(starts.findLast((start) => start < latest) ?? 0);
  }

  /** Nothing is drawn while nothing changes. */
  #askForFrame() {
    if (this.#isFrameDue) return;
    this.#isFrameDue = true;
    requestAnimationFrame((now) => {
      this.#isFrameDue = false;
      if (this.#isPlaying) {
        // A tab that was hidden goes on from where it was.
        const seconds = Math.min((now - (this.#lastFrame ?? now)) / 1e3, 0.25);
        this.#lastFrame = now;
        this.seek(this.time + seconds * Number(this.#controls.speed.value));
        if (this.time >= this.duration) this.play(false);
      }
      this.draw();
    });
  }

  #listen() {
    const { canvas, play, scrubber, labelMode } = this.#controls;
    const starts = this.#replay.steps.map((step) => step.span[0]);
    for (const key of /** @type {const} */ (["shapes", "tool", "poses", "axes"])) {
      const button = byId(`show-${key}`, HTMLElement);
      button.ariaPressed = String(this.#shown[key]);
      button.hidden = key === "poses" && this.#replay.poses.length === 0;
      button.onclick = () => {
        button.ariaPressed = String((this.#shown[key] = !this.#shown[key]));
        this.#askForFrame();
      };
    }
    play.onclick = () => this.play(!this.#isPlaying);
    scrubber.oninput = () => {
      this.play(false);
      this.seek(scrubber.valueAsNumber * this.duration);
    };
    labelMode.onchange = () => this.#askForFrame();
    byId("reset", HTMLElement).onclick = () => {
      this.#followed = undefined;
      this.camera.reset();
      this.#askForFrame();
    };
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => {
      this.#renderer = new Renderer(canvas, this.#replay);
      this.#askForFrame();
    });
    /** @type {Record<string, (() => void) | undefined>} */
    const keys = {
      " ": () => play.click(),
      ArrowLeft: () => this.#stepBack(),
      ArrowRight: () => this.seek(Math.min(...starts.filter((start) => start > this.time), this.duration)),
      Escape: () => this.#select(undefined),
      h: () => document.body.classList.toggle("bare"),
    };
    // These keys also work while a menu has the focus. It keeps ↑, ↓ and Enter.
    document.onkeydown = (event) => {
      const action = keys[event.key] ?? keys[event.key.toLowerCase()];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
  }
}

try {
  // Scripts that record a video, and the tests, drive the page through `tampr`.
  Object.assign(window, { tampr: new Player(JSON.parse(byId("replay", HTMLElement).textContent ?? "")) });
} catch (error) {
  write("notice", error instanceof Error ? error.message : String(error));
  throw error;
}
