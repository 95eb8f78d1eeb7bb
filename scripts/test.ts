// Runs the tests, after installing the system packages that they need where that is possible.
import { installSystemPackages, prepareTestProgram, run } from "./test_setup.ts";

const DEBIAN_PACKAGES = [
  "acl",
  "attr",
  "chromium",
  "xvfb",
  "fonts-noto-cjk",
  "fonts-dejavu-core",
  "libxtst6",
  "git",
  "procps",
  "zsh",
  "fish",
  "bubblewrap",
  "clangd",
  "gcc",
  "gdb",
  "iproute2",
  "libreoffice-calc-nogui",
  "libreoffice-writer-nogui",
  "make",
  "nano",
  "python3",
  "python3-pytest",
  "python3-venv",
  "vim-tiny",
  "xdotool",
];

await installSystemPackages(DEBIAN_PACKAGES);
await prepareTestProgram();
// Many tests mostly wait for a browser or a server, so one job more than there are cores still keeps them busy.
if (!Deno.env.has("DENO_JOBS")) Deno.env.set("DENO_JOBS", String(navigator.hardwareConcurrency + 1));
const apart = "--ignore=tests/release,tests/clients";
const chosen = Deno.args.length > 0 ? Deno.args : [apart, "tests"];
Deno.exit(await run(Deno.execPath(), ["test", "-A", "--no-check", "--parallel", ...chosen]));
