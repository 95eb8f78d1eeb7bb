export const IS_WINDOWS: boolean = Deno.build.os === "windows";
export const IS_MACOS: boolean = Deno.build.os === "darwin";
export const IS_LINUX: boolean = Deno.build.os === "linux";

/** The system as Deno names it, for tables that have a row for each. */
export const SYSTEM: typeof Deno.build.os = Deno.build.os;

/** The system and processor as npm's platform packages name them, such as "win32-x64". */
export const NPM_PLATFORM = `${IS_WINDOWS ? "win32" : SYSTEM}-${
  Deno.build.arch === "aarch64" ? "arm64" : "x64"
}`;

/** Null on Windows. Each call to Deno for them is checked against its permissions, which adds up over many files. */
export const USER_ID: number | null = Deno.uid();
export const GROUP_ID: number | null = Deno.gid();
