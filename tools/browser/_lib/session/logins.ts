// Saves a session's cookies and storage under a name, and gives them to a new session. No reply shows them.
import { join } from "node:path";
import type { BrowserContext, Page } from "playwright-core";
import * as z from "zod";
import { advice } from "#base/advice.ts";
import { within } from "#base/async/waiting.ts";
import { isMissing, ToolError } from "#base/errors.ts";
import { makePrivateFolder } from "#base/files/private_folder.ts";
import { counted } from "#base/text/strings.ts";
import type { Context } from "../../../tool.ts";
import { dialogInTheWay } from "../page/step.ts";
import type { BrowserSession } from "./session.ts";
import { ignore } from "./tab.ts";

declare const window: Window;

const VERSION = 1;
const READING_MS = 20_000;

const items = z.array(z.object({ name: z.string(), value: z.string() }));

/** `cookies` and `origins` are Playwright's storage state, which has no sessionStorage. */
const savedLogin = z.object({
  version: z.literal(VERSION),
  saved_at: z.string(),
  sites: z.array(z.string()),
  cookies: z.array(z.looseObject({ domain: z.string(), expires: z.number() })),
  origins: z.array(z.looseObject({ origin: z.string(), localStorage: items })),
  session_storage: z.array(z.object({ origin: z.string(), items })),
});

type StorageState = Awaited<ReturnType<BrowserContext["storageState"]>>;
export type Login = Omit<z.output<typeof savedLogin>, keyof StorageState> & StorageState;

export interface LoginFacts {
  name: string;
  sites: string[];
  /** There was a login of this name. */
  replaced: boolean;
}

function folderOf({ settings }: Context): string {
  return join(settings.stateDir, "logins");
}

export async function saveLogin(session: BrowserSession, name: string, ctx: Context): Promise<LoginFacts> {
  const obstacle = dialogInTheWay(session);
  if (obstacle) throw obstacle;
  const login = await within(READING_MS, collect(session));
  const stays = "The session is still open.";
  if (!login) throw new ToolError("timeout", "A tab is too busy to give its storage.", stays);
  if (login.sites.length === 0) {
    throw new ToolError(
      "no_match",
      "The session has no cookies or storage to save.",
      `Log in first. ${stays}`,
    );
  }
  makePrivateFolder(folderOf(ctx));
  const file = join(folderOf(ctx), `${name}.json`);
  const replaced = await Deno.lstat(file).then(() => true, () => false);
  const draft = join(folderOf(ctx), `.${crypto.randomUUID()}.tmp`);
  try {
    await Deno.writeTextFile(draft, JSON.stringify(login), { mode: 0o600, createNew: true });
    await Deno.rename(draft, file);
  } finally {
    await Deno.remove(draft).catch(ignore);
  }
  return { name, sites: login.sites, replaced };
}

async function collect(session: BrowserSession): Promise<Login> {
  // The current tab comes last, so that its sessionStorage wins.
  const pages = [...session.tabs.map(({ page }) => page), session.page]
    .filter((page) => /^https?:/.test(page.url()) && !session.tabOf(page)?.crashed);
  const stores = [
    ...new Map((await Promise.all(pages.map(storesOf))).map((each) => [each.origin, each])).values(),
  ];
  const hosts = stores.map(({ origin }) => `.${new URL(origin).hostname}`);
  // The user's own browser holds the logins of every other site too.
  const { cookies, origins } = session.isAttached
    ? {
      cookies: (await session.context.cookies())
        .filter(({ domain }) =>
          hosts.some((host) => domain.startsWith(".") ? host.endsWith(domain) : host === `.${domain}`)
        ),
      origins: stores.filter(({ local }) => local.length > 0).map(({ origin, local }) => ({
        origin,
        localStorage: local,
      })),
    }
    : await session.context.storageState({ indexedDB: true });
  const session_storage = stores.filter(({ items }) => items.length > 0).map(({ origin, items }) => ({
    origin,
    items,
  }));
  const sites = new Set([
    ...[...origins, ...session_storage].map(({ origin }) => new URL(origin).hostname),
    ...cookies.map(({ domain }) => domain.replace(/^\./, "")),
  ]);
  return {
    version: VERSION,
    saved_at: new Date().toISOString(),
    sites: [...sites],
    cookies,
    origins,
    session_storage,
  };
}

function storesOf(
  page: Page,
): Promise<{ origin: string } & Record<"local" | "items", z.output<typeof items>>> {
  return page.evaluate(() => {
    const itemsOf = (storage: Storage): { name: string; value: string }[] =>
      Array.from({ length: storage.length }, (_, index) => storage.key(index)!)
        .map((name) => ({ name, value: storage.getItem(name)! }));
    return {
      origin: window.location.origin,
      local: itemsOf(window.localStorage),
      items: itemsOf(window.sessionStorage),
    };
  });
}

export async function loadLogin(name: string, ctx: Context): Promise<Login> {
  const saving = advice`log in and end the session with ${{
    tool: "browser_session_stop",
    args: { save_login: name },
  }}.`;
  const text = await Deno.readTextFile(join(folderOf(ctx), `${name}.json`)).catch(async (error) => {
    if (!isMissing(error)) throw error;
    const entries = await Array.fromAsync(Deno.readDir(folderOf(ctx))).catch(() => []);
    const names = entries.flatMap(({ name }) => name.match(/^(.+)\.json$/)?.[1] ?? []).sort().join(", ");
    throw new ToolError(
      "not_found",
      `There is no saved login "${name}".`,
      advice`Saved: ${names || "none"}. To make it, ${saving}`,
    );
  });
  let login: Login;
  try {
    login = savedLogin.parse(JSON.parse(text)) as unknown as Login;
  } catch {
    // The parser's own message would quote the file.
    const cause = `The saved login "${name}" is damaged, or was saved by a newer codextools.`;
    throw new ToolError("unsupported", cause, advice`To replace it, ${saving}`);
  }
  const expired = login.cookies.filter(({ expires }) => expires > 0 && expires * 1000 < Date.now()).length;
  if (expired > 0) {
    ctx.warn(`${counted(expired, "cookie")} of the login "${name}" expired since it was saved.`);
  }
  return login;
}
