// A timeline for each arm, with a block for each of its steps. The gaps are where it waits.

import { byId, inWords } from "#panel";

export class Lanes {
  /** @type {[Step, HTMLElement][]} */
  #blocks = [];
  #element = byId("lanes", HTMLElement);
  #duration;

  /** @param {Replay} replay @param {number} duration @param {(step: Step) => void} onStep */
  constructor({ arms, steps }, duration, onStep) {
    this.#duration = duration;
    this.#element.hidden = arms.length < 2;
    for (const [arm, name] of arms.entries()) {
      this.#element.appendChild(document.createElement("span")).textContent = name;
      const lane = this.#element.appendChild(document.createElement("div"));
      for (const step of steps.filter((it) => it.arms.includes(arm))) {
        const [block, text] = [lane.appendChild(document.createElement("button")), inWords(step)];
        Object.assign(block, { textContent: text, title: text, onclick: () => onStep(step) });
        const [begin, end] = step.span.map((time) => (100 * time) / duration);
        Object.assign(block.style, { left: `${begin}%`, width: `${end - begin}%` });
        this.#blocks.push([step, block]);
      }
    }
  }

  /** @param {Moment} moment */
  draw({ time, steps }) {
    this.#element.style.setProperty("--now", `${(100 * time) / (this.#duration || 1)}%`);
    for (const [step, block] of this.#blocks) block.classList.toggle("current", steps.includes(step));
  }
}
