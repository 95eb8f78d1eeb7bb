// The overlay with which Vite's dev server covers the page when a file does not compile.
declare const document: Document;

/** Runs in the page. Gives the place, the message and the code around it, without the server's own stack. */
export function readOverlay(): string[] | undefined {
  const overlay = document.querySelector("vite-error-overlay")?.shadowRoot;
  if (!overlay) return undefined;
  const parts = [".file", ".message-body", ".frame"].map((part) => overlay.querySelector(part)?.textContent);
  const lines = parts.join("\n").split("\n").map((line) => line.trimEnd().slice(0, 300));
  // Vue's compiler gives the line, but has the file's path only in its message.
  const path = lines.slice(1).find((line) => /^(\/|[a-z]:[\\/]).*\.\w+$/i.test(line));
  if (path) lines[0] = lines[0].replace(/^unknown file/, () => path);
  return [...new Set(lines.filter((line) => line && line !== path && !/^\s+at /.test(line)))].slice(0, 16);
}
