import { spawn } from "node:child_process";
import { join } from "node:path";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import {
  BROWSER_SETTINGS,
  CHROMIUM,
  needs,
  OFFLINE_BROWSER_FLAGS,
  serve,
  startDisplay,
  XVFB,
} from "../../support/machine.js";
import { eventually, isAlive } from "../../support/sandbox.js";
import { choosing } from "../ui/eliciting.js";

export const WITH_DISPLAY = needs({ Xvfb: XVFB });
export const WITH_BROWSER = needs({ Chromium: CHROMIUM });
export const WITH_DESKTOP = needs({ Xvfb: XVFB, Chromium: CHROMIUM });

/** Call options under which OCR on a loaded machine does not run into the client's own limit. */
export const PATIENT = { timeout: 600_000 };

/** Sends every event to the test in order, with the text of the field that it was aimed at. */
const REPORTER = `<script>
  let queue = [], sending = Promise.resolve();
  function report(event) {
    queue.push(event);
    sending = sending.then(() => queue.length && fetch("/events", { method: "POST", body: JSON.stringify(queue.splice(0)) }));
  }
  for (const type of ["mousedown", "mouseup", "mousemove", "click", "dblclick", "contextmenu", "wheel", "keydown", "keyup", "input"]) {
    addEventListener(type, (event) => {
      if (type === "contextmenu") event.preventDefault();
      const { clientX: x, clientY: y, button, buttons, key, ctrlKey, shiftKey, deltaX, deltaY, target } = event;
      report({ type, x, y, button, buttons, key, ctrlKey, shiftKey, deltaX, deltaY, id: target.id, value: target.value });
    });
  }
  addEventListener("pageshow", () => requestAnimationFrame(() => requestAnimationFrame(() =>
    report({ type: "shown", path: location.pathname })
  )));
</script>`;

/** Serves a page that tells the test what happens to it. */
export function servePage(box, body) {
  const events = [];
  const url = serve(box, async (request) => {
    if (request.method === "POST") events.push(...await request.json());
    const html =
      `<!doctype html><meta charset="utf-8"><meta name="google" content="notranslate"><title>Probe</title>
      <body style="margin:0;font:16px sans-serif">${body}${REPORTER}`;
    return new Response(request.method === "POST" ? "" : html, { headers: { "content-type": "text/html" } });
  });
  const matching = (wanted) => (event) =>
    Object.entries(wanted).every(([key, value]) => event[key] === value);
  return {
    url,
    events,
    all: (wanted) => events.filter(matching(wanted)),
    saw: (wanted) => eventually(() => events.find(matching(wanted)), `the event ${JSON.stringify(wanted)}`),
  };
}

/** A Chromium that the product did not start. It has no debugging port unless `flags` give it one. */
export async function startOwnBrowser(box, page, flags = []) {
  const profile = join(box.root, "own-browser");
  const browser = spawn(CHROMIUM, [
    ...OFFLINE_BROWSER_FLAGS,
    ...Deno.uid() === 0 ? ["--no-sandbox"] : [],
    `--user-data-dir=${profile}`,
    "--test-type",
    "--disable-gpu",
    ...flags,
    page.url,
  ], { env: box.env, stdio: "ignore", detached: true });
  const exited = new Promise((resolve) => browser.on("exit", resolve));
  box.defer(() => isAlive(browser.pid) && (Deno.kill(-browser.pid, "SIGKILL"), exited));
  await page.saw({ type: "shown" });
  return { profile, pid: browser.pid };
}

/** A display filled by one page, so that the page's coordinates are the screen's divided by `scale`. */
export async function showPage(box, body, { width = 1000, height = 640, scale = 1 } = {}) {
  await startDisplay(box, `${width * scale}x${height * scale}`);
  const page = servePage(box, body);
  const { pid } = await startOwnBrowser(box, page, [
    "--kiosk",
    "--window-position=0,0",
    `--window-size=${width + 1},${height + 1}`,
    `--force-device-scale-factor=${scale}`,
  ]);
  return { ...page, pid };
}

/** A session named "s" whose consent the user's settings have granted. */
export async function grantedSession(box, options = {}, flags = ["--format", "json"]) {
  box.configure({ ...BROWSER_SETTINGS, desktop_consent: true });
  const mcp = await box.mcp(flags);
  const started = await mcp.text("computer_use_session_start", { session_id: "s", ...options });
  const inSession = (method) => (tool, args) =>
    mcp[method](`computer_use_${tool}`, { session_id: "s", ...args }, PATIENT);
  const [json, text, error, call] = ["json", "text", "error", "call"].map(inSession);
  return { mcp, started, json, text, error, call, run: (...actions) => json("execute", { actions }) };
}

/** A JSON client whose person is asked by elicitation. `answer` waits for the next question and returns its text. */
export async function clientWithPerson(box, env = {}) {
  const questions = [];
  let answered = 0;
  const mcp = await box.mcp(["--format", "json", "--ask", "client"], {
    env,
    capabilities: { elicitation: {} },
    prepare: (client) =>
      client.setRequestHandler(
        ElicitRequestSchema,
        ({ params }, { signal }) => new Promise((reply) => questions.push({ ...params, signal, reply })),
      ),
  });
  const asked = () => eventually(() => questions[answered], "a question");
  const answer = async (action, content = {}) => {
    const question = await asked();
    answered++;
    question.reply(choosing(question, action, content));
    return question.message;
  };
  return { ...mcp, questions, asked, answer };
}

/** A port that the test holds, on which no browser answers. */
export function deafPort(box) {
  return serve(box, () => new Response("no browser here", { status: 404 }));
}

export function pngSize(base64) {
  const header = new DataView(Uint8Array.fromBase64(base64).buffer);
  return [header.getUint32(16), header.getUint32(20)];
}
