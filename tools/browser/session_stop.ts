import * as z from "zod";
import { shorten } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import { loginField, sessionField } from "./_lib/fields.ts";
import { saveLogin } from "./_lib/session/logins.ts";
import { allSessions, findSession, requireSession, stopSession } from "./_lib/sessions.ts";

export default defineTool({
  name: "browser_session_stop",
  level: "L4",
  description: "Close a launched browser, or detach from the user's.",
  details:
    "A saved login is kept in the state folder, for its owner only, and is never shown. `codextools storage` lists and removes it. If it cannot be saved, the session stays open.",
  input: z.object({
    ...sessionField,
    save_login: loginField.describe("Keep cookies and storage by this name"),
  }),
  examples: [{ session_id: "shop" }, { save_login: "shop-admin" }],
  hints: { openWorld: false },
  stateful: "existing",
  async run({ session_id, save_login }, ctx) {
    const id = session_id ?? (allSessions().length > 0 ? requireSession(undefined).id : null);
    const session = id === null ? undefined : findSession(id);
    const login = save_login === undefined
      ? undefined
      : await saveLogin(session ?? requireSession(session_id), save_login, ctx);
    if (!session) return { session_id: id, stopped: false, reason: "not found" };
    await stopSession(session.id);
    return { session_id: id, stopped: true, detached: session.isAttached, login };
  },
  cli: { positionals: ["session_id"], exitCode: ({ stopped }) => stopped ? 0 : 1 },
  render({ session_id, stopped, detached, login }, view) {
    if (!stopped) {
      return session_id ? `No browser session "${session_id}" is open.` : "No browser session is open.";
    }
    const ending = detached ? `Detached ${session_id}. The browser stays open.` : `Closed ${session_id}.`;
    if (!login) return ending;
    const use = view.advice([{ tool: "browser_session_start", args: { login: login.name } }]);
    const sites = shorten(login.sites.join(", "), 300);
    return `${ending} ${login.replaced ? "Replaced" : "Saved"} the login for ${sites}. Use it with ${use}.`;
  },
});
