import type { ServerProfile } from "./profiles.ts";

/** What a server is told that we can do. */
export function clientCapabilities(
  { hasEndlessProgress, hasTsserver, splitsRenames }: ServerProfile,
): object {
  const canRegister = { dynamicRegistration: true };
  return {
    general: { positionEncodings: ["utf-16"] },
    window: { workDoneProgress: !hasEndlessProgress },
    workspace: {
      configuration: true,
      workspaceFolders: true,
      didChangeWatchedFiles: { ...canRegister, relativePatternSupport: true },
      // jdtls moves a renamed class's file only for a client that declares all three.
      workspaceEdit: { documentChanges: true, resourceOperations: ["create", "rename", "delete"] },
      fileOperations: { willRename: !splitsRenames },
    },
    textDocument: {
      definition: {},
      references: {},
      implementation: {},
      hover: { contentFormat: ["plaintext", "markdown"] },
      codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: ["quickfix"] } } },
      rename: {},
      diagnostic: canRegister,
      // Without this it does not check every file that is opened.
      publishDiagnostics: hasTsserver ? undefined : { versionSupport: true },
    },
    experimental: { serverStatusNotification: true },
  };
}
