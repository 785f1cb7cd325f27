// Joins the parts, and keeps the clock.

import { Camera } from "#camera";
import { Labels } from "#labels";
import { add, ballAround, clamp } from "#math";
import { Panel, byId, write } from "#panel";
import { Renderer } from "#renderer";
import { Timeline } from "#timeline";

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
  #replay;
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
    byId("transport", HTMLElement).hidden = this.duration === 0;
    this.#panel = new Panel(
      replay,
      (step) => this.seek(step.span[0]),
      (finding) => this.#show(finding),
    );
    this.#labels = new Labels(byId("labels", HTMLElement), replay);
    this.#renderer = new Renderer(canvas, replay);
    this.camera = new Camera(replay.view, canvas, () => this.#askForFrame());

    const brisk = SPEEDS.find((it) => it >= 1 && this.duration / it <= PATIENCE * replay.steps.length) ?? SPEEDS.at(-1);
    speed.append(...SPEEDS.map((it) => new Option(`${it}×`, String(it), false, it === brisk)));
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
    this.#renderer.draw(moment, this.camera);
    this.#labels.draw(moment, this.camera, this.#controls.labelMode.value);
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
    play.onclick = () => this.play(!this.#isPlaying);
    scrubber.oninput = () => {
      this.play(false);
      this.seek(scrubber.valueAsNumber * this.duration);
    };
    labelMode.onchange = () => this.#askForFrame();
    byId("reset", HTMLElement).onclick = () => {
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
      ArrowLeft: () => this.seek(starts.findLast((start) => start < this.time - 0.2) ?? 0),
      ArrowRight: () => this.seek(starts.find((start) => start > this.time) ?? this.duration),
      h: () => document.body.classList.toggle("bare"),
    };
    document.onkeydown = (event) => {
      const action = keys[event.key] ?? keys[event.key.toLowerCase()];
      if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement)
        return;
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
