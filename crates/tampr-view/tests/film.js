// Films the README's moving picture from the replay page: `npm run film`. It needs Chromium, and Python with Pillow.
// TAMPR, CHROMIUM and PYTHON name those programs, and FRAMES may ask for fewer frames.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { command, launch, repository } from "./programs.js";

const FRAMES = Number(process.env.FRAMES ?? 140);
const ENCODE = `
import pathlib, sys
from PIL import Image
first, *rest = map(Image.open, sorted(pathlib.Path(sys.argv[1]).glob("*.png")))
milliseconds = [800] + [100] * (len(rest) - 1) + [1500]
first.save(sys.argv[2], save_all=True, append_images=rest, duration=milliseconds, quality=75, kmin=9, kmax=17)
`;

const folder = mkdtempSync(join(tmpdir(), "tampr-"));
const replay = join(folder, "page.html");
execFileSync(command, ["plan", join(repository, "scenes/tidy.toml"), "--improve", "3", "--html", replay]);

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 840, height: 500 }, offline: true });
await page.goto(pathToFileURL(replay).href);
await page.evaluate(() => {
  // Of the controls, only the arms' timelines stay.
  document.body.style.gridTemplate = '"main" minmax(0, 1fr) "foot" auto / 100%';
  for (const it of document.querySelectorAll("aside, nav, footer > :not(#lanes)")) it.style.display = "none";
  document.querySelector("#label-mode").value = "none";
  const view = { target: [0, 0.16, 0.2], distance: 2.85, azimuth: -1.57, elevation: 0.72 };
  Object.assign(tampr.camera, view, { isSteered: true });
});
for (let frame = 0; frame < FRAMES; frame++) {
  await page.evaluate(
    (share) => {
      tampr.seek(share * tampr.duration);
      return new Promise(requestAnimationFrame);
    },
    frame / (FRAMES - 1),
  );
  await page.screenshot({ path: join(folder, `${String(frame).padStart(4, "0")}.png`) });
}
await browser.close();

execFileSync(process.env.PYTHON ?? "python3", ["-c", ENCODE, folder, join(repository, "docs/images/tidy.webp")]);
rmSync(folder, { recursive: true });
