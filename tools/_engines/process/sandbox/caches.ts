// The places outside a project in which everyday tools must write. All that is in them can be fetched or made again.
import { delimiter, isAbsolute, join } from "node:path";
import { isWithin } from "#base/files/location.ts";
import type { Environment } from "#base/files/places.ts";

interface Cache {
  /** Relative to the home folder. */
  folders: string[];
  /** Each names one more folder. */
  variables?: string[];
  /**
   * Programs and project files that show the tool is in use. Only what exists can be made writable, so the folders
   * are then created. To create them all would litter the home folder.
   */
  signs?: RegExp;
}

const CACHES: Cache[] = [
  { folders: [".cache"], variables: ["XDG_CACHE_HOME"], signs: /./ },
  {
    folders: [".npm"],
    variables: ["npm_config_cache", "NPM_CONFIG_CACHE"],
    signs: /^(np[mx]|package\.json)$/,
  },
  { folders: [".local/share/pnpm", ".local/state/pnpm"], variables: ["PNPM_HOME"], signs: /^pnp[mx]\b/ },
  { folders: [".yarn/berry"], variables: ["YARN_CACHE_FOLDER"], signs: /^yarn(\.lock)?$/ },
  { folders: [".bun/install"], signs: /^bunx?(\.lockb?)?$/ },
  { folders: [".config/astro"], signs: /^astro\b/ },
  { folders: [".config/.wrangler"], signs: /^wrangler\b/ },
  { folders: [".local/share/uv"], variables: ["UV_CACHE_DIR"], signs: /^uvx?(\.lock)?$/ },
  { folders: [".local/share/virtualenv"], signs: /^(virtualenv|tox|nox|poetry|pipenv|Pipfile)\b/ },
  { folders: [".local/share/virtualenvs"], variables: ["WORKON_HOME"], signs: /^(pipenv|Pipfile)$/ },
  { folders: [".local/share/hatch"], signs: /^hatch$/ },
  { folders: [".local/share/jupyter/runtime"], signs: /^jupyter/ },
  { folders: [".cargo"], variables: ["CARGO_HOME", "CARGO_TARGET_DIR"], signs: /^(cargo|Cargo\.toml)$/ },
  { folders: ["go/pkg"], variables: ["GOMODCACHE", "GOCACHE"], signs: /^go(\.mod|\.work)?$/ },
  { folders: [".m2/repository", ".m2/wrapper"], signs: /^(mvnw?|pom\.xml)$/ },
  { folders: [".gradle"], variables: ["GRADLE_USER_HOME"], signs: /^gradlew?$|\.gradle(\.kts)?$/ },
  { folders: [".sbt", ".ivy2"], signs: /^(build\.)?sbt$/ },
  { folders: [".nuget", ".dotnet", ".local/share/NuGet"], signs: /^dotnet$|\.(slnx?|[cf]sproj)$/ },
  {
    folders: [".pub-cache", ".dart-tool"],
    variables: ["PUB_CACHE"],
    signs: /^(dart|flutter|pubspec\.yaml)$/,
  },
  { folders: [".gem", ".bundle/cache"], variables: ["GEM_HOME"], signs: /^(gem|bundle|Gemfile)$/ },
  { folders: [".hex", ".mix"], signs: /^mix(\.exs)?$/ },
  { folders: [".docker/buildx"], signs: /^docker$/ },
  { folders: [".rustup", ".conda/pkgs", ".ccache", ".conan2", ".cabal", ".stack", ".composer/cache"] },
  {
    folders: [
      ".pnpm-store",
      ".node-gyp",
      ".config/configstore",
      ".terraform.d/plugin-cache",
      ".android/cache",
    ],
  },
  { folders: [], variables: ["RUSTUP_HOME", "DENO_DIR", "PIP_CACHE_DIR", "CCACHE_DIR", "VIRTUAL_ENV"] },
];

/** Relative to the home folder. These tools renew their tokens as they run, and gpg makes its agent's socket. */
export const CREDENTIAL_CACHES = [
  ".aws/sso/cache",
  ".aws/cli/cache",
  ".kube/cache",
  ".azure",
  ".config/gcloud",
  ".gnupg",
];

/** The user's own files among the caches, relative to the home folder. */
export const KEPT_IN_CACHES = [
  ".cargo/bin",
  ".cargo/config.toml",
  ".cargo/credentials.toml",
  ".gem/credentials",
  ...["private-keys-v1.d", "openpgp-revocs.d", "pubring.kbx", "trustdb.gpg", "gpg.conf"].map((name) =>
    `.gnupg/${name}`
  ),
  ".gradle/gradle.properties",
  ".nuget/NuGet/NuGet.Config",
];

/** The usual package caches, whether or not they exist. With `names`, only those of the tools that they show. */
export function packageCaches(env: Environment, home: string, names?: string[]): string[] {
  return CACHES.filter(({ signs }) => !names || names.some((name) => signs?.test(name)))
    .flatMap(({ folders, variables = [] }) => [
      ...folders.map((folder) => join(home, folder)),
      ...variables.flatMap((name) => env[name] ?? []),
      // The rest of GOPATH holds sources.
      ...variables.includes("GOMODCACHE") && env.GOPATH ? [join(env.GOPATH.split(delimiter)[0], "pkg")] : [],
    ])
    .filter((folder) => isAbsolute(folder) && !isWithin(home, folder));
}
