import { ToolError } from "#base/errors.ts";
import type { Command } from "./cli/command.ts";
import { print } from "./cli/output.ts";

interface Download {
  name: string;
  directory?: string;
  downloadURLs?: string[];
}

/** The part of Playwright's installer that its own `install` command calls. */
interface Installer {
  resolveBrowsers(names: string[], options: { shell: "no" }): Download[];
  installDeps(downloads: Download[], dryRun: boolean): Promise<void>;
  install(downloads: Download[], options: { force: boolean; gc: boolean }): Promise<void>;
}

/** In a variable, so that the type checker does not read these 80,000 lines of untyped JavaScript. */
const INSTALLER_MODULE = "playwright-core/lib/coreBundle";

const command: Command = {
  summary: "Download a browser for the browser tools, with Playwright's installer.",
  details:
    "Not needed where Chrome, Edge or Chromium is installed. PLAYWRIGHT_DOWNLOAD_HOST names a mirror, " +
    "HTTPS_PROXY a proxy, and PLAYWRIGHT_BROWSERS_PATH the folder to install into.",
  positionals: [{
    key: "browser",
    required: false,
    choices: ["chromium", "firefox", "webkit"],
    description: "chromium unless another is named",
  }],
  flags: [
    { key: "dry_run", name: "dry-run", description: "Only say what would be downloaded, and to where" },
    {
      key: "with_deps",
      name: "with-deps",
      description: "Also install the system libraries it needs (as root)",
    },
    { key: "force", name: "force", description: "Download it even if it is installed" },
  ],
  examples: ["codextools install-browser", "codextools install-browser firefox --dry-run"],
  async run({ browser = "chromium", dry_run, with_deps, force }) {
    const installer: Installer = (await import(INSTALLER_MODULE)).default.registry.registry;
    // The full browser also runs headless, and nothing here records video.
    const downloads = installer.resolveBrowsers([browser as string], { shell: "no" })
      .filter(({ name }) => name !== "ffmpeg");
    try {
      if (with_deps) await installer.installDeps(downloads, Boolean(dry_run));
      // Without `gc: false` it would delete builds that it takes for other projects' leftovers.
      if (!dry_run) await installer.install(downloads, { force: Boolean(force), gc: false });
    } catch (error) {
      throw new ToolError(
        "failed",
        `${browser} was not installed: ${(error as Error).message.split("\n")[0]}`,
        "Check the network, set HTTPS_PROXY or PLAYWRIGHT_DOWNLOAD_HOST, or install Chrome yourself.",
      );
    }
    for (const { name, directory, downloadURLs } of downloads) {
      print(
        dry_run
          ? `Would download ${name} from ${downloadURLs?.[0]} to ${directory}`
          : `${name} is installed in ${directory}`,
      );
    }
    return 0;
  },
};

export default command;
