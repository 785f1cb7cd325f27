// The command and the browser. TAMPR names the first, and CHROMIUM the second if it is not on the PATH.

import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

import { chromium } from "playwright-core";

export const repository = resolve(import.meta.dirname, "../../..");
export const command = resolve(repository, process.env.TAMPR ?? "target/debug/tampr");

export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((directory) => join(directory, "chromium"));
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath.find((file) => existsSync(file)),
    args: ["--enable-unsafe-swiftshader"],
  });
}
