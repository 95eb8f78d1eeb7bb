// Runs tests/clients: the real MCP clients against a mock model, in a network namespace with only loopback.
import { installClients } from "../tests/clients/support/versions.js";
import { installSystemPackages, prepareTestProgram, run } from "./test_setup.ts";

if (Deno.build.os !== "linux") {
  console.error("These tests need Linux, whose network namespaces keep the clients away from real models.");
  Deno.exit(1);
}

// Whatever needs the network comes first.
await installSystemPackages(["git", "iproute2"]);
installClients();
await prepareTestProgram();

const namespace = [...Deno.uid() === 0 ? [] : ["--map-root-user"], "--net"];
const withLoopback = ["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"];
const files = Deno.args.some((word) => word.startsWith("tests/")) ? [] : ["tests/clients"];
const tests = [Deno.execPath(), "test", "-A", "--no-check", "--parallel", ...files, ...Deno.args];
Deno.exit(await run("unshare", [...namespace, ...withLoopback, ...tests]));
