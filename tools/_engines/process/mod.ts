// The launcher: the one place that starts programs, confines them and ends them.
export type { Spawned } from "./backend.ts";
export { Child, type Exit, type Sink } from "./child.ts";
export { spawnWithExtraPipes } from "./extra_pipes.ts";
export { findProgram, pathFolders } from "./find_program.ts";
export { childEnvironment, isOffline, type Launch, type SandboxKind, type TerminalSize } from "./launch.ts";
export { logFolder } from "./log_folder.ts";
export { startPager } from "./pager.ts";
export { endTree } from "./process_tree.ts";
export { runProgram } from "./run_program.ts";
export { KEPT_IN_CACHES, packageCaches } from "./sandbox/caches.ts";
export { describeSandbox } from "./sandbox/confine.ts";
export { readSystemProgram, sandboxFor, spawn, startDetached } from "./spawn.ts";
