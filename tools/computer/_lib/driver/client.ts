import { IS_LINUX } from "#base/system/platform.ts";
import { ToolError } from "#base/errors.ts";
import type { Environment } from "#base/files/places.ts";
import { selfCommand } from "#base/system/installation.ts";
import { shorten, utf8 } from "#base/text/strings.ts";
import { within } from "#base/async/waiting.ts";
import { spawn, type Spawned } from "../../../_engines/process/mod.ts";
import { type DriverReply, type Operations, readMessages } from "./protocol.ts";

const ANSWER_MS = 60_000;
const EXIT_MS = 2000;

/** Refuses at once where the driver could only fail, or would see a part of the desktop and call it the whole. */
function requireDisplay(env: Environment): void {
  if (!IS_LINUX) return;
  if (env.WAYLAND_DISPLAY || env.XDG_SESSION_TYPE === "wayland") {
    throw new ToolError(
      "unsupported",
      "This desktop runs Wayland, which lets no ordinary program capture the screen or send input.",
      "Log in with an X11 session, or use a browser session. For a separate X server, unset WAYLAND_DISPLAY and XDG_SESSION_TYPE.",
    );
  }
  if (!env.DISPLAY) {
    throw new ToolError(
      "unavailable",
      "There is no display: DISPLAY is not set.",
      "Have the MCP client pass on DISPLAY and XAUTHORITY, start one with Xvfb, or use a browser session.",
    );
  }
}

/** The child process that holds the native addons, so that their crashes end it and not us. */
export class Driver {
  #child: Spawned;
  #input: WritableStreamDefaultWriter<Uint8Array>;
  #replies: AsyncGenerator<DriverReply>;
  #complaints: Promise<string>;
  #hasEnded = false;

  static async start(env: Environment): Promise<Driver> {
    requireDisplay(env);
    const command = [...selfCommand(), "desktop-driver"];
    // Out of reach of the terminal's Ctrl+C, so that it lives to let go of the keys.
    return new Driver(await spawn({ command, env }, { stdin: "piped", output: "piped", lifetime: "tree" }));
  }

  private constructor(child: Spawned) {
    this.#child = child;
    this.#input = this.#child.stdin.getWriter();
    this.#replies = readMessages(this.#child.stdout);
    this.#complaints = new Response(this.#child.stderr).text();
    this.#child.status.then(() => this.#hasEnded = true);
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  async call<Name extends keyof Operations>(
    operation: Name,
    ...args: Parameters<Operations[Name]>
  ): Promise<ReturnType<Operations[Name]>> {
    // A failed write means that it has ended, which the missing reply reports with the reason.
    this.#input.write(utf8(`${JSON.stringify({ operation, args })}\n`)).catch(() => {});
    const reply = await within(ANSWER_MS, this.#replies.next());
    if (!reply) {
      await this.close();
      const cause = `The desktop did not answer within ${ANSWER_MS / 1000} seconds.`;
      throw new ToolError("timeout", cause, "Check that the display is not frozen, and call again.");
    }
    if (reply.done) throw await this.#describeEnd();
    const { value, error } = reply.value;
    if (error) throw new ToolError(error.code, error.message, error.next);
    return value as ReturnType<Operations[Name]>;
  }

  async close(): Promise<void> {
    this.#input.close().catch(() => {});
    if (!await within(EXIT_MS, this.#child.status)) this.#child.kill("SIGKILL");
    await this.#child.status;
  }

  async #describeEnd(): Promise<ToolError> {
    const { code, signal } = await this.#child.status;
    const complaint = shorten((await this.#complaints).trim().replace(/\s+/g, " "), 300);
    return new ToolError(
      "failed",
      `The desktop driver crashed (${signal ?? `exit code ${code}`})${complaint ? `: ${complaint}` : "."}`,
      "The next call starts it again. Take a screenshot first: the last action may be half done.",
    );
  }
}
