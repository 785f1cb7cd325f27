// The replay page in a real browser.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { command, launch, repository } from "./programs.js";

const folder = mkdtempSync(join(tmpdir(), "tampr-"));
const browser = await launch();

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const example = (name) => readFileSync(join(repository, "scenes", name), "utf8");
const write = (name, text) => writeFileSync(join(folder, name), text);

function run(words, expectedStatus = 0) {
  const { status, stderr, error } = spawnSync(command, words.split(" "), { cwd: folder, encoding: "utf8" });
  assert.equal(status, expectedStatus, error ?? stderr);
}

/** Writes `page.html`, and returns the plan in it. */
function plan(scene) {
  write("scene.toml", scene);
  run("plan scene.toml --time-limit 120 --output plan.json --html page.html");
  return JSON.parse(readFileSync(join(folder, "plan.json"), "utf8"));
}

/** Opens `page.html` for `use`. The page must report no error, and ask for no other file. */
async function visit(use) {
  const page = await browser.newPage({ viewport: { width: 860, height: 520 }, offline: true });
  page.setDefaultTimeout(120_000);
  const [address, faults] = [pathToFileURL(join(folder, "page.html")).href, []];
  page.on("pageerror", (error) => faults.push(error.message));
  // WebGL reports its errors as warnings.
  page.on("console", (it) => (it.type() === "error" || /INVALID_/.test(it.text())) && faults.push(it.text()));
  page.on("request", (it) => it.url() !== address && !it.url().startsWith("data:") && faults.push(it.url()));
  await page.goto(address);
  assert.deepEqual(faults, []);
  await use(page);
  await page.close();
  assert.deepEqual(faults, []);
}

/** Whether the picture is red at a point of the world. */
const isRedAt = (page, point) =>
  page.evaluate(async (point) => {
    const [x, y, , depth] = (await import("#math")).transform(tampr.camera.matrix, point);
    const gl = document.querySelector("canvas").getContext("webgl2");
    const [column, row] = [(gl.canvas.width * (1 + x / depth)) / 2, (gl.canvas.height * (1 + y / depth)) / 2];
    const pixel = new Uint8Array(4);
    tampr.draw();
    gl.readPixels(column, row, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    return pixel[0] > 2 * Math.max(pixel[1], pixel[2]);
  }, point);

const poseOf = (page, ...what) => page.evaluate((what) => tampr.poseOf(...what), what);
const scrubToEnd = (page) => page.locator("#scrubber").fill("1");

function assertNear(actual, expected, tolerance) {
  const isNear = expected.every((value, index) => Math.abs(value - actual[index]) <= tolerance);
  assert.ok(isNear, `${actual} is not ${expected}`);
}

test("at the end, a tug's loads are where its plan leaves them", async () => {
  const { steps } = plan(example("namo.toml"));
  const places = { parcel: [0.4, 0.48], drum: [1.2, 0.48], crate: [4, 2], "spare-crate": [0.5, 3.5] };
  let grasp;
  for (const { path, attach, release } of steps) {
    const [x, y, yaw] = path.at(-1);
    if (attach) grasp = { x: places[attach][0] - x, y: places[attach][1] - y, yaw };
    if (!release) continue;
    const [cos, sin] = [Math.cos(yaw - grasp.yaw), Math.sin(yaw - grasp.yaw)];
    places[release] = [x + cos * grasp.x - sin * grasp.y, y + sin * grasp.x + cos * grasp.y];
  }
  await visit(async (page) => {
    assert.equal(await isRedAt(page, [...places.parcel, 0.4]), false);
    await scrubToEnd(page);
    for (const [name, place] of Object.entries(places)) assertNear(await poseOf(page, name), place, 1e-5);
    assert.equal(await isRedAt(page, [...places.parcel, 0.4]), true);
    await page.waitForFunction(() => document.querySelectorAll("#goal .met").length === 2);
  });
});

test("an arm carries a can to the tray without a jump", async () => {
  plan(example("shelf.toml"));
  await visit(async (page) => {
    await scrubToEnd(page);
    const end = await poseOf(page, "red");
    assertNear(end, [0.1, -0.6], 0.08 - 0.028 + 0.001);
    assertNear(end.slice(2), [0.07], 0.003);
    // A finger covers the can's middle, and the hand may hide one of its ends.
    const ends = [0.01, 0.135].map((height) => isRedAt(page, [end[0], end[1], height]));
    assert.ok((await Promise.all(ends)).includes(true));
    // The page works out where a held body is, but is told where it rests. The two must meet.
    const jumps = await page.evaluate(() =>
      JSON.parse(document.getElementById("replay").textContent).placements.map(({ time }) => {
        const [before, after] = [time - 1e-4, time + 1e-4].map((time) => (tampr.seek(time), tampr.poseOf("red")));
        // A quaternion and its negative are the same turn.
        const gap = (sign) => Math.hypot(...before.map((value, at) => value - after[at] * (at < 3 ? 1 : sign)));
        return Math.min(gap(1), gap(-1));
      }),
    );
    assert.ok(jumps.length >= 2 && Math.max(...jumps) < 1e-4, `${jumps}`);
  });
});

test("fingers, a drawer with its contents and a door move with the hand", async () => {
  cpSync(join(import.meta.dirname, "cell"), folder, { recursive: true });
  run("view scene.toml plan.json --output page.html");
  await visit(async (page) => {
    assert.equal(await page.textContent("#verdict"), "valid plan");
    const { steps } = JSON.parse(await page.textContent("#replay"));
    const seek = (step, share) => {
      const [begin, end] = steps[step].span;
      return page.evaluate((time) => tampr.seek(time), begin + (end - begin) * share);
    };
    const link = (name) => poseOf(page, name, "links");
    const yaw = (pose) => 2 * Math.atan2(pose[5], pose[6]);

    for (const share of [0.13, 0.29, 0.41]) {
      await seek(1, share);
      const [x] = await link("hand");
      assert.ok(x > 0.331 && x < 0.479, `${x}`);
      assertNear(await link("left"), [x, 0.01], 1e-5);
      assertNear(await link("right"), [x, -0.01], 1e-5);
      assertNear([yaw(await link("crank"))], [0.1 + 20 * 0.01], 1e-4);
      assertNear(await poseOf(page, "drawer"), [x + 0.02, 0, 0.01], 5e-4);
      assertNear(await poseOf(page, "cube"), [x + 0.14, 0, 0.04], 5e-4);
      assertNear(await poseOf(page, "inside", "regions"), [x + 0.12, 0, 0.02], 5e-4);

      await seek(5, share);
      const swing = yaw(await link("hand"));
      assert.ok(swing > 1.501 && swing < 2.399, `${swing}`);
      assertNear([yaw(await poseOf(page, "door"))], [swing], 2e-3);
    }
    // The cube is let go 2 mm above the tray, and has fallen a quarter of that after half of its 0.1 s.
    await page.evaluate((time) => tampr.seek(time), steps[3].span[1] - 0.05);
    assertNear(await poseOf(page, "cube"), [0, -0.5, 0.0215], 1e-5);
    await seek(3, 1);
    assertNear(await poseOf(page, "cube"), [0, -0.5, 0.02], 1e-5);
  });
});

test("points with accelerations are joined by quintics", async () => {
  cpSync(join(import.meta.dirname, "cell"), folder, { recursive: true });
  // These are the ends of lift = 0.2 + t⁵ / 100.
  const trajectory = [0, 1].map((time) => ({
    time,
    positions: [0, 0.48, 0.2 + 0.01 * time],
    velocities: [0, 0, 0.05 * time],
    accelerations: [0, 0, 0.2 * time],
  }));
  const steps = [{ path: trajectory.map((point) => point.positions), trajectory }];
  write("plan.json", JSON.stringify({ status: "solved", joints: ["swing", "reach", "lift"], steps }));
  run("view scene.toml plan.json --output page.html");
  await visit(async (page) => {
    await page.evaluate(() => tampr.seek(0.7));
    assertNear(await poseOf(page, "hand", "links"), [0.48, 0, 0.2 + 0.7 ** 5 / 100], 1e-6);
  });
});

test("the controls play, pause, jump, orbit and zoom", async () => {
  plan(example("tower.toml"));
  await visit(async (page) => {
    const view = () => page.evaluate(() => [tampr.camera.azimuth, tampr.camera.distance]);
    const opening = await view();
    await page.locator("#steps button").nth(2).click();
    await page.locator("#steps li:nth-child(3) .current").waitFor();
    assert.match(await page.textContent("#caption"), /^3\. pick /);

    await page.selectOption("#speed", "0.25");
    const before = await page.evaluate(() => tampr.time);
    await page.click("#play");
    await page.waitForFunction((before) => tampr.time > before, before);
    await page.keyboard.press("Space");
    assert.equal(await page.getAttribute("#play", "aria-label"), "Play");

    const [azimuth, distance] = await view();
    await page.mouse.move(500, 200);
    await page.mouse.down();
    await page.mouse.move(600, 200);
    await page.mouse.up();
    await page.mouse.wheel(0, -200);
    await page.waitForFunction((distance) => tampr.camera.distance < distance, distance);
    assert.ok((await view())[0] < azimuth);
    await page.click("#reset");
    assertNear(await view(), opening, 1e-9);
  });
});

test("an invalid plan opens at its contact, and names stay text", async () => {
  const name = "</script><img src=x onerror=alert(1)><!--";
  const { joints } = plan(example("namo.toml").replace('name = "crate"', `name = "${name}"`));
  const steps = [{ action: "<b>ram</b>", path: [2.5, 6].map((x) => [x, 2, 0]) }];
  write("plan.json", JSON.stringify({ status: "solved", joints, steps }));
  run("view scene.toml plan.json --output page.html");
  await visit(async (page) => {
    assert.equal(await page.textContent("#verdict"), "invalid plan");
    assert.deepEqual((await page.locator("#labels .blamed").allTextContents()).sort(), [name, "chassis"]);
    assert.equal(await page.textContent("#steps"), "<b>ram</b>");
    assert.equal(await page.locator("img, b").count(), 0);
    assert.equal(await isRedAt(page, [4, 2, 0.5]), true);
    assert.ok(await page.evaluate(() => tampr.time > 0 && tampr.time < tampr.duration - 1));
  });
});

test("an episode shows what was believed, what was learned, and where the can truly went", async () => {
  write("scene.toml", example("hidden.toml").replace(/^(\w+_(rate|noise)) = [\d.]+/gm, "$1 = 0"));
  run("run scene.toml --time-limit 120 --html page.html");
  await visit(async (page) => {
    assert.equal(await page.textContent("#verdict"), "goal reached");
    assert.deepEqual(await page.locator("#labels .belief").allTextContents(), ["can? 40%", "can? 35%", "can? 25%"]);
    assert.equal(await page.locator("#steps small", { hasText: "found can" }).count(), 1);
    const { entries } = JSON.parse(await page.textContent("#replay")).episode;
    assert.ok(entries.every((entry) => entry.news || !entry.isLook));
    await scrubToEnd(page);
    await page.locator("#goal .met").waitFor();
    assert.equal(await page.locator("#labels .belief:visible").count(), 0);
    const end = await poseOf(page, "can");
    assertNear(end, [0.3, -0.55], 0.08 - 0.028 + 0.001);
    assert.equal(await isRedAt(page, end), true);
  });
});

test("meshes and clouds are drawn", async () => {
  const points = Array.from({ length: 400 }, (_, at) => `${(at % 20) / 100} ${Math.floor(at / 20) / 100} 0`);
  const properties = ["x", "y", "z"].map((axis) => `property float ${axis}`);
  write(
    "scan.ply",
    ["ply", "format ascii 1.0", "element vertex 400", ...properties, "end_header", ...points].join("\n"),
  );
  write("roof.obj", "v 0 0 0\nv .3 0 0\nv 0 .3 0\nv 0 0 .05\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n");
  write(
    "scene.toml",
    `goal = "(and)"
    robot = { builtin = "arm" }
    fixed = [
      { name = "scan", cloud = { file = "scan.ply", radius = 0.01 }, position = [0.3, -0.5, 0], color = [1, 0, 0] },
      { name = "roof", mesh = { file = "roof.obj" }, position = [-0.2, -0.6, 0], color = [1, 0, 0] },
    ]`,
  );
  run("view scene.toml --output page.html");
  await visit(async (page) => {
    assert.equal(await isRedAt(page, [0.4, -0.4, 0]), true);
    assert.equal(await isRedAt(page, [-0.12, -0.52, 0.02]), true);
    assert.equal(await isRedAt(page, [0.2, -0.45, 0]), false);
  });
});

/** Where a point of the world is in the window. */
const inWindow = (page, point) =>
  page.evaluate(async (point) => {
    const [x, y, , depth] = (await import("#math")).transform(tampr.camera.matrix, point);
    const { left, top, width, height } = document.querySelector("canvas").getBoundingClientRect();
    return [left + (width * (1 + x / depth)) / 2, top + (height * (1 - y / depth)) / 2];
  }, point);

/** Looks along +y at a point, from a little above. */
const lookAt = (page, target) =>
  page.evaluate((target) => {
    Object.assign(tampr.camera, { target, distance: 2, azimuth: -Math.PI / 2, elevation: 0.2, isSteered: true });
    tampr.draw();
  }, target);

const labels = async (page) => (await page.locator("#labels span:visible").allTextContents()).sort();

const WALLED = `goal = "(in can tray)"
robot = { builtin = "arm" }
fixed = [
  { name = "near", box = [0.3, 0.02, 0.6], position = [0.5, -0.6, 0.3] },
  { name = "far", box = [0.3, 0.02, 0.6], position = [1, -0.6, 0.3] },
]
region = [{ name = "tray", size = [1, 0.6], position = [0.7, 0.4, 0] }, { name = "bench", size = [1, 0.3], position = [0.7, -0.3, 0] }]
movable = [
  { name = "can", box = [0.05, 0.05, 0.1], position = [0.5, -0.3, 0.05], rpy = [0, 0, 0.25], color = [1, 0, 0] },
  { name = "other", box = [0.05, 0.05, 0.1], position = [1, -0.3, 0.05] },
]
pose = [{ name = "spot", position = [0.3, 0, 0.5] }]`;

test("a wall fades if it hides the goal, a click names a body, and zoom goes to the pointer", async () => {
  write("scene.toml", WALLED);
  run("view scene.toml --output page.html");
  await visit(async (page) => {
    await page.selectOption("#label-mode", "all");
    await lookAt(page, [0.7, -0.3, 0.1]);
    assert.equal(await isRedAt(page, [0.5, -0.3, 0.05]), true);
    const shown = await labels(page);
    assert.ok(["can", "spot"].every((name) => shown.includes(name)) && !shown.includes("other"), `${shown}`);

    const place = (await inWindow(page, [0.5, -0.3, 0.05])).map(Math.round);
    await page.mouse.click(...place);
    await page.locator("#picked-name", { hasText: "can" }).waitFor();
    assert.equal(await page.textContent("#picked-pose"), "position = [0.5, -0.3, 0.05]\nrpy = [0, 0, 0.25]");

    await page.mouse.wheel(0, -500);
    await page.waitForFunction(() => tampr.camera.distance < 1.5);
    assertNear(await inWindow(page, [0.5, -0.3, 0.05]), place, 3);
  });
});

test("a scene that starts in collision is shown, and a watched page follows each save", async () => {
  write("scene.toml", WALLED.replace("[1, -0.3, 0.05]", "[0.51, -0.3, 0.05]"));
  run("view scene.toml --output page.html", 1);
  await visit(async (page) => {
    assert.deepEqual((await page.locator("#labels .blamed").allTextContents()).sort(), ["can", "other", "overlap"]);
    assertNear(JSON.parse(await page.textContent("#replay")).findings[0].position, [0.505, -0.3, 0.05], 0.015);
  });

  const words = ["view", "scene.toml", "--output", "page.html", "--watch"];
  const [watcher, script] = [spawn(command, words, { cwd: folder }), join(folder, "page.html.watch.js")];
  const page = await browser.newPage({ viewport: { width: 400, height: 400 }, offline: true });
  page.setDefaultTimeout(120_000);
  try {
    while (!existsSync(script) && watcher.exitCode === null) await page.waitForTimeout(50);
    await page.goto(pathToFileURL(join(folder, "page.html")).href);
    await lookAt(page, [0.7, -0.3, 0.1]);
    write("scene.toml", WALLED.replace("goal", "gaol"));
    await page.locator("#fault", { hasText: "gaol" }).waitFor();
    write("scene.toml", WALLED);
    await page.locator("#verdict", { hasText: "scene" }).waitFor();
    assert.deepEqual(await page.evaluate(() => tampr.camera.target), [0.7, -0.3, 0.1]);
  } finally {
    await page.close();
    watcher.kill("SIGINT");
  }
  await once(watcher, "exit");
  assert.equal(existsSync(script), false);
});

test("every can is labelled, steps give reasons, and the keys outlive a menu", async () => {
  const { steps } = plan(example("shelf.toml"));
  await visit(async (page) => {
    assert.equal(await page.locator("#steps .reason").first().textContent(), steps[0].reason);
    await page.focus("#label-mode");
    await page.selectOption("#label-mode", "all");
    await page.evaluate(() => tampr.draw());
    const [{ bodies }, shown] = [JSON.parse(await page.textContent("#replay")), await labels(page)];
    assert.deepEqual(
      bodies.filter((body) => body.isMovable && !shown.includes(body.name)),
      [],
    );

    for (const key of ["ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
    await page.locator("#steps li:nth-child(3) .current").waitFor();
    const start = await page.evaluate(() => tampr.time);
    const after = await page.evaluate((time) => {
      tampr.seek(time + 0.5);
      tampr.play();
      document.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" }));
      tampr.play(false);
      return tampr.time;
    }, start);
    assert.ok(after > 0 && after < start, `${after}`);
  });
});

test("a fault is shown at its own step, and wrong joints blame no body", async () => {
  write("scene.toml", WALLED);
  const joints = [1, 2, 3, 4, 5, 6, 7].map((number) => `joint${number}`);
  const steps = [{ action: "snatch", attach: "can" }, { action: "rest" }];
  write("plan.json", JSON.stringify({ status: "solved", joints, steps }));
  run("view scene.toml plan.json --output page.html");
  await visit(async (page) => assert.equal(await page.textContent("#steps .current"), "snatch"));
  write("plan.json", JSON.stringify({ status: "solved", joints: ["elbow"], steps }));
  run("view scene.toml plan.json --output page.html");
  await visit(async (page) => assert.equal(await page.locator("#labels .blamed").count(), 0));
});

test("each arm has a timeline, on the schedule's own clock", async () => {
  const { schedule } = plan(example("../tests/scenes/team/rovers.toml"));
  await visit(async (page) => {
    const ends = schedule.map(({ start, trajectory }) => start + (trajectory?.at(-1)?.time ?? 0));
    assertNear([await page.evaluate(() => tampr.duration)], [Math.max(...ends)], 1e-4);
    const names = await page.locator("#lanes > span").allTextContents();
    for (const [index, name] of names.entries()) {
      const blocks = page.locator("#lanes > div").nth(index).locator("button");
      assert.equal(await blocks.count(), schedule.filter((step) => step.gripper === name).length);
    }
    assert.equal(names.length, 2);
    assert.equal(await page.locator("#lanes .current").count(), schedule.filter((step) => step.start === 0).length);

    const distance = await page.evaluate(() => tampr.camera.distance);
    await page.locator("#steps button").first().click();
    assert.notEqual(await page.evaluate(() => tampr.camera.distance), distance);
    await scrubToEnd(page);
    await page.waitForFunction(() => !document.querySelector("#goal li:not(.met)"));
  });
});
