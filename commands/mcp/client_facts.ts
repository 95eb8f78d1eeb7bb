import { IS_WINDOWS } from "#base/system/platform.ts";

/** The raw `initialize` parameters. The SDK's parsed copy lacks the editor-style keys. */
export interface InitializeParams {
  rootUri?: unknown;
  rootPath?: unknown;
  workspaceFolders?: unknown;
  meta?: InitializeParams;
  _meta?: InitializeParams;
  clientInfo?: Record<string, unknown>;
  [key: string]: unknown;
}

const MODEL_KEYS = ["model", "model_name", "modelName", "assistant_model", "assistantModel"];

/** Our short names for the clients that we know, by what they call themselves. */
const SHORT_NAMES: [RegExp, string][] = [
  [/^codex/i, "codex"],
  [/^claude[- ]code/i, "claude"],
  [/^gemini-cli/i, "gemini"],
  [/^cursor/i, "cursor"],
  [/^visual studio code/i, "vscode"],
];

/** The name under which the history lists this client's changes. */
export function clientName({ clientInfo }: InitializeParams): string {
  const name = typeof clientInfo?.name === "string" ? clientInfo.name : "";
  return SHORT_NAMES.find(([pattern]) => pattern.test(name))?.[1] ??
    (name.replace(/\p{C}/gu, "").trim().slice(0, 60).toWellFormed() || "mcp");
}

function layers(initializeParams: InitializeParams): InitializeParams[] {
  return [initializeParams, initializeParams.meta ?? {}, initializeParams._meta ?? {}];
}

/** The workspace folders that `initialize` names. */
export function foldersNamedIn(initializeParams: InitializeParams): string[] {
  return localFolders(
    layers(initializeParams).flatMap(({ rootUri, rootPath, workspaceFolders }) => [
      rootUri,
      rootPath,
      ...[workspaceFolders].flat().map((folder) => Object(folder).uri ?? Object(folder).path ?? folder),
    ]),
  );
}

/** Of paths and `file:` URIs, those that are folders on this machine. A remote client may name others. */
export function localFolders(places: unknown[]): string[] {
  const folders = places.flatMap((place) => {
    if (typeof place !== "string") return [];
    try {
      const path = place.startsWith("file:") ? pathOf(new URL(place)) : place;
      return Deno.statSync(path).isDirectory ? [path] : [];
    } catch {
      return [];
    }
  });
  return [...new Set(folders)];
}

function pathOf(url: URL): string {
  const path = decodeURIComponent(url.pathname);
  if (!IS_WINDOWS) return path;
  return url.hostname ? `//${url.hostname}${path}` : path.slice(1);
}

/** Whatever `initialize` says of the client and its model. */
export function clientHints(initializeParams: InitializeParams): string[] {
  const { name, title, model } = initializeParams.clientInfo ?? {};
  const models = layers(initializeParams).flatMap((layer) => MODEL_KEYS.map((key) => layer[key]));
  return [name, title, model, ...models].filter((hint) => typeof hint === "string");
}
