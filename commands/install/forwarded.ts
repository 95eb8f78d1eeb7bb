// The environment variables that a client would keep from the server, and so from the commands that it runs.
import type { Environment } from "#base/files/places.ts";
import { SETTING_ENTRIES } from "../../policy/setting_table.ts";

/** They name places and servers. None is a token, though a proxy's address may hold a password. */
const FORWARDED = Object.values({
  desktop: "DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS XDG_RUNTIME_DIR XDG_SESSION_TYPE",
  browsers: "PLAYWRIGHT_BROWSERS_PATH",
  folders: "XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME CODEX_HOME",
  ours: "CODEXTOOLS_CONFIG CODEXTOOLS_STATE_DIR",
  ssh: "SSH_AUTH_SOCK SSH_AGENT_PID SSH_CONNECTION GIT_SSH GIT_SSH_COMMAND GNUPGHOME",
  proxies: "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy",
  certificates: "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE " +
    "GIT_SSL_CAINFO PIP_CERT DENO_CERT",
  java: "JAVA_HOME JAVA_TOOL_OPTIONS MAVEN_HOME GRADLE_USER_HOME ANDROID_HOME",
  python: "VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV PYENV_ROOT PYENV_VERSION PYTHONPATH",
  node: "NVM_DIR NODE_PATH NODE_OPTIONS PNPM_HOME VOLTA_HOME DENO_DIR BUN_INSTALL",
  go: "GOPATH GOROOT GOBIN GOFLAGS GOPROXY GOPRIVATE GOMODCACHE",
  rust: "CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS",
  native: "CC CXX CFLAGS CXXFLAGS LDFLAGS PKG_CONFIG_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH SDKROOT " +
    "DEVELOPER_DIR INCLUDE LIB",
  other: "GEM_HOME GEM_PATH DOTNET_ROOT ASDF_DATA_DIR DOCKER_HOST CI",
}).flatMap((names) => names.split(" "));

/** Codex passes on only the variables that its entry names, and skips those that are not set. */
export function variablesForCodex(env: Environment): string[] {
  const settings = SETTING_ENTRIES.map(([key]) => `CODEXTOOLS_${key.toUpperCase()}`);
  return [...FORWARDED, ...settings.filter((name) => env[name])];
}

/**
 * Gemini CLI withholds what looks like a secret, by its name or by a password in a URL, unless the entry asks
 * for it. It would pass an unset one as empty, which turns some defaults off, so only those set now are named.
 */
export function variablesForGemini(env: Environment): Record<string, string> {
  const withheld = FORWARDED.filter((name) =>
    env[name] && (/AUTH|CERT|PRIVATE/.test(name) || env[name].includes("@"))
  );
  return Object.fromEntries(withheld.map((name) => [name, `$${name}`]));
}
