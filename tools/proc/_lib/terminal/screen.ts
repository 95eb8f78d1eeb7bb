import xterm from "@xterm/headless";
import { shorten } from "#base/text/strings.ts";
import type { TerminalSize } from "../../../_engines/process/mod.ts";

/** With more than this waiting for the emulator, the program has to wait too. */
const MAX_WAITING_BYTES = 256 * 1024;
const MAX_HIGHLIGHTS = 8;
/** The last letters of the codes that move the cursor up or to a row. */
const MOVES_TO_ROW = ["A", "F", "H", "f", "d"];
const CURSOR_MODE = 25;
/** The emulator takes a step for each of the count that these codes give, which may be two billion. */
const REPEATS_ROWS = ["L", "M", "S", "T", "^"];
const REPEATS_CELLS = ["b", "I", "Z"];
const MAX_REPEATED_CELLS = 2000;
/** The emulator lets other work in only between writes. */
const WRITE_BYTES = 1024;

/** The emulator's inner parser. Unlike the public one, it lets a handler change the parameters for the next. */
interface InnerParser {
  registerCsiHandler(
    code: xterm.IFunctionIdentifier,
    handler: (given: { params: Int32Array }) => boolean,
  ): void;
}

export interface ScreenView {
  screen: string;
  /** From 1. Absent while the program hides it. */
  cursor?: { row: number; column: number };
  /** Text in reverse video, which is all that marks the choice in some menus. */
  highlighted?: string[];
  /** Lines have scrolled off the top since the last look. */
  scrolled?: true;
}

/** What a person would see on a program's terminal. */
export class Screen {
  /** Grows with all output, including what only moves the cursor. */
  receivedBytes = 0;
  readonly #terminal: xterm.Terminal;
  #waitingBytes = 0;
  #hasMovedToRow = false;
  #hasScrolled = false;
  #showsCursor = true;

  constructor(size: TerminalSize) {
    this.#terminal = new xterm.Terminal({ ...size, scrollback: 0, allowProposedApi: true, logLevel: "off" });
    // Leaving the full screen fires this too, with the cursor anywhere.
    this.#terminal.onScroll(() =>
      this.#hasScrolled ||= !this.isFullScreen && this.#terminal.buffer.active.cursorY === size.rows - 1
    );
    for (const final of MOVES_TO_ROW) this.#watch({ final }, () => this.#hasMovedToRow = true);
    for (const code of REPEATS_ROWS) this.#limitCount(code, size.rows);
    for (const code of REPEATS_CELLS) this.#limitCount(code, MAX_REPEATED_CELLS);
    for (const final of ["h", "l"]) {
      this.#watch({ prefix: "?", final }, (modes) => {
        if (modes.includes(CURSOR_MODE)) this.#showsCursor = final === "h";
      });
    }
  }

  /** The program paints rather than prints: it has the full screen, or went back to a row since the last look. */
  get isDrawn(): boolean {
    return this.#hasMovedToRow || this.isFullScreen;
  }

  /** Whether the program has asked for the other spelling of the arrow keys. */
  get usesApplicationKeys(): boolean {
    return this.#terminal.modes.applicationCursorKeysMode;
  }

  /** Whether the program has asked to be told which text was pasted, as shells do. */
  get takesPastes(): boolean {
    return this.#terminal.modes.bracketedPasteMode;
  }

  /** Hears the terminal's replies to a program that asks, for example, where the cursor is. */
  onAnswer(listener: (text: string) => void): void {
    this.#terminal.onData(listener);
  }

  async write(chunk: Uint8Array): Promise<void> {
    this.receivedBytes += chunk.length;
    this.#waitingBytes += chunk.length;
    for (let at = 0; at < chunk.length; at += WRITE_BYTES) {
      const piece = chunk.subarray(at, at + WRITE_BYTES);
      this.#terminal.write(piece, () => this.#waitingBytes -= piece.length);
    }
    if (this.#waitingBytes > MAX_WAITING_BYTES) await this.caughtUp();
  }

  /** Resolves once all that was written is on the screen. */
  caughtUp(): Promise<void> {
    return new Promise((resolve) => this.#waitingBytes > 0 ? this.#terminal.write("", resolve) : resolve());
  }

  /** They end where the program stopped writing, so a prompt keeps its space. */
  rows(): string[] {
    return this.#lines().map((line) => line.translateToString(true));
  }

  look(): ScreenView {
    const { cursorX, cursorY } = this.#terminal.buffer.active;
    const highlighted = this.#lines().flatMap(inReverseVideo).slice(0, MAX_HIGHLIGHTS);
    const view: ScreenView = {
      screen: this.rows().map((row) => row.trimEnd()).join("\n").trimEnd(),
      ...this.#showsCursor && { cursor: { row: cursorY + 1, column: cursorX + 1 } },
      ...highlighted.length > 0 && { highlighted },
      ...this.#hasScrolled && { scrolled: true },
    };
    this.#hasMovedToRow = this.#hasScrolled = false;
    return view;
  }

  get isFullScreen(): boolean {
    return this.#terminal.buffer.active.type === "alternate";
  }

  #lines(): xterm.IBufferLine[] {
    const { active } = this.#terminal.buffer;
    return Array.from({ length: this.#terminal.rows }, (_, row) => active.getLine(active.baseY + row)!);
  }

  #limitCount(final: string, most: number): void {
    (this.#terminal as unknown as { _core: InnerParser })._core.registerCsiHandler(
      { final },
      ({ params }) => {
        params[0] = Math.min(params[0], most);
        return false;
      },
    );
  }

  #watch(code: xterm.IFunctionIdentifier, notice: (parameters: unknown[]) => void): void {
    this.#terminal.parser.registerCsiHandler(code, (parameters) => {
      notice(parameters);
      // The emulator's own handler is still to run.
      return false;
    });
  }
}

function inReverseVideo(line: xterm.IBufferLine): string[] {
  let marked = "";
  for (let column = 0; column < line.length; column++) {
    const cell = line.getCell(column)!;
    // The second half of a wide character has no width.
    if (cell.getWidth() > 0) marked += cell.isInverse() ? cell.getChars() || " " : "\n";
  }
  return marked.split("\n").map((text) => shorten(text.trim(), 80)).filter(Boolean);
}
