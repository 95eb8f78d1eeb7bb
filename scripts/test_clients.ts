// Runs tests/clients: the real MCP clients against a mock model, in a network namespace with only loopback.
import { join } from "node:path";
import { PACKAGE_ROOT } from "../policy/_base/installation.ts";
import { installClients } from "../tests/clients/support/versions.js";

if (Deno.build.os !== "linux") {
  console.error("These tests need Linux, whose network namespaces keep the clients away from real models.");
  Deno.exit(1);
}

installClients();
const hasFiles = Deno.args.some((word) => word.startsWith("tests/"));
const tests = [join(PACKAGE_ROOT, "scripts", "test.ts"), ...hasFiles ? [] : ["tests/clients"], ...Deno.args];
const { code } = await new Deno.Command("unshare", {
  args: [
    ...Deno.uid() === 0 ? [] : ["--map-root-user"],
    "--net",
    "sh",
    "-c",
    'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"',
    "sh",
    Deno.execPath(),
    "run",
    "-A",
    ...tests,
  ],
}).spawn().status;
Deno.exit(code);
