import { join, resolve } from "node:path";
import { withDriveLetter } from "./location.ts";
import { IS_MACOS, IS_WINDOWS } from "../system/platform.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export const WORKSPACE_SETTINGS_FILE = ".codextools.json";

export function homeFolder(env: Environment): string {
  return (IS_WINDOWS ? env.USERPROFILE : env.HOME) || resolve("/");
}

/** Expands a leading `~` and makes the path absolute. */
export function absolutePath(path: string, base: string, home: string): string {
  const fromHome = path === "~" || path.startsWith("~/") || (IS_WINDOWS && path.startsWith("~\\"));
  return fromHome ? resolve(home, path.slice(2)) : resolve(base, IS_WINDOWS ? withDriveLetter(path) : path);
}

/** The folder in which this platform's programs keep a user's settings. */
export function configHome(env: Environment): string {
  const home = homeFolder(env);
  if (IS_WINDOWS) return env.APPDATA || join(home, "AppData", "Roaming");
  if (IS_MACOS) return join(home, "Library", "Application Support");
  return env.XDG_CONFIG_HOME || join(home, ".config");
}

export function configFile(env: Environment): string {
  return env.CODEXTOOLS_CONFIG || join(configHome(env), "codextools", "config.json");
}

export function stateFolder(env: Environment): string {
  if (env.CODEXTOOLS_STATE_DIR) return env.CODEXTOOLS_STATE_DIR;
  const home = homeFolder(env);
  if (IS_WINDOWS) return join(env.LOCALAPPDATA || join(home, "AppData", "Local"), "codextools", "state");
  if (IS_MACOS) return join(configHome(env), "codextools", "state");
  return join(env.XDG_STATE_HOME || join(home, ".local", "state"), "codextools");
}

export function temporaryFolder(env: Environment): string {
  return IS_WINDOWS ? env.TEMP || join(homeFolder(env), "AppData", "Local", "Temp") : env.TMPDIR || "/tmp";
}

/** Where keys and tokens live, relative to the home folder. */
export const CREDENTIAL_STORES: readonly string[] = [
  ".ssh",
  ".gnupg",
  ".aws",
  ".azure",
  ".kube",
  ".netrc",
  ".npmrc",
  ".pypirc",
  ".pgpass",
  ".git-credentials",
  ".password-store",
  ".docker/config.json",
  ".cargo/credentials.toml",
  ".codex/auth.json",
  ".claude/.credentials.json",
  ".gemini/oauth_creds.json",
  ".config/gcloud",
  ".config/gh",
  ".local/share/keyrings",
  "Library/Keychains",
  "AppData/Roaming/Microsoft/Credentials",
  "AppData/Roaming/gcloud",
];
