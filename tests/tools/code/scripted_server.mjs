// A language server for the faults that real ones show only by chance. Its argument names its behaviour.
// It appends its process id to the file `starts`, and takes every occurrence of a word for a reference.
import fs from "node:fs";
import process from "node:process";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";

const [behaviour, argument] = process.argv.slice(2);
fs.appendFileSync("starts", `${process.pid}\n`);
const isFirstStart = fs.readFileSync("starts", "utf8").trim().split("\n").length === 1;
const rpc = createMessageConnection(
  new StreamMessageReader(process.stdin),
  new StreamMessageWriter(process.stdout),
);
const progress = (value) => rpc.sendNotification("$/progress", { token: "index", value });
const never = new Promise(() => {});
let isIndexing = false;

function occurrences({ textDocument, position }) {
  const line = fs.readFileSync(fileURLToPath(textDocument.uri), "utf8").split("\n")[position.line];
  const [word] = line.slice(position.character).match(/\w+/);
  return fs.readdirSync(".").filter((name) => name.endsWith(".toy")).flatMap((name) =>
    fs.readFileSync(name, "utf8").split("\n").flatMap((text, line) =>
      [...text.matchAll(new RegExp(`\\b${word}\\b`, "g"))].map(({ index }) => {
        const character = behaviour === "stale" ? index + 1 : index;
        const range = { start: { line, character }, end: { line, character: character + word.length } };
        return { uri: pathToFileURL(name).href, range };
      })
    )
  );
}

function answer(params) {
  if (behaviour === "crash" && isFirstStart) {
    fs.writeSync(2, "out of memory\n");
    process.exit(7);
  }
  if (behaviour === "compiler-dies" && isFirstStart) {
    const message = "[lspserver] [tsclient] [tsserver] Exited. Code: null. Signal: SIGABRT";
    rpc.sendNotification("window/logMessage", { type: 1, message });
    return [];
  }
  if (behaviour === "hang" && isFirstStart) return never;
  const found = occurrences(params);
  if (behaviour === "race") fs.appendFileSync("b.toy", "edited\n");
  return isIndexing ? found.slice(0, 1) : found;
}

rpc.onRequest("initialize", ({ capabilities }) => {
  if (behaviour === "endless") {
    rpc.sendNotification("window/logMessage", { type: 3, message: "Found 2 source files" });
    if (capabilities.window.workDoneProgress) progress({ kind: "begin", title: "" });
    return { capabilities: {} };
  }
  if (behaviour === "garbage") fs.writeSync(1, "Welcome!\r\n\r\n");
  if (behaviour === "write") fs.writeFile(argument, "", () => {});
  isIndexing = behaviour === "index";
  if (isIndexing) {
    progress({ kind: "begin", title: "indexing", message: "1/2" });
    const timer = setInterval(() => {
      if (!fs.existsSync("indexed")) return;
      clearInterval(timer);
      isIndexing = false;
      progress({ kind: "end" });
    }, 20);
  } else progress({ kind: "end" });
  return { capabilities: {} };
});
rpc.onRequest("textDocument/references", answer);
rpc.onRequest("textDocument/rename", async (params) => {
  const changes = {};
  for (const { uri, range } of await answer(params)) {
    (changes[uri] ??= []).push({ range, newText: params.newName });
  }
  if (behaviour !== "move") return { changes };
  const edited = Object.entries(changes).map(([uri, edits]) => ({
    textDocument: { uri, version: null },
    edits,
  }));
  const move = {
    kind: "rename",
    oldUri: params.textDocument.uri,
    newUri: pathToFileURL(`${params.newName}.toy`).href,
  };
  return { documentChanges: [...edited, move] };
});
rpc.onRequest("workspace/executeCommand", () => ({ body: { configFileName: "inferred" } }));
rpc.onRequest("shutdown", () => null);
rpc.onNotification("textDocument/didOpen", ({ textDocument: { uri, text } }) => {
  const diagnostics = text.split("\n").flatMap((each, line) => {
    const start = { line, character: 0 };
    const severity = ["error", "warning", "information"].indexOf(each) + 1;
    return severity ? [{ range: { start, end: start }, severity, message: `${each}\n  here` }] : [];
  });
  rpc.sendNotification("textDocument/publishDiagnostics", { uri, diagnostics });
});
rpc.onNotification("exit", () => process.exit(0));
rpc.listen();
