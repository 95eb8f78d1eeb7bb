import { installedPackages } from "../../support/packages.js";

/** The clients under test. docs/platforms.md names the same versions. */
export const CLIENT_PACKAGES = [
  "@openai/codex@0.177.3",
  "@anthropic-ai/claude-code@2.1.358",
  "@google/gemini-cli@0.72.0",
];

/** The folder whose node_modules holds the clients. Only the first call on a machine needs the network. */
export function installClients() {
  return installedPackages(...CLIENT_PACKAGES);
}
