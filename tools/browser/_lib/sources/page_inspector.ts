// Asks Chromium what Playwright does not pass on. Nothing is switched on in a page until it is needed.
import type { CDPSession } from "playwright-core";
import { ignore } from "../session/tab.ts";
import { type CallSite, callSiteOf } from "./stack.ts";

const MAX_REMEMBERED = 1000;

export class PageInspector {
  /** By the time of a console call, and by the first line of an uncaught error. */
  readonly #sites = new Map<number | string, CallSite[]>();
  #catchingUp: Promise<unknown> | undefined;
  #debugging: Promise<unknown> = Promise.resolve();

  constructor(private readonly channel: CDPSession) {
    channel.on("Runtime.consoleAPICalled", ({ timestamp, stackTrace }) => {
      this.#remember(timestamp, stackTrace?.callFrames.map(callSiteOf) ?? []);
    });
    channel.on("Runtime.exceptionThrown", ({ exceptionDetails: details }) => {
      const { description, value } = details.exception ?? {};
      const frames = details.stackTrace?.callFrames ?? [];
      const sites = (frames.length > 0 ? frames : [details]).map(callSiteOf);
      this.#remember(String(description ?? value).split("\n")[0], sites);
    });
  }

  /** The whole stack of the console call that was made at this time. */
  async stackOfCall(timestamp: number): Promise<CallSite[]> {
    await this.#catchUp();
    return this.#sites.get(timestamp) ?? [];
  }

  /** Where the latest such error came from, if it has no stack of its own: a syntax error, or a thrown string. */
  async stackOfError(message: string): Promise<CallSite[]> {
    await this.#catchUp();
    const ending = message.split("\n")[0];
    return [...this.#sites].findLast(([key]) => typeof key === "string" && key.endsWith(ending))?.[1] ?? [];
  }

  /** A script that no request brought, such as one that webpack evaluates, or one older than the session. */
  scriptAt(url: string): Promise<{ code: string; reference: string } | undefined> {
    const found = this.#debugging.then(() => this.#findScript(url)).catch(ignore);
    this.#debugging = found;
    return found;
  }

  async #findScript(url: string): Promise<{ code: string; reference: string } | undefined> {
    const { channel } = this;
    let latest: { scriptId: string; sourceMapURL?: string } | undefined;
    const note = (script: { url: string; scriptId: string; sourceMapURL?: string }): void => {
      if (script.url === url && Number(script.scriptId) > Number(latest?.scriptId ?? -1)) latest = script;
    };
    channel.on("Debugger.scriptParsed", note);
    try {
      // The debugger lists every script as it starts. A `debugger` statement must not stop the page meanwhile.
      await Promise.all([
        channel.send("Debugger.enable"),
        channel.send("Debugger.setSkipAllPauses", { skip: true }),
      ]);
      if (!latest?.sourceMapURL) return undefined;
      const { scriptId, sourceMapURL: reference } = latest;
      return { code: (await channel.send("Debugger.getScriptSource", { scriptId })).scriptSource, reference };
    } finally {
      channel.off("Debugger.scriptParsed", note);
      await channel.send("Debugger.disable");
    }
  }

  /** The first time, the browser repeats what the page has logged so far. Later, the answer follows all events. */
  #catchUp(): Promise<unknown> {
    return this.#catchingUp ??= this.channel.send("Runtime.enable").catch(ignore)
      .finally(() => this.#catchingUp = undefined);
  }

  #remember(key: number | string, sites: CallSite[]): void {
    this.#sites.delete(key);
    this.#sites.set(key, sites.filter(({ url }) => url));
    if (this.#sites.size > MAX_REMEMBERED) this.#sites.delete(this.#sites.keys().next().value!);
  }
}
