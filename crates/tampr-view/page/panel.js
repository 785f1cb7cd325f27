// The words around the picture: the verdict, its causes, the goal and the steps.

import { isOn } from "#timeline";

const VERDICTS = {
  scene: "scene",
  colliding: "collides",
  valid: "valid plan",
  invalid: "invalid plan",
  unsolved: "no plan",
  reached: "goal reached",
  failed: "failed",
};

/** @type {<T extends HTMLElement>(id: string, type: new () => T) => T} */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page has no ${id}.`);
  return element;
}

/** @type {(id: string, text: string) => HTMLElement} */
export function write(id, text) {
  const element = byId(id, HTMLElement);
  if (element.textContent !== text) element.textContent = text;
  return element;
}

export class Panel {
  #replay;
  #lists;

  /** @param {Replay} replay @param {(step: Step) => void} onStep @param {(finding: Finding) => void} onFinding */
  constructor(replay, onStep, onFinding) {
    const { title, verdict, findings, goal, steps } = replay;
    this.#replay = replay;
    document.title = `${title} · tampr`;
    write("title", title);
    write("verdict", VERDICTS[verdict]).className = verdict;
    write("summary", summary(replay));
    this.#lists = {
      findings: fill("findings", findings, (finding) => finding.message, onFinding),
      goal: fill("goal", goal, (condition) => condition.text),
      steps: fill("steps", steps, (step) => withArm(replay, step), onStep),
    };
    for (const [index, row] of this.#lists.steps.entries()) {
      const news = replay.episode?.entries[index + 1].news;
      for (const [className, textContent] of Object.entries({ reason: steps[index].reason, news })) {
        if (textContent) row.append(Object.assign(document.createElement("small"), { className, textContent }));
      }
    }
  }

  /** @param {Moment} moment */
  draw({ time, steps: current, finding }) {
    const { findings, goal, steps } = this.#replay;
    this.#lists.findings.forEach((row, index) => row.classList.toggle("current", findings[index] === finding));
    this.#lists.goal.forEach((row, index) => {
      row.classList.toggle("met", isOn(goal[index].changes, time));
    });
    this.#lists.steps.forEach((row, index) => {
      const wasCurrent = row.classList.contains("current");
      if (row.classList.toggle("current", current.includes(steps[index])) && !wasCurrent) {
        row.closest("ol")?.scrollTo({ top: row.offsetTop - this.#lists.steps[0].offsetTop - 3 * row.offsetHeight });
      }
    });
    write("caption", current.map((step) => `${steps.indexOf(step) + 1}. ${withArm(this.#replay, step)}`).join("\n"));
    write("reason", current.length === 1 ? current[0].reason : "");
  }
}

/** Makes a row for each item, or hides the list if there is none. @type {<T>(id: string, items: T[], text: (item: T) => string, onClick?: (item: T) => void) => HTMLElement[]} */
function fill(id, items, text, onClick) {
  byId(`${id}-section`, HTMLElement).hidden = items.length === 0;
  return items.map((item) => {
    const entry = byId(id, HTMLElement).appendChild(document.createElement("li"));
    const row = onClick ? entry.appendChild(document.createElement("button")) : entry;
    return Object.assign(row, { textContent: text(item), onclick: () => onClick?.(item) });
  });
}

/** @type {(step: Step) => string} */
export const inWords = ({ action }) => action.replace(/^\((.*)\)$/s, "$1") || "move";

/** @type {(replay: Replay, step: Step) => string} */
const withArm = ({ arms }, step) =>
  (step.arms.length > 0 ? `${step.arms.map((arm) => arms[arm]).join(" and ")}: ` : "") + inWords(step);

/** @type {(replay: Replay) => string} */
function summary({ bodies, steps, planningTime }) {
  /** @type {(count: number, one: string, many: string) => string} */
  const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;
  const time = planningTime < 1 ? `${(1e3 * planningTime).toFixed(1)} ms` : `${planningTime.toFixed(2)} s`;
  return [
    counted(bodies.filter((body) => body.isMovable).length, "body", "bodies"),
    ...(steps.length > 0 ? [counted(steps.length, "step", "steps")] : []),
    ...(planningTime > 0 ? [time] : []),
  ].join(" · ");
}
