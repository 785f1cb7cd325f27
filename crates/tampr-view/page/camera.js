// An eye that orbits a point, steered by the mouse or by fingers.

import { add, axesFrom, ballAround, clamp, dot, length, matrixOf, scale, transform } from "#math";

/** The cotangent of half the vertical field of view. */
const ZOOM = 3.4;
/** The share of the picture that the subject fills at first. */
const FILL = 0.86;
const RADIANS_PER_PIXEL = 0.006;
/** From this many radians to one side, a robot no longer hides what is before it. */
const SIDE_VIEW = 0.9;
/** A pointer that moves no further than this between going down and coming up has clicked. */
const CLICK_PIXELS = 4;

/**
 * Whom the camera tells of a change, and of a click along a direction. `pointAlong` gives the surface that a ray meets.
 * @typedef {{ onChange: () => void, onClick: (direction: Vector) => void, pointAlong: (direction: Vector) => Vector | undefined }} Audience
 */

export class Camera {
  target = [0, 0, 0];
  distance = 1;
  azimuth = 0;
  elevation = 0;
  /** Whether the user has moved it since it last framed something. */
  isSteered = false;
  /** The points that it last framed. @type {Vector[]} */
  #subject = [];
  #view;
  #canvas;
  #radius;

  /** @param {Replay["view"]} view @param {HTMLCanvasElement} canvas @param {Audience} audience */
  constructor(view, canvas, audience) {
    this.#view = view;
    this.#canvas = canvas;
    this.#radius = ballAround(view.subject)[1];
    this.reset();
    this.#listen(audience);
    new ResizeObserver(() => {
      if (!this.isSteered) this.frame(this.#subject);
      audience.onChange();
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
    Object.assign(this, { azimuth, elevation });
    this.frame(subject);
  }

  /** Orbits just far enough not to look from about this azimuth. @param {number} azimuth */
  avoid(azimuth) {
    const offset = Math.atan2(Math.sin(this.azimuth - azimuth), Math.cos(this.azimuth - azimuth));
    if (Math.abs(offset) < SIDE_VIEW) this.azimuth += (offset < 0 ? -SIDE_VIEW : SIDE_VIEW) - offset;
  }

  /** Fits the picture to some points, from the present direction. @param {Vector[]} subject */
  frame(subject) {
    const [target, radius] = ballAround(subject);
    Object.assign(this, { target, distance: radius * ZOOM * 1.5, isSteered: false });
    this.#subject = subject;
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
      this.distance = Math.max(wanted, 1.2 * nearest, radius / 10);
    }
  }

  /** Drags the picture by these pixels. @param {number} x @param {number} y */
  #pan(x, y) {
    const [[right, up], metres] = [this.axes, this.distance / this.focalLength];
    this.target = add(add(this.target, right, -x * metres), up, y * metres);
  }

  /** The unit direction from the eye through a point of the window. @param {number} x @param {number} y */
  #rayThrough(x, y) {
    const [{ left, top, width, height }, [right, up, back]] = [this.#canvas.getBoundingClientRect(), this.axes];
    const way = add(add(scale(back, -this.focalLength), right, x - left - width / 2), up, top + height / 2 - y);
    return scale(way, 1 / length(way));
  }

  /** Moves away by a factor, and keeps `anchor` where it is in the picture. @param {number} factor @param {Vector} anchor */
  #recede(factor, anchor) {
    const distance = clamp(this.distance * factor, Math.min(0.1, this.#radius), this.#radius * 40);
    this.target = add(anchor, add(this.target, anchor, -1), distance / this.distance);
    this.distance = distance;
  }

  /** @param {Audience} audience */
  #listen({ onChange, onClick, pointAlong }) {
    const canvas = this.#canvas;
    /** @type {Map<number, PointerEvent>} */
    const pointers = new Map();
    const steered = () => {
      this.isSteered = true;
      onChange();
    };
    /** @type {(x: number, y: number) => Vector} */
    const anchor = (x, y) => {
      const direction = this.#rayThrough(x, y);
      return pointAlong(direction) ?? add(this.eye, direction, -this.distance / dot(direction, this.axes[2]));
    };
    let travel = 0;
    canvas.onclick = (event) => travel <= CLICK_PIXELS && onClick(this.#rayThrough(event.clientX, event.clientY));
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      travel = 0;
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.onpointermove = (event) => {
      const last = pointers.get(event.pointerId);
      if (!last) return;
      pointers.set(event.pointerId, event);
      const [x, y] = [event.clientX - last.clientX, event.clientY - last.clientY];
      travel += Math.hypot(x, y);
      const other = [...pointers.values()].find((pointer) => pointer !== event);
      if (other) {
        const [before, now] = [last, event].map(
          (it) => 1 + Math.hypot(it.clientX - other.clientX, it.clientY - other.clientY),
        );
        this.#recede(before / now, anchor((event.clientX + other.clientX) / 2, (event.clientY + other.clientY) / 2));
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
      this.#recede(Math.exp(pixels / 800), anchor(event.clientX, event.clientY));
      steered();
    };
  }
}
