import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import type { Answer, Context } from "../../../tool.ts";
import { askPerson } from "../../../_engines/ask/mod.ts";
import { sleep } from "#base/async/waiting.ts";
import type { SafetyCheck } from "../fields.ts";
import { Queue } from "#base/async/queue.ts";
import type { Place } from "../surface.ts";
import { unlessAsking, WATCH_MS, whileNothingActs } from "./interlock.ts";
import { consentQuestion, type Subject } from "./question.ts";
import { revocationMark } from "./revocation.ts";

export interface ConsentRequest {
  task: string;
  summary: string;
  checks?: SafetyCheck[];
  reconfirm?: boolean;
}

export interface ConsentRecord {
  scope: string;
  session_id: string | null;
  environment: Place | null;
  granted: boolean;
  /** The person's answer, or "cached" when nobody had to be asked. */
  action: "continue" | "modify" | "closed" | "cached";
  /** The MCP client ended the question, and no person chose anything. */
  closed_by_client: boolean;
  granted_at: number | null;
  granted_by: "person" | "settings" | null;
  task: string;
  action_summary: string;
  safety_checks: SafetyCheck[];
}

const ACTIONS = { accept: "continue", decline: "modify", closed: "closed" } as const;
const CLOSED_BY_CLIENT = "There is no consent: the client closed the question, and no person answered it.";
/** Lets the question's window fade, and the focus return, before anything is captured or typed. */
const CLOSING_MS = 300;

const checkKey = ({ id, code, message }: SafetyCheck): string => JSON.stringify([id, code, message]);

/** One session's consent. Only a person's answer is kept: a grant by settings is read anew from each call. */
export class Consent {
  #grant: { at: number; checks: Set<string> } | undefined;
  /** After a refusal or a revocation, the settings no longer speak for the person unasked. */
  #isWithdrawn = false;
  /** Fires when consent ends, for everything that began under it or was waiting for it. */
  #period = new AbortController();
  #questions = new Queue();
  #mark: number;

  constructor(private readonly subject: Subject, private readonly stateDir: string) {
    this.#mark = revocationMark(stateDir);
  }

  get scope(): string {
    return this.subject.sessionId === null ? "global" : `session:${this.subject.sessionId}`;
  }

  /** Whether this call could act without asking. */
  holdsFor(ctx: Context): boolean {
    this.#noticeRevocation();
    return this.#grant !== undefined || (ctx.settings.desktopConsent && !this.#isWithdrawn);
  }

  /** Ends the grant, stops what runs under it, and closes its open question. */
  withdraw(cause = "Consent was revoked."): void {
    this.#grant = undefined;
    this.#isWithdrawn = true;
    this.#period.abort(new ToolError("refused", cause, "Ask the person how to go on."));
    this.#period = new AbortController();
  }

  /** Asks if need be. A refusal is a result. */
  request(request: ConsentRequest, ctx: Context): Promise<ConsentRecord> {
    return this.#watching(ctx, (signal) => {
      if (ctx.settings.desktopConsent) this.#isWithdrawn = false;
      return this.#obtain(request, { ...ctx, signal });
    });
  }

  /** The only way to a capture or an action. The work's context is cancelled when it must stop. */
  allow<Value>(
    request: ConsentRequest,
    ctx: Context,
    work: (ctx: Context, record: ConsentRecord) => Promise<Value>,
  ): Promise<Value> {
    return this.#watching(ctx, async (signal) => {
      const record = await this.#obtain(request, { ...ctx, signal });
      signal.throwIfAborted();
      return await unlessAsking(this.stateDir, async (interrupted) => {
        const value = await work({ ...ctx, signal: AbortSignal.any([signal, interrupted]) }, record);
        // What was captured in the moment of a revocation is not handed over.
        this.#noticeRevocation();
        signal.throwIfAborted();
        return value;
      });
    });
  }

  async #watching<Value>(ctx: Context, work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    this.#noticeRevocation();
    const watch = setInterval(() => this.#noticeRevocation(), WATCH_MS);
    try {
      return await work(AbortSignal.any([ctx.signal, this.#period.signal]));
    } finally {
      clearInterval(watch);
    }
  }

  #noticeRevocation(): void {
    const mark = revocationMark(this.stateDir);
    if (mark !== this.#mark) this.withdraw();
    this.#mark = mark;
  }

  /** Calls that arrive together share the answer to the first one's question. */
  #obtain(request: ConsentRequest, ctx: Context): Promise<ConsentRecord> {
    return this.#questions.run(ctx.signal, async () => {
      const checks = (request.checks ?? []).map(checkKey);
      const isSettled = !request.reconfirm && checks.every((check) => this.#grant?.checks.has(check));
      if (isSettled && this.holdsFor(ctx)) return this.#record(request, "cached");
      const { choice, clientAction } = await this.#ask(request, ctx);
      if (choice === "accept") {
        this.#grant = { at: Date.now() / 1000, checks: new Set([...this.#grant?.checks ?? [], ...checks]) };
      } else this.withdraw(clientAction ? CLOSED_BY_CLIENT : "The person did not give consent.");
      return { ...this.#record(request, ACTIONS[choice]), closed_by_client: clientAction !== undefined };
    });
  }

  async #ask({ task, summary, checks = [] }: ConsentRequest, ctx: Context): Promise<Answer> {
    const question = consentQuestion(this.subject, { task, summary, checks }, ctx.env);
    try {
      const answer = await whileNothingActs(this.stateDir, ctx.signal, async () => {
        try {
          return await askPerson(question, ctx);
        } finally {
          await sleep(CLOSING_MS);
        }
      });
      ctx.signal.throwIfAborted();
      return answer;
    } catch (error) {
      ctx.signal.throwIfAborted();
      if (!(error instanceof ToolError) || error.code !== "unavailable") throw error;
      const unattended = !ctx.settings.desktopConsent &&
        "For unattended runs, the user can set desktop_consent.";
      const next = advice`${error.next} ${unattended || ""}`;
      throw new ToolError("unavailable", `This needs a person's consent. ${error.message}`, next);
    }
  }

  #record({ task, summary, checks = [] }: ConsentRequest, action: ConsentRecord["action"]): ConsentRecord {
    const granted = action === "continue" || action === "cached";
    return {
      scope: this.scope,
      session_id: this.subject.sessionId,
      environment: this.subject.environment,
      granted,
      action,
      closed_by_client: false,
      granted_at: granted ? this.#grant?.at ?? Date.now() / 1000 : null,
      granted_by: !granted ? null : this.#grant ? "person" : "settings",
      task,
      action_summary: summary,
      safety_checks: checks,
    };
  }
}
