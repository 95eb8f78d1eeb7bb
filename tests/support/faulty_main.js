// The real program, except that its Nth change to the disk fails, kills it or suspends it: FAULT is "fail N",
// "kill N" or "stop N". "cut N" and "zero N" are power cuts: they kill it, and drop or zero every byte that it has
// not flushed. The query of this module's address may name a bundle to run in place of the source.
const [kind, at] = Deno.env.get("FAULT").split(" ");
let remaining = Number(at);
const cutPower = /cut|zero/.test(kind) && (await import("./power_cut.js")).watchWrites(kind);

function sabotage(holder, name, { applies = () => true, partly } = {}) {
  const real = holder[name];
  holder[name] = function (...args) {
    if (applies(...args) && --remaining === 0) {
      if (kind !== "stop") partly?.(real.bind(this), ...args);
      console.error("injected");
      if (kind === "stop") {
        Deno.kill(Deno.pid, "SIGSTOP");
        return real.apply(this, args);
      }
      if (cutPower) cutPower();
      if (kind !== "fail") Deno.kill(Deno.pid, "SIGKILL");
      throw Object.assign(new Error("No space left on device"), { code: "ENOSPC" });
    }
    return real.apply(this, args);
  };
}

for (
  const name of [
    "rename",
    "renameSync",
    "removeSync",
    "mkdirSync",
    "chmodSync",
    "symlinkSync",
    "linkSync",
    "truncateSync",
  ]
) sabotage(Deno, name);
sabotage(Deno, "openSync", { applies: (_, options) => options?.createNew });
sabotage(Deno.FsFile.prototype, "truncateSync");
sabotage(Deno.FsFile.prototype, "writeSync", {
  partly: (write, bytes) => write(bytes.subarray(0, bytes.length >> 1)),
});

await import(new URL(import.meta.url).searchParams.get("main") ?? "../../main.ts");
