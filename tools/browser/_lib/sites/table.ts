// The search engines and AI sites. None of these selectors has been run against the real site.
import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import type { Settings } from "../../../../policy/settings.ts";

const address = z.string().refine((url) => /^https?:\/\//i.test(url), "must be an http or https URL");
const selectors = (...usual: string[]): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(z.string().min(1)).default(usual);

const WALLS = [
  "input[type=password]",
  "iframe[src*='captcha' i]:not([src*='size=invisible'])",
  "iframe[src*='challenges.cloudflare.com']",
  "#challenge-form, #challenge-stage, #captcha, #captcha-form",
];

const engineShape = z.strictObject({
  url: address,
  /** `{query}` stands for the query. Without it, the query is appended. */
  query_url: address.optional(),
  input_selectors: selectors("[name=q]", "input[type=search]", "[role=searchbox]", "input[type=text]"),
  /** Each matches one result: a link, or something that holds one. */
  result_selectors: selectors("a:has(h2, h3)", ":is(h2, h3):has(a[href])"),
  wall_selectors: selectors(...WALLS),
});

const providerShape = z.strictObject({
  url: address,
  input_selectors: selectors("textarea", "[contenteditable=true]", "[role=textbox]"),
  submit_selectors: selectors("button[aria-label*='send' i]", "button[aria-label*='发送']"),
  /** Each match is one answer. With none, the answer is the text that is new on the page. */
  answer_selectors: selectors(),
  /** Visible while an answer is being written. */
  busy_selectors: selectors("button[aria-label*='stop' i]", "button[aria-label*='停止']", "[aria-busy=true]"),
  wall_selectors: selectors(...WALLS),
});

export type Engine = z.output<typeof engineShape>;
export type Provider = z.output<typeof providerShape>;

export const ENGINES: Record<string, z.input<typeof engineShape>> = {
  bing: {
    url: "https://www.bing.com/",
    query_url: "https://www.bing.com/search?q={query}",
    result_selectors: ["#b_results > li.b_algo"],
  },
  duckduckgo: {
    url: "https://duckduckgo.com/",
    query_url: "https://duckduckgo.com/?q={query}",
    result_selectors: ["article[data-testid=result]"],
    wall_selectors: [...WALLS, "[data-testid=anomaly-modal]"],
  },
  google: {
    url: "https://www.google.com/",
    query_url: "https://www.google.com/search?q={query}",
    result_selectors: ["#search a:has(h3)"],
  },
};

export const PROVIDERS: Record<string, z.input<typeof providerShape>> = {
  perplexity: {
    url: "https://www.perplexity.ai/",
    submit_selectors: ["button[aria-label=Submit]"],
    answer_selectors: ["[id^=markdown-content]", ".prose"],
  },
  chatgpt: {
    url: "https://chatgpt.com/",
    input_selectors: ["#prompt-textarea", "textarea"],
    submit_selectors: ["[data-testid=send-button]"],
    answer_selectors: ["[data-message-author-role=assistant]"],
    busy_selectors: ["[data-testid=stop-button]"],
  },
  claude: {
    url: "https://claude.ai/new",
    answer_selectors: [".font-claude-response", "[data-is-streaming]"],
    busy_selectors: ["[data-is-streaming=true]"],
  },
  gemini: { url: "https://gemini.google.com/app", answer_selectors: ["message-content"] },
  deepseek: { url: "https://chat.deepseek.com/", answer_selectors: [".ds-markdown"] },
};

const table = z.record(z.string(), z.record(z.string(), z.unknown())).default({});
const settingShape = z.strictObject({ search: table, ai: table });

export function findEngine(name: string, settings: Settings): Engine {
  return findSite("search", name, ENGINES, engineShape, settings);
}

export function findProvider(name: string, settings: Settings): Provider {
  return findSite("ai", name, PROVIDERS, providerShape, settings);
}

/** A site that a call names by its address alone. */
export function customProvider(url: string): Provider {
  return { ...providerShape.parse({ url: "http://unused" }), url };
}

function findSite<Shape extends z.ZodType>(
  group: "search" | "ai",
  name: string,
  builtIn: Record<string, object>,
  shape: Shape,
  settings: Settings,
): z.output<Shape> {
  const own = checked(settingShape, settings.sites, ["sites"], settings)[group];
  const names = [...new Set([...Object.keys(own), ...Object.keys(builtIn)])];
  const key = names.find((each) => each.toLowerCase() === name.toLowerCase());
  if (key === undefined) {
    const cause = `There is no ${group === "ai" ? "provider" : "engine"} "${name}".`;
    throw new ToolError(
      "invalid_arguments",
      cause,
      `Known: ${names.join(", ")}. The \`sites\` setting adds more.`,
    );
  }
  // An entry with its own address is another site: the built-in one's query URL would send the query elsewhere.
  const isMoved = own[key]?.url !== undefined;
  const site = { ...builtIn[key], ...isMoved && group === "search" && { query_url: undefined }, ...own[key] };
  return checked(shape, site, ["sites", group, key], settings);
}

function checked<Shape extends z.ZodType>(
  shape: Shape,
  value: unknown,
  place: string[],
  { configFile }: Settings,
): z.output<Shape> {
  const parsed = shape.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const problem = issue.code === "unrecognized_keys"
    ? `has the unknown key "${issue.keys[0]}"`
    : issue.code === "invalid_type"
    ? `must be of type ${issue.expected === "record" ? "object" : issue.expected}`
    : issue.code === "custom"
    ? issue.message
    : "cannot be empty";
  throw new ToolError(
    "invalid_settings",
    `The setting ${[...place, ...issue.path].join(".")} ${problem}.`,
    `Correct it in ${configFile}. Its form is {"search": {NAME: {"url": ...}}, "ai": {NAME: {"url": ...}}}.`,
  );
}
