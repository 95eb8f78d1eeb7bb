import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { JsonSocket } from "../../commands/host/json_socket.ts";
import { HostFiles } from "../../commands/host/files.ts";
import { placeCall, takeCall } from "../../commands/host/relay.ts";
import { posixOnly } from "../support/machine.js";
import { eventually, isAlive, test } from "../support/sandbox.js";
import { allGone, FAMILY, freePort, httpServer, pidsIn, SLEEP, withIo } from "../tools/proc/programs.js";

function hostTest(name, body, options) {
  test(name, (box) => {
    box.defer(() => box.cli(["host", "stop"]));
    return body(box);
  }, options);
}

const start = (box, flags, command, options) =>
  box.json(["proc-start", "--reason", "test", ...flags, "--", ...command], options);
const status = (box, options) => box.json(["host", "status"], options);
const postOf = (box) => HostFiles.of({ stateDir: box.env.CODEXTOOLS_STATE_DIR, workspace: box.dir });

hostTest("a script starts a server, waits for it, reads its request and stops it", async (box) => {
  const port = freePort();
  const { process_id, pid, outcome } = await start(box, ["--wait-for-port", `${port}`], httpServer(port));
  assert.equal(outcome, "port");
  assert.equal(await (await fetch(`http://127.0.0.1:${port}/page`)).text(), "hello");
  const read = await box.cli(["proc-read", process_id, "--wait-for", "GET /page"]);
  assert.equal(read.code, 0);
  assert.match(read.stdout, /GET \/page\n$/);
  assert.equal(
    (await box.cli(["proc-read", process_id, "--wait-for", "POST", "--timeout-sec", "0"])).code,
    1,
  );
  assert.match(
    (await box.cli(["proc-list"])).stdout,
    new RegExp(`^${process_id} \\(pid ${pid}\\) is running`),
  );
  assert.equal((await box.cli(["proc-stop", process_id])).code, 0);
  assert.ok(!isAlive(pid));
});

for (const ending of ["host stop", "SIGTERM"]) {
  hostTest(`no child and no host is left after ${ending}`, async (box) => {
    const { output, process_id } = await start(box, ["--wait-for", "pids.*\\n"], FAMILY);
    const waiting = box.start(["proc-read", process_id, "--wait-for-exit", "--timeout-sec", "600"]);
    await eventually(async () => (await status(box)).running_calls === 1);
    const host = await status(box);
    assert.deepEqual([host.running, host.living, host.workspace], [true, 1, box.dir]);
    if (ending === "SIGTERM") Deno.kill(host.pid, ending);
    else {
      assert.equal((await box.json(["host", "stop"])).stopped, true);
      assert.ok(!pidsIn(output).some(isAlive));
    }
    await allGone([host.pid, ...pidsIn(output)]);
    assert.match((await waiting.done).stderr, /The host was stopped during the call/);
    const after = await box.cli(["host", "status"]);
    assert.deepEqual([after.stdout, after.stderr], [`No host is running for ${box.dir}.\n`, ""]);
  }, ending === "SIGTERM" ? posixOnly("signals") : {});
}

hostTest("racing calls share one host, and another workspace has none", async (box) => {
  await Promise.all([1, 2, 3, 4].map(() => start(box, [], SLEEP)));
  assert.equal((await box.json(["proc-list"])).count, 4);
  assert.equal((await box.json(["proc-list"], { cwd: box.home })).count, 0);
  assert.equal((await status(box, { cwd: box.home })).running, false);
});

hostTest("each call brings its own folder, environment and settings", async (box) => {
  box.write({ "sub/a": "" });
  const report = withIo(
    'print([Deno.env.get("FIRST"), Deno.env.get("SECOND"), Deno.cwd()].join()); print(readLine())',
  );
  const first = await start(box, ["--wait-for", "work"], report, { env: { FIRST: "1" } });
  assert.equal(first.output, `1,,${box.dir}`);
  const options = { env: { SECOND: "2" }, cwd: box.path("sub") };
  const second = await start(box, ["--workspace", box.dir, "--wait-for", "work"], report, options);
  assert.equal(second.output, `,2,${box.path("sub")}`);
  const refused = [
    ["proc-stop", first.process_id, "--max-level", "L1"],
    ["proc-read", first.process_id, "--tools", "fs"],
    ["proc-start", "--reason", "x", "--deny-command", "sleep", "--", "sleep", "1"],
  ];
  for (const words of refused) assert.equal((await box.cli(words)).code, 3, words.join(" "));
  await box.cli(["proc-write", first.process_id], { stdin: "管道\n" });
  assert.equal((await box.cli(["proc-read", first.process_id, "--wait-for-exit"])).stdout, "管道\n");
});

hostTest("a host leaves when idle, and stays while it keeps a process", async (box) => {
  box.configure({ host_idle_sec: 1 });
  const { process_id } = await start(box, ["--wait-for", "never", "--timeout-sec", "0"], SLEEP);
  const { pid } = await status(box);
  await new Promise((resolve) => setTimeout(resolve, 1600));
  assert.equal((await box.json(["proc-stop", process_id])).stopped, true);
  await allGone([pid]);
});

hostTest("lists, reads and failures leave no host behind", async (box) => {
  assert.equal((await box.cli(["proc-list"])).stdout, "No background processes.\n");
  assert.match((await box.cli(["proc-read", "web"])).stderr, /no process "web"/);
  assert.ok(!fs.existsSync(join(box.state, "hosts")));
  assert.equal((await box.cli(["proc-start", "--reason", "x", "--", "rm", "x"])).code, 3);
  const post = await postOf(box);
  await eventually(() => !post.read(), "the host to leave");
});

hostTest("a crash is reported, takes the processes along and does not block the next host", async (box) => {
  const { pid, process_id } = await start(box, [], SLEEP);
  const host = await status(box);
  const waiting = box.start(["proc-read", process_id, "--wait-for-exit"]);
  await eventually(async () => (await status(box)).running_calls === 1);
  Deno.kill(host.pid, "SIGKILL");
  assert.match((await waiting.done).stderr, /ended during the call/);
  await allGone([pid, host.pid]);
  const next = await box.cli(["proc-start", "--reason", "x", "--", ...SLEEP]);
  assert.equal(next.code, 0);
  assert.match(next.stderr, new RegExp(`previous host \\(pid ${host.pid}\\) ended unexpectedly`));
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  hostTest(`${signal} to a CLI that waits for a start ends that process`, async (box) => {
    const { child } = box.start(["proc-start", "--reason", "x", "--wait-for", "never", "--", ...SLEEP]);
    const { pid } = await eventually(async () => (await box.json(["proc-list"])).processes[0]);
    child.kill(signal);
    await allGone([pid]);
  });
}

hostTest("a frozen host does not keep an interrupted CLI waiting", async (box) => {
  const { process_id } = await start(box, [], SLEEP);
  const host = await status(box);
  const waiting = box.start(["proc-read", process_id, "--wait-for-exit", "--timeout-sec", "600"]);
  await eventually(async () => (await status(box)).running_calls === 1);
  Deno.kill(host.pid, "SIGSTOP");
  box.defer(() => Deno.kill(host.pid, "SIGCONT"));
  Deno.kill(waiting.child.pid, "SIGINT");
  const { code, stderr } = await waiting.done;
  assert.deepEqual([code, stderr], [130, "Error (cancelled): The call was cancelled.\n"]);
}, posixOnly("signals"));

hostTest("only the owner reaches the host, also from a long state folder", async (box) => {
  box.env.CODEXTOOLS_STATE_DIR = join(box.state, "状态".repeat(30));
  const { pid } = await start(box, [], SLEEP);
  const post = await postOf(box);
  const { address } = post.read();
  const files = fs.readdirSync(post.folder).map((name) => join(post.folder, name));
  for (const path of [address, dirname(address), post.folder, ...files]) {
    assert.equal(fs.statSync(path).mode & 0o077, 0, path);
  }
  const stranger = await JsonSocket.dial(address);
  await stranger.send({ type: "hello", token: "wrong" });
  assert.equal(await stranger.receive(), undefined);

  fs.rmSync(box.state, { recursive: true });
  await allGone([pid]);
  await eventually(() => !fs.existsSync(address), "the socket to go");
}, posixOnly("Unix sockets and modes"));

/** Returns the address at which it listens. */
function listen(box, wanted, onLine) {
  const { address, close } = JsonSocket.listen(wanted, onLine);
  box.defer(close);
  return address;
}

test("a host of another version is left alone while it has work, and replaced when idle", async (box) => {
  const post = await postOf(box);
  const wanted = post.prepareAddress();
  using _lock = post.tryLock();
  const older = { pid: 1234, version: "0.9.0", living: 1, running_calls: 0 };
  const address = listen(box, wanted, async (line) => {
    await line.receive();
    await line.send({ type: "status", status: older });
    if ((await line.receive())?.type === "stop") post.clear(address);
    line.close();
  });
  post.publish({ pid: 1234, address, token: "t" });
  assert.match(
    (await box.cli(["proc-list"])).stderr,
    /is codextools 0\.9\.0 and still has work[^]*host stop/,
  );
  older.living = 0;
  const { code, stderr } = await box.cli(["proc-list"]);
  assert.equal(code, 0);
  assert.match(stderr, /Stopped an idle host of codextools 0\.9\.0/);
});

test("a stale socket that still connects is cleared without being asked", async (box) => {
  const post = await postOf(box);
  let connections = 0;
  const address = listen(box, post.prepareAddress(), () => connections++);
  post.publish({ pid: 1234, address, token: "t" });
  assert.match((await box.cli(["proc-list"])).stderr, /previous host \(pid 1234\) ended unexpectedly/);
  assert.deepEqual([connections, post.read(), fs.existsSync(address)], [0, undefined, false]);
});

test("progress, streams, questions and pictures cross the line", async (box) => {
  const picture = { data: new Uint8Array(3_000_000).map((_, at) => at), mimeType: "image/png" };
  const address = listen(box, (await postOf(box)).prepareAddress(), async (line) => {
    await takeCall(line, await line.receive(), new AbortController().signal, async (caller) => {
      caller.progress(1, 2, "half");
      await caller.stream("stderr", "流");
      const withdrawn = await caller.ask({ title: "ignored" }, AbortSignal.timeout(1)).catch((error) =>
        error.name
      );
      const { input } = await caller.ask({ title: "name" }, caller.signal);
      return { text: `${withdrawn} ${input} ${"中".repeat(100_000)}`, pictures: [picture] };
    });
    line.close();
  });
  const seen = [];
  const reply = await placeCall(await JsonSocket.dial(address), { name: "any" }, {
    signal: new AbortController().signal,
    progress: (...report) => seen.push(report),
    stream: (channel, bytes) => seen.push([channel, new TextDecoder().decode(bytes)]),
    ask: ({ title }, signal) =>
      new Promise((resolve) => {
        if (title === "name") resolve({ choice: "accept", input: "李" });
        else signal.onabort = () => seen.push("withdrawn");
      }),
  });
  assert.deepEqual(seen, [[1, 2, "half"], ["stderr", "流"], "withdrawn"]);
  assert.equal(reply.text, `TimeoutError 李 ${"中".repeat(100_000)}`);
  assert.deepEqual(reply.pictures, [picture]);
});
