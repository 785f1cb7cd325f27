// A sun with soft shadows, a sky that reaches less far into corners, and a lamp at the eye to see into shelves by.

/** How a surface is decorated. */
export const Finish = { plain: 0, box: 1, cylinder: 2, ground: 3, region: 4, flat: 5 };

export const BACKGROUND = [0.933, 0.945, 0.961];

export const VERTEX = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 rowX;
layout(location = 3) in vec4 rowY;
layout(location = 4) in vec4 rowZ;
layout(location = 5) in vec4 paint;
uniform mat4 toClip;
uniform float dotSize;
out vec3 world, facing, local;
flat out vec3 localNormal;
flat out vec4 color;

void main() {
  mat4x3 model = transpose(mat3x4(rowX, rowY, rowZ));
  vec3 squaredSize = vec3(dot(model[0], model[0]), dot(model[1], model[1]), dot(model[2], model[2]));
  world = model * vec4(position, 1);
  facing = normalize(mat3(model) * (normal / squaredSize));
  local = position;
  localNormal = normal;
  color = paint;
  gl_Position = toClip * vec4(world, 1);
  gl_PointSize = max(dotSize / gl_Position.w, 1.5);
}`;

export const DEPTH_ONLY = `#version 300 es
void main() {}`;

export const SHADED = `#version 300 es
precision highp float;
precision highp sampler2DShadow;
in vec3 world, facing, local;
flat in vec3 localNormal;
flat in vec4 color;
uniform sampler2DShadow sunMap, skyMap;
uniform mat4 toSun, toSky;
uniform vec3 eye, sun;
uniform float finish, lightRadius, skyBlur, gridPitch;
out vec4 pixel;

const vec3 BACKGROUND = vec3(${BACKGROUND.join(", ")});
const int TAPS = 12;

// The share of a disc that the light reaches. The disc is lifted off the surface, which would shade itself.
float exposure(sampler2DShadow map, mat4 toLight, vec3 normal, float blur) {
  vec3 at = (toLight * vec4(world + normal * blur * 1.3, 1)).xyz * 0.5 + 0.5;
  if (any(greaterThan(abs(at - 0.5), vec3(0.49)))) return 1.0;
  float sum = 0.0, twist = 6.283 * fract(52.98 * fract(dot(gl_FragCoord.xy, vec2(0.0671, 0.00584))));
  for (int tap = 0; tap < TAPS; tap++) {
    float angle = twist + 2.4 * float(tap), reach = sqrt((float(tap) + 0.5) / float(TAPS));
    sum += texture(map, at + vec3(vec2(cos(angle), sin(angle)) * reach * blur / (2.0 * lightRadius), 0));
  }
  return sum / float(TAPS);
}

// One within so many pixels of where the distance is zero.
float line(float distance, float perPixel, float pixels) {
  return 1.0 - smoothstep(pixels - 0.7, pixels + 0.7, distance / max(perPixel, 1e-9));
}

float border(float pixels) {
  vec3 inset = 0.5 - abs(local) + abs(localNormal), rate = fwidth(local);
  return max(max(line(inset.x, rate.x, pixels), line(inset.y, rate.y, pixels)), line(inset.z, rate.z, pixels));
}

float rim() {
  float radial = length(local.xy), along = abs(local.z);
  vec2 rate = fwidth(vec2(radial, local.z));
  return abs(localNormal.z) > 0.5 ? line(0.5 - radial, rate.x, 0.7) : line(0.5 - along, rate.y, 0.7);
}

float grid() {
  vec2 cell = world.xy / gridPitch, inset = 0.5 - abs(fract(cell) - 0.5), rate = fwidth(cell);
  return max(line(inset.x, rate.x, 0.5), line(inset.y, rate.y, 0.5)) * (1.0 - smoothstep(0.05, 0.25, length(rate)));
}

void main() {
  int kind = int(finish);
  if (kind == ${Finish.flat}) {
    pixel = color;
    return;
  }
  if (kind == ${Finish.region}) {
    pixel = vec4(color.rgb, mix(color.a, 0.9, border(1.8)));
    return;
  }
  vec3 toEye = normalize(eye - world), normal = normalize(facing);
  // Meshes are wound either way.
  if (dot(cross(dFdx(world), dFdy(world)), normal) < 0.0) normal = -normal;

  float sunlit = exposure(sunMap, toSun, normal, lightRadius * 0.003);
  float open = exposure(skyMap, toSky, normal, skyBlur);
  vec3 sky = mix(vec3(0.26, 0.25, 0.24), vec3(0.43, 0.46, 0.51), normal.z * 0.5 + 0.5) * (0.72 + 0.28 * open);
  vec3 light = sky + vec3(0.56, 0.53, 0.47) * max(dot(normal, sun), 0.0) * sunlit + 0.24 * abs(dot(normal, toEye));
  float gloss = pow(max(dot(normal, normalize(sun + toEye)), 0.0), 48.0) * sunlit;

  vec3 albedo = pow(max(color.rgb, 0.0), vec3(2.2));
  float edge = border(0.7);
  if (kind == ${Finish.box}) albedo *= 1.0 - 0.38 * edge;
  if (kind == ${Finish.cylinder}) albedo *= 1.0 - 0.38 * rim();
  if (kind == ${Finish.ground}) albedo *= 1.0 - 0.13 * grid();
  vec3 shade = pow(albedo * light + (kind == ${Finish.ground} ? 0.0 : 0.1 * gloss), vec3(1.0 / 2.2));
  if (kind == ${Finish.ground}) shade = mix(shade, BACKGROUND, smoothstep(0.2, 0.5, length(local.xy)));
  // A faded box keeps its edges, so that its place can still be made out.
  pixel = vec4(shade, kind == ${Finish.box} ? max(color.a, 0.6 * edge) : color.a);
}`;
