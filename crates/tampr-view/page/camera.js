// An eye that orbits a point, steered by the mouse or by fingers.

import { add, axesFrom, ballAround, clamp, dot, matrixOf, scale, transform } from "#math";

/** The cotangent of half the vertical field of view. */
const ZOOM = 3.4;
/** The share of the picture that the subject fills at first. */
const FILL = 0.86;
const RADIANS_PER_PIXEL = 0.006;

export class Camera {
  target = [0, 0, 0];
  distance = 1;
  azimuth = 0;
  elevation = 0;
  #isSteered = false;
  #view;
  #canvas;
  #radius;

  /** @param {Replay["view"]} view @param {HTMLCanvasElement} canvas @param {() => void} onChange */
  constructor(view, canvas, onChange) {
    this.#view = view;
    this.#canvas = canvas;
    this.#radius = ballAround(view.subject)[1];
    this.reset();
    this.#listen(onChange);
    new ResizeObserver(() => {
      if (!this.#isSteered) this.reset();
      onChange();
    }).observe(canvas);
  }

  get axes() {
    return axesFrom(this.azimuth, this.elevation);
  }

  get eye() {
    return add(this.target, this.axes[2], this.distance);
  }

  /** How many CSS pixels a metre takes, one metre from the eye. */
  get focalLength() {
    return (ZOOM * Math.max(this.#canvas.clientHeight, 1)) / 2;
  }

  /** From the world to clip space. */
  get matrix() {
    const [right, up, back] = this.axes;
    const [near, far] = [this.distance / 12, this.distance * 8 + this.#radius * 4];
    return matrixOf(this.eye, [
      [scale(right, (2 * this.focalLength) / Math.max(this.#canvas.clientWidth, 1)), 0],
      [scale(up, ZOOM), 0],
      [scale(back, (far + near) / (near - far)), (2 * far * near) / (near - far)],
      [scale(back, -1), 0],
    ]);
  }

  /** Returns to the opening view, with the whole subject in the picture. */
  reset() {
    const { azimuth, elevation, subject } = this.#view;
    Object.assign(this, { azimuth, elevation, target: ballAround(subject)[0], distance: this.#radius * ZOOM * 1.5 });
    this.#isSteered = false;
    // Perspective makes the fit not quite linear, so it is repeated.
    for (let round = 0; round < 12; round++) {
      const { matrix } = this;
      const points = subject.map((point) => transform(matrix, point));
      const [[left, right], [bottom, top]] = [0, 1].map((axis) =>
        [Math.min, Math.max].map((pick) => pick(...points.map((point) => point[axis] / point[3]))),
      );
      this.#pan((-(left + right) * this.#canvas.clientWidth) / 4, ((bottom + top) * this.#canvas.clientHeight) / 4);
      const nearest = Math.max(...subject.map((point) => dot(add(point, this.target, -1), this.axes[2])));
      const wanted = this.distance * Math.sqrt(Math.max(right - left, top - bottom) / 2 / FILL);
      this.distance = Math.max(wanted, 1.2 * nearest, this.#radius / 10);
    }
  }

  /** Drags the picture by these pixels. @param {number} x @param {number} y */
  #pan(x, y) {
    const [[right, up], metres] = [this.axes, this.distance / this.focalLength];
    this.target = add(add(this.target, right, -x * metres), up, y * metres);
  }

  /** @param {number} factor */
  #recede(factor) {
    this.distance = clamp(this.distance * factor, Math.min(0.1, this.#radius), this.#radius * 40);
  }

  /** @param {() => void} onChange */
  #listen(onChange) {
    const canvas = this.#canvas;
    /** @type {Map<number, PointerEvent>} */
    const pointers = new Map();
    const steered = () => {
      this.#isSteered = true;
      onChange();
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.onpointermove = (event) => {
      const last = pointers.get(event.pointerId);
      if (!last) return;
      pointers.set(event.pointerId, event);
      const [x, y] = [event.clientX - last.clientX, event.clientY - last.clientY];
      const other = [...pointers.values()].find((pointer) => pointer !== event);
      if (other) {
        const [before, now] = [last, event].map(
          (it) => 1 + Math.hypot(it.clientX - other.clientX, it.clientY - other.clientY),
        );
        this.#recede(before / now);
        this.#pan(x / 2, y / 2);
      } else if (event.buttons !== 1 || event.shiftKey) {
        this.#pan(x, y);
      } else {
        this.azimuth -= x * RADIANS_PER_PIXEL;
        this.elevation = clamp(this.elevation + y * RADIANS_PER_PIXEL, 0.02, Math.PI / 2);
      }
      steered();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      this.#recede(Math.exp(pixels / 800));
      steered();
    };
  }
}
