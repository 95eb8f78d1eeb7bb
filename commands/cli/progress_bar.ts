import { shorten } from "#base/text/strings.ts";
import { backlog, write } from "./output.ts";

const QUIET_START_MS = 300;
const REDRAW_MS = 80;
const CELLS = 24;

/** One line on stderr that shows only on a terminal, and only for work that takes a while. */
export class ProgressBar {
  #nextDraw = Deno.stderr.isTerminal() ? performance.now() + QUIET_START_MS : Infinity;
  #visible = false;

  update(done: number, total?: number, message = ""): void {
    if (performance.now() < this.#nextDraw || !total || backlog() > 0) return;
    this.#nextDraw = performance.now() + REDRAW_MS;
    const filled = Math.round(CELLS * Math.min(1, done / total));
    const bar = "█".repeat(filled) + "░".repeat(CELLS - filled);
    const line = `${bar} ${Math.floor(done)}/${total} ${shorten(message.replace(/\s+/g, " "), 36)}`;
    // Wrapping is off meanwhile: in a narrow terminal each redraw would leave a row behind.
    write("stderr", `\r\x1b[K\x1b[?7l${line}\x1b[?7h`);
    this.#visible = true;
  }

  clear(): void {
    if (this.#visible) write("stderr", "\r\x1b[K");
    this.#visible = false;
  }
}
