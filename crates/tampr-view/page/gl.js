// The plumbing of WebGL 2: programs, instanced batches and depth maps.

import { add, rotate } from "#math";

/** Three rows of a transform, then a colour and an opacity. */
const INSTANCE_FLOATS = 16;

export class Program {
  #gl;
  #program;
  /** @type {Map<string, WebGLUniformLocation | null>} */
  #locations = new Map();

  /** @param {WebGL2RenderingContext} gl @param {string} vertex @param {string} fragment */
  constructor(gl, vertex, fragment) {
    this.#gl = gl;
    this.#program = gl.createProgram();
    for (const [index, source] of [vertex, fragment].entries()) {
      const shader = /** @type {WebGLShader} */ (gl.createShader([gl.VERTEX_SHADER, gl.FRAGMENT_SHADER][index]));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader) ?? "");
      gl.attachShader(this.#program, shader);
    }
    gl.linkProgram(this.#program);
  }

  /** Makes it current, and sets floats, vectors of three, matrices and depth maps. @param {Record<string, number | number[] | DepthMap>} uniforms */
  use(uniforms) {
    const gl = this.#gl;
    gl.useProgram(this.#program);
    for (const [name, value] of Object.entries(uniforms)) {
      const location = this.#locations.get(name) ?? gl.getUniformLocation(this.#program, name);
      this.#locations.set(name, location);
      if (value instanceof DepthMap) gl.uniform1i(location, value.unit);
      else if (typeof value === "number") gl.uniform1f(location, value);
      else if (value.length === 3) gl.uniform3fv(location, value);
      else gl.uniformMatrix4fv(location, false, value);
    }
  }
}

/** Copies of one geometry, drawn in one call. */
export class Batch {
  #gl;
  #array;
  #buffer;
  #vertexCount;
  /** @type {number[]} */
  #instances = [];
  #isUploaded = false;

  /** @param {WebGL2RenderingContext} gl @param {import("#geometry").Geometry} geometry */
  constructor(gl, { vertices, dotRadius }) {
    this.#gl = gl;
    this.#vertexCount = vertices.length / 6;
    this.dotRadius = dotRadius;
    this.#array = gl.createVertexArray();
    gl.bindVertexArray(this.#array);
    /** @type {(first: number, count: number, width: number, divisor: number) => WebGLBuffer} */
    const attributes = (first, count, width, divisor) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      for (let index = 0; index < count; index++) {
        gl.enableVertexAttribArray(first + index);
        gl.vertexAttribPointer(first + index, width, gl.FLOAT, false, 4 * count * width, 4 * index * width);
        gl.vertexAttribDivisor(first + index, divisor);
      }
      return buffer;
    };
    attributes(0, 2, 3, 0);
    gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
    this.#buffer = attributes(2, 4, 4, 1);
  }

  clear() {
    this.#instances.length = 0;
  }

  /** @param {Pose} pose @param {Vector} size @param {Color} color @param {number} [opacity] */
  add(pose, size, color, opacity = 1) {
    // A side of zero would leave no normal.
    const [width, depth, height] = add(size, [1, 1, 1], 1e-7);
    const [x, y, z] = [rotate(pose, [width, 0, 0]), rotate(pose, [0, depth, 0]), rotate(pose, [0, 0, height])];
    for (let row = 0; row < 3; row++) this.#instances.push(x[row], y[row], z[row], pose[row]);
    this.#instances.push(color[0], color[1], color[2], opacity);
    this.#isUploaded = false;
  }

  draw() {
    const [gl, count] = [this.#gl, this.#instances.length / INSTANCE_FLOATS];
    if (count === 0) return;
    gl.bindVertexArray(this.#array);
    if (!this.#isUploaded) {
      gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffer);
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(this.#instances), gl.DYNAMIC_DRAW);
      this.#isUploaded = true;
    }
    gl.drawArraysInstanced(this.dotRadius ? gl.POINTS : gl.TRIANGLES, 0, this.#vertexCount, count);
  }
}

/** How far a light gets in each direction. */
export class DepthMap {
  #gl;
  #framebuffer;

  /** @param {WebGL2RenderingContext} gl @param {number} unit @param {number} side */
  constructor(gl, unit, side) {
    this.#gl = gl;
    this.unit = unit;
    this.side = side;
    const texture = gl.createTexture();
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, side, side);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    this.#framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
  }

  /** Empties it, and makes it the target of what is drawn next. */
  begin() {
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffer);
    gl.viewport(0, 0, this.side, this.side);
    gl.clear(gl.DEPTH_BUFFER_BIT);
  }
}
