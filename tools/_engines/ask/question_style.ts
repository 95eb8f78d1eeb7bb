/** The look of a question's window, light or dark as the desktop is. */
export const QUESTION_STYLE = `
  @property --chosen { syntax: "<color>"; inherits: true; initial-value: #2563eb; }
  * { box-sizing: border-box; margin: 0; }
  [hidden] { display: none !important; }
  html { height: 100%; color-scheme: light dark; background: light-dark(#ffffff, #1c1f26); }
  body {
    --gap: 14px; --edge: 24px;
    --accent: rgb(from var(--chosen) r g b / 1);
    --line: light-dark(#d3d8e0, #3b414e);
    --muted: light-dark(#4b5565, #b2b9c7);
    display: flex; flex-direction: column; gap: var(--gap); height: 100%; padding: 20px var(--edge);
    color: light-dark(#151a23, #eef1f6);
    font: 14px/1.55 system-ui, "Segoe UI", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif;
  }
  body.compact { --gap: 8px; --edge: 14px; padding-block: 12px; font-size: 13px; }
  header { flex: 0 1 auto; min-height: 1.9em; overflow: auto; overflow-wrap: anywhere; }
  header:has(+ #detail:not([hidden])) { flex: none; max-height: 16em; }
  h1 { font-size: 1.25em; font-weight: 600; line-height: 1.4; }
  #prompt { margin-top: 4px; color: var(--muted); white-space: pre-wrap; }
  #detail {
    flex: 1 1 auto; min-height: 3em; overflow: auto; padding: 12px 16px; outline: 0;
    border: 1px solid var(--line); border-radius: 8px; background: light-dark(#f8f9fb, #15171d);
    font: 13px/1.65 ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", "Microsoft YaHei", monospace;
    white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4;
  }
  textarea {
    flex: none; field-sizing: content; width: 100%; max-height: 7.5em; padding: 8px 12px; resize: none;
    border: 1px solid var(--line); border-radius: 8px; outline: 0;
    background: light-dark(#ffffff, #15171d); color: inherit; font: inherit;
  }
  textarea:focus {
    border-color: var(--accent); box-shadow: 0 0 0 3px color-mix(in srgb, var(--accent) 20%, transparent);
  }
  footer { flex: none; display: flex; align-items: center; justify-content: end; gap: 10px; margin-top: auto; }
  #hint {
    flex: 1 1 0; min-width: 0; overflow: hidden; white-space: pre; text-overflow: ellipsis;
    color: light-dark(#6b7485, #8d95a5); font-size: 12px;
  }
  button {
    min-width: 88px; padding: 8px 16px; border: 0; border-radius: 8px; cursor: pointer; overflow-wrap: anywhere;
    background: light-dark(#e6e9ef, #353b48); color: inherit; font: inherit; font-weight: 500;
  }
  .compact button, .compact textarea { padding-block: 5px; }
  /* White on a dark accent, black on a light one. */
  #accept { background: var(--accent); color: oklch(from var(--accent) clamp(0, (0.7 - l) * 1000, 1) 0 0); }
  button:hover:enabled { box-shadow: 0 1px 5px #0004; }
  button:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
  button:disabled { opacity: 0.45; cursor: default; }
`;
