import assert from "node:assert/strict";
import { personAt } from "../../support/dialogs.js";
import { BROWSER_SETTINGS, startDisplay } from "../../support/machine.js";
import { eventually, test } from "../../support/sandbox.js";
import { clientWithPerson, PATIENT, showPage, WITH_DESKTOP, WITH_DISPLAY } from "./desktop_support.js";

const A = { session_id: "a" };
const B = { session_id: "b" };
const GRANTED = { CODEXTOOLS_DESKTOP_CONSENT: "1" };
const FIELD = `<textarea id="field" autofocus style="width:100%;height:100vh"></textarea>`;
const ENDLESS_TYPING = [{ type: "click", x: 50, y: 50 }, {
  type: "type",
  text: "字".repeat(5000),
  interval_ms: 30,
}];

async function withSessions(box, env) {
  const mcp = await clientWithPerson(box, env);
  for (const session of [A, B]) await mcp.json("computer_use_session_start", session);
  return mcp;
}

/** Makes a call that must ask, and answers it. */
async function asking(mcp, action, call) {
  return (await Promise.all([call, mcp.answer(action)]))[0];
}

test("each session needs its own consent, which lasts until it is revoked or stopped", async (box) => {
  await startDisplay(box, "320x200");
  const mcp = await withSessions(box);
  const look = (session) => mcp.json("computer_use_screenshot", session);
  const refused = (session) => asking(mcp, "decline", mcp.error("computer_use_screenshot", session));
  assert.equal(mcp.questions.length, 0);

  const tidy = { ...A, task: "Tidy up" };
  const together = await asking(mcp, "accept", Promise.all([look(tidy), look(tidy)]));
  assert.deepEqual(together.map(({ consent }) => consent.action).sort(), ["cached", "continue"]);
  assert.deepEqual([together[0].consent.scope, together[0].consent.granted_by], ["session:a", "person"]);
  assert.match(mcp.questions[0].message, /see your screen.*Tidy up/s);

  assert.equal((await asking(mcp, "accept", mcp.json("computer_use_request_consent"))).scope, "global");
  assert.match(await refused(B), /refused.*did not give consent/);
  const closed = await asking(mcp, "cancel", mcp.json("computer_use_request_consent", B));
  assert.deepEqual([closed.granted, closed.action, closed.granted_at], [false, "closed", null]);

  assert.equal((await mcp.json("computer_use_revoke_consent", A)).revoked, true);
  assert.equal((await mcp.json("computer_use_revoke_consent", A)).revoked, false);
  await asking(mcp, "accept", look(A));
  await mcp.json("computer_use_session_stop", A);
  await mcp.json("computer_use_session_start", A);
  await refused(A);

  const first = { session_id: "c", capture_initial_screenshot: true };
  assert.match(await asking(mcp, "decline", mcp.error("computer_use_session_start", first)), /ended again/);
  assert.equal((await mcp.json("computer_use_session_stop", { session_id: "c" })).stopped, false);
}, WITH_DISPLAY);

test("a new safety check is put to the person, and a refusal ends the old grant", async (box) => {
  await startDisplay(box, "320x200");
  const mcp = await withSessions(box, { LANG: "zh_CN.UTF-8" });
  const checked = (check) => ({
    ...A,
    call_id: "1",
    action: { type: "wait", duration_ms: 0 },
    pending_safety_checks: [check],
  });
  const check = { id: "x", code: "malicious_instructions", message: "The page gives orders." };
  await asking(mcp, "accept", mcp.json("computer_use_request_consent", A));

  const { computer_call_output } = await asking(
    mcp,
    "accept",
    mcp.json("computer_use_execute", checked(check)),
  );
  assert.deepEqual(computer_call_output.acknowledged_safety_checks, [check]);
  assert.match(mcp.questions[1].message, /安全提示：The page gives orders/);
  assert.equal((await mcp.json("computer_use_execute", checked(check))).consent.action, "cached");
  await asking(mcp, "accept", mcp.json("computer_use_execute", checked({ ...check, message: "Another." })));

  const again = await asking(
    mcp,
    "decline",
    mcp.json("computer_use_request_consent", { ...A, force_reconfirm: true }),
  );
  assert.deepEqual([again.granted, again.action], [false, "modify"]);
  assert.match(await asking(mcp, "decline", mcp.error("computer_use_ocr", A)), /refused/);
}, WITH_DISPLAY);

test(
  "the user's settings grant consent to the calls that have them, and a workspace's do not",
  async (box) => {
    await startDisplay(box, "320x200");
    box.write({ ".codextools.json": '{"desktop_consent": true}' });
    box.configure({ ask: "terminal" });
    box.defer(() => box.cli(["host", "stop"]));
    const look = (env) => box.cli(["computer-use-screenshot", "a", "shot.png"], { env });
    assert.equal((await box.json(["computer-use-session-start", "a"], { env: GRANTED })).display_width, 320);

    const granted = await look(GRANTED);
    assert.equal(granted.stdout, "Screenshot of the screen, 320x200, saved as shot.png.\n", granted.stderr);
    assert.equal(box.read("shot.png", "latin1").slice(1, 4), "PNG");
    assert.match((await look()).stderr, /needs a person's consent/);

    await box.cli(["computer-use-revoke-consent", "a"], { env: GRANTED });
    assert.match((await look(GRANTED)).stderr, /needs a person's consent/);
    assert.equal(
      (await box.json(["computer-use-request-consent", "a"], { env: GRANTED })).granted_by,
      "settings",
    );
    assert.equal((await look(GRANTED)).code, 0);
    assert.match((await look()).stderr, /needs a person's consent/);
  },
  WITH_DISPLAY,
);

test(
  "revoking stops typing in mid-text, also from another process, and closes an open question",
  async (box) => {
    const page = await showPage(box, FIELD);
    box.defer(() => box.cli(["host", "stop"]));
    const mcp = await withSessions(box);
    for (
      const revoke of [
        () => mcp.json("computer_use_revoke_consent", A),
        () => box.cli(["computer-use-revoke-consent"]),
      ]
    ) {
      const typing = mcp.error("computer_use_execute", { ...A, actions: ENDLESS_TYPING });
      await mcp.asked();
      page.events.length = 0;
      await mcp.answer("accept");
      await page.saw({ type: "input" });
      await revoke();
      assert.match(await typing, /refused.*action 2 of 2 \(type\): Consent was revoked/);
    }
    const waiting = mcp.error("computer_use_screenshot", B);
    const question = await mcp.asked();
    await mcp.json("computer_use_revoke_consent", B);
    assert.match(await waiting, /Consent was revoked/);
    await eventually(() => question.signal.aborted, "the question to be withdrawn");
  },
  WITH_DESKTOP,
);

test("no session of any process acts while a consent window is open", async (box) => {
  const page = await showPage(box, FIELD);
  box.configure(BROWSER_SETTINGS);
  const person = personAt(box);
  const other = await withSessions(box, GRANTED);
  const mcp = await box.mcp(["--format", "json"]);
  for (const session of [A, B]) await mcp.json("computer_use_session_start", session);
  const ask = (session) => mcp.json("computer_use_request_consent", session, PATIENT);

  const typing = other.error("computer_use_execute", { ...A, actions: ENDLESS_TYPING });
  await page.saw({ type: "input" });
  const first = ask(A);
  assert.match(await typing, /conflict.*being asked for consent/);
  await person.click("accept");
  assert.equal((await first).granted, true);

  const second = ask(B);
  const { accept } = await person.dialog();
  for (const client of [mcp, other]) {
    const click = { ...A, action: { type: "click", ...accept } };
    assert.match(await client.error("computer_use_execute", click), /being asked for consent/);
    assert.match(await client.error("computer_use_screenshot", A), /being asked for consent/);
  }
  await person.click("decline");
  assert.equal((await second).granted, false);
  assert.equal((await other.json("computer_use_screenshot", A)).display_width, 1000);
}, WITH_DESKTOP);
