import type { Frame, JSHandle, Locator } from "playwright-core";
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import { ignore } from "../session/tab.ts";
import { foldStack, splitStack } from "../sources/stack.ts";
import type { PageStep } from "./step.ts";

declare const Node: typeof globalThis.Node;

/** In characters of JSON. */
const MAX_VALUE = 16_000_000;

/** Runs a caller's script. Undefined when the page navigated away before the script could give a value. */
export async function runScript(
  step: PageStep,
  frame: Frame,
  source: string,
  arg: unknown,
  element?: Locator,
): Promise<{ result: unknown } | undefined> {
  const subject = await element?.elementHandle(step.limits);
  step.selector = undefined;
  step.isCommitted = true;
  let handle: JSHandle | undefined;
  try {
    handle = await frame.evaluateHandle(runnable(source, subject ? "element, arg" : "arg"));
    const json = await frame.evaluate(callAndDescribe, {
      value: handle,
      args: subject ? [subject, arg] : [arg],
      most: MAX_VALUE,
    });
    if (json === null) {
      throw new ToolError(
        "too_large",
        `The value is over ${MAX_VALUE} characters long.`,
        "Return less of it.",
      );
    }
    return { result: JSON.parse(json) };
  } catch (error) {
    if (error instanceof ToolError) throw error;
    const { message } = error as Error;
    if (message.includes("Execution context was destroyed")) return undefined;
    const { text, sites } = splitStack(message.replace(/^\w+\.\w+: /, ""));
    // The caller's own script and Playwright's have no address.
    const inPage = sites.filter(({ url }) => URL.canParse(url));
    const places = inPage.length > 0 ? await (await step.session.sourcesOf(step.tab)).places(inPage) : [];
    const stack = foldStack(places).map((line) => `\n  ${line}`).join("");
    throw new ToolError("failed", `The script threw ${shorten(text.split(/\n\s+at /)[0], 2000)}${stack}`);
  } finally {
    for (const each of [handle, subject]) each?.dispose().catch(ignore);
  }
}

/** A console takes `await` and `return` outside a function, so callers write them. Nothing is run here. */
function runnable(source: string, parameters: string): string {
  const parses = (code: string): boolean => {
    try {
      return Boolean(new Function(code));
    } catch {
      return false;
    }
  };
  const expression = `(async (${parameters}) => (${source.replace(/;\s*$/, "")}\n))`;
  // As in a console, braces around the whole are an object rather than a block.
  if (/^\s*\{[^]*\}\s*$/.test(source) && parses(expression)) return expression;
  // Playwright puts brackets around whatever starts with this word, which suits only a lone function.
  const startsWithFunction = /^\s*(async\s+)?function\b/.test(source);
  if (startsWithFunction && parses(expression)) return source.replace(/;\s*$/, "");
  // A static block is the one place that allows neither word.
  if (!/\b(await|return)\b/.test(source) || parses(`(class { static {${source}\n} })`)) {
    return startsWithFunction ? `;${source}` : source;
  }
  return parses(expression) ? expression : `async (${parameters}) => {${source}\n}`;
}

/** Runs in the page. Gives JSON, or null when that is longer than `most`. */
async function callAndDescribe(
  { value, args, most }: { value: unknown; args: unknown[]; most: number },
): Promise<string | null> {
  const result = typeof value === "function" ? await value(...args) : value;
  const ancestors: unknown[] = [];
  const json = JSON.stringify(result ?? null, function (this: unknown, _key: string, item: unknown) {
    if (typeof item === "bigint" || typeof item === "symbol") return String(item);
    if (typeof item === "number" && !Number.isFinite(item)) return String(item);
    if (typeof item === "function") return `[function ${item.name}]`;
    if (typeof item !== "object" || item === null) return item;
    if (item instanceof Node) {
      return ((item as Partial<Element>).outerHTML ?? item.textContent ?? item.nodeName).slice(0, 300);
    }
    if (item instanceof Error || item instanceof RegExp) return String(item);
    if (item === globalThis) return "[window]";
    ancestors.length = ancestors.lastIndexOf(this) + 1;
    if (ancestors.includes(item)) return "[circular]";
    const plain = !Array.isArray(item) && Symbol.iterator in item ? [...item as Iterable<unknown>] : item;
    ancestors.push(item, plain);
    return plain;
  });
  return json.length > most ? null : json;
}
