import { HELD_OUT_WORDS, TUNING_WORDS, type Vocabulary } from "./vocabulary.ts";
import { type Theme, Widgets } from "./widgets.ts";

/** Pages of one set share no seed, label, layout or palette with the other's. */
export interface PageSet {
  firstSeed: number;
  words: Vocabulary;
  themes: Record<"light" | "dark", Theme>;
  layouts: ((w: Widgets) => string)[];
}

function theme(colours: string, fills: string): Theme {
  const [page, panel, border, text, grey, link] = colours.split(" ");
  return {
    page,
    panel,
    border,
    text,
    grey,
    link,
    fills: fills.split(" ").map((pair) => pair.split("/") as [string, string]),
  };
}

const TUNING: PageSet = {
  firstSeed: 1,
  words: TUNING_WORDS,
  themes: {
    light: theme(
      "#fff #f6f8fa #d0d7de #1f2328 #8c959f #0969da",
      "#0d6efd/#fff #198754/#fff #dc3545/#fff #ffc107/#000 #6c757d/#fff #e7f1ff/#0a58ca #fd7e14/#fff",
    ),
    dark: theme(
      "#0d1117 #161b22 #30363d #e6edf3 #7d8590 #58a6ff",
      "#238636/#fff #1f6feb/#fff #da3633/#fff #d29922/#000 #30363d/#c9d1d9 #8957e5/#fff #eee/#111",
    ),
  },
  layouts: [
    function adminConsole(w) {
      const bar = w.row(
        w.repeat(5, w.text) + w.field() + w.filled(),
        `padding:10px;background:${w.theme.panel}`,
      );
      const table = w.table(6, [w.choice, w.text, w.grey, w.badge, w.link], "border");
      const main = w.column(w.row(w.repeat(5, w.button)) + table + w.repeat(2, w.sentence), "flex:1");
      return bar + w.row(w.panel(w.repeat(9, w.iconed)) + main, "padding:16px;align-items:start");
    },
    function cardGrid(w) {
      const card = (): string =>
        w.panel(
          w.row(w.avatar() + w.column(w.text() + w.grey(), "gap:2px")) + w.sentence() +
            w.row(w.button() + w.button() + w.link()),
          "width:360px",
        );
      return w.row(w.repeat(6, w.link), "padding:16px") + w.row(w.repeat(9, card), "padding:0 16px");
    },
    function form(w) {
      const section = (): string =>
        w.panel(
          w.repeat(4, () => w.text() + w.field()) + w.repeat(3, w.choice) + w.sentence() +
            w.row(w.repeat(3, w.button)),
          "width:350px",
        );
      return w.row(w.repeat(3, section), "padding:20px;align-items:start") +
        w.row(w.repeat(7, w.grey), "padding:0 20px");
    },
  ],
};

const HELD_OUT: PageSet = {
  firstSeed: 100_001,
  words: HELD_OUT_WORDS,
  themes: {
    light: theme(
      "#f5f5f4 #fff #d6d3d1 #292524 #8a8580 #1d4ed8",
      "#1677ff/#fff #07a35a/#fff #e11d48/#fff #fde047/#422006 #7c3aed/#fff #dcfce7/#166534 #18181b/#fafafa #0d9488/#fff",
    ),
    dark: theme(
      "#202124 #2d2e31 #4a4d51 #e8eaed #8f949a #8ab4f8",
      "#8ab4f8/#202124 #0e639c/#fff #c2410c/#fff #81c995/#0d2818 #be185d/#fff #44474a/#e8eaed #5865f2/#fff",
    ),
  },
  layouts: [
    function mailbox(w) {
      const message = (): string =>
        w.row(
          w.choice() + w.text() + w.badge() + w.grey(),
          `padding:6px;width:95%;border-bottom:1px solid ${w.theme.border}`,
        );
      const reader = w.panel(
        w.row(w.avatar() + w.text() + w.grey()) + w.repeat(4, w.sentence) + w.row(w.repeat(4, w.button)),
        "width:400px",
      );
      const folders = w.column(w.filled() + w.repeat(8, w.iconed));
      return w.row(w.field() + w.repeat(5, w.outlined), "padding:12px") +
        w.row(folders + w.column(w.repeat(7, message), "flex:1") + reader, "padding:12px;align-items:start");
    },
    function shop(w) {
      const picture = (): string =>
        `<div style="width:100%;height:90px;background:conic-gradient(${
          w.pick(w.theme.fills)[0]
        },${w.theme.page},${w.theme.link})"></div>`;
      const product = (): string =>
        w.panel(picture() + w.link() + w.row(w.grey() + w.badge()) + w.filled(), "width:200px");
      const filters = w.column(
        w.repeat(2, () => w.text() + w.repeat(4, w.choice)) + w.outlined(),
        "width:190px",
      );
      return w.row(
        w.repeat(6, w.iconed) + w.field(),
        `padding:14px;border-bottom:2px solid ${w.theme.link}`,
      ) +
        w.row(
          filters + w.row(w.repeat(8, product) + w.sentence(), "flex:1"),
          "padding:14px;align-items:start",
        );
    },
    function preferencesWindow(w) {
      const tabs = w.row(
        w.repeat(6, w.text),
        `padding:8px 0;width:100%;border-bottom:1px solid ${w.theme.grey}`,
      );
      const options = w.table(8, [w.text, w.grey, w.field, w.button], "border-top");
      const buttons = w.row(w.link() + w.repeat(3, w.button), "align-self:end");
      return w.row(w.repeat(7, w.text), "padding:4px 10px") +
        w.panel(
          tabs + options + w.row(w.repeat(4, w.choice)) + w.repeat(2, w.sentence) + buttons,
          "width:860px;margin:24px auto;box-shadow:0 8px 30px #0007",
        );
    },
  ],
};

export const PAGE_SETS = { tuning: TUNING, "held-out": HELD_OUT };

export type SetName = keyof typeof PAGE_SETS;

const FONTS = [
  "'Liberation Sans',Arial,'Noto Sans CJK SC'",
  "'Noto Sans CJK SC'",
  "'DejaVu Sans',Verdana,'Noto Sans CJK SC'",
  "'Liberation Serif','Times New Roman','Noto Serif CJK SC'",
  "'DejaVu Sans Mono',Consolas,'Noto Sans CJK SC'",
];

export interface GeneratedPage {
  html: string;
  language: "en" | "zh";
  theme: "light" | "dark";
}

/** Page `number` of a set. Any 12 in a row hold each pairing of language, theme and layout; any 60 with each font too. */
export function generatePage(setName: SetName, number: number): GeneratedPage {
  const set = PAGE_SETS[setName];
  const language = number % 2 ? "zh" : "en";
  const theme = number % 4 < 2 ? "light" : "dark";
  const widgets = new Widgets(
    Math.imul(set.firstSeed + number, 2654435761),
    set.themes[theme],
    set.words[language],
  );
  const { page, text } = widgets.theme;
  const style = `margin:0;background:${page};color:${text};color-scheme:${theme};font-family:${
    FONTS[number % FONTS.length]
  },sans-serif`;
  const body = set.layouts[number % set.layouts.length](widgets);
  return {
    language,
    theme,
    html: `<!doctype html><html lang="${language}"><meta charset="utf-8"><body style="${style}">${body}`,
  };
}
