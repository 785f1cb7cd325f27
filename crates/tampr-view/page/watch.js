// For `tampr view --watch`. A page that was opened from a file cannot ask a server for news, but it can load a script.

import { write } from "#panel";

const PERIOD = 400;

/**
 * Loads the page again whenever its companion script names a newer one, and shows the fault that the script reports.
 * @type {(watch: NonNullable<Replay["watch"]>, beforeReload: () => void) => void}
 */
export function watch({ script, version }, beforeReload) {
  /** @type {(newest: string, fault: string) => void} */
  const tamprSaved = (newest, fault) => {
    write("fault", fault);
    if (newest === version) return;
    beforeReload();
    location.reload();
  };
  Object.assign(window, { tamprSaved });
  const poll = () => {
    const element = document.head.appendChild(document.createElement("script"));
    element.onload = element.onerror = () => {
      element.remove();
      setTimeout(poll, PERIOD);
    };
    element.src = `./${encodeURIComponent(script)}?${Date.now()}`;
  };
  poll();
}
