// Whether a client has our hooks, and when each last fired. A client says nothing when it skips one.
import { textOrNothing } from "../../tools/_engines/git/mod.ts";
import { type Moment, MOMENTS } from "../hook/events.ts";
import { lastFired } from "../hook/last_fired.ts";
import { HOOKS, hooksFile, isOurHandler } from "../install/hooks.ts";
import { json } from "../install/json_format.ts";
import type { Scope } from "../pipeline/call.ts";
import { type Finding, ok, warning } from "./finding.ts";

const LABELS: Record<Moment, string> = {
  prompt: "before a prompt",
  before: "before a call",
  after: "after a call",
  end: "after a turn",
};

/** `install` is the command that sets them. */
export function checkHooks(client: string, install: string, { settings, env }: Scope): Finding {
  const files = (["project", "user"] as const).map((scope) =>
    hooksFile(client, scope, settings.workspace, env)
  );
  const isSet = (event: string): boolean =>
    files.some((file) => handlersIn(file, event).some((handler) => isOurHandler(client, handler)));
  const missing = Object.keys(HOOKS[client].events).filter((event) => !isSet(event));
  if (missing.length > 0) {
    return warning(
      `its own shell is not protected, as it lacks our hooks for ${missing.join(", ")}.`,
      install,
    );
  }
  const times = MOMENTS.map((moment) => ({ moment, time: lastFired(settings, client, moment) }));
  if (times.every(({ time }) => !time)) {
    const detail = "the hooks are set, but none has fired in this workspace yet.";
    const { approval } = HOOKS[client];
    return approval ? warning(detail, `Start it here, and send a prompt. ${approval}`) : ok(detail);
  }
  const lines = times.map(({ moment, time }) =>
    `\n  ${LABELS[moment]}: ${time?.toLocaleString("sv") ?? "never"}`
  );
  return ok(`the hooks last fired here${lines.join("")}`);
}

function handlersIn(file: string, event: string): unknown[] {
  try {
    const items: unknown[] = [Object(json.parse(textOrNothing(file).trim()).hooks)[event]].flat();
    return items.flatMap((item) => Object(item).hooks ?? item);
  } catch {
    // The client cannot read the file either.
    return [];
  }
}
