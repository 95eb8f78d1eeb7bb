/// <reference lib="dom" />
// The page's side of `showPage`. Every `NAME.page.ts` starts with `openPage`.
import {
  type Bounds,
  type PageInput,
  type PageReply,
  type PageRequest,
  REPLY_EVENT,
} from "../page_protocol.ts";

/** `showPage` defines both, in a script world that only this script can reach. */
declare const INPUT: PageInput;
declare function report(json: string): void;

const LOAD_NOTHING = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
/** A click this soon after the window appears was aimed at what was there before. */
const SETTLING_MS = 500;
/** A window that is off the screen may get no frames, so the wait for one has a limit. */
const FRAME_LIMIT_MS = 150;

export interface PageWindow<Data, Value> {
  data: Data;
  isChinese: boolean;
  /** Resolves when the window is in its place and takes clicks. */
  whenReady: Promise<void>;
  /** Asks the page's `answerQuery`, which runs in codextools. */
  query<Result>(query: unknown): Promise<Result>;
  grow(pixels: number): void;
  /** Closes the window, and gives the value to the caller of `showPage`. */
  finish(value: Value): void;
}

const awaitedReplies = new Map<number, (reply: PageReply) => void>();
let lastId = 0;

function send<Result>(request: PageRequest): Promise<Result> {
  const id = ++lastId;
  report(JSON.stringify({ id, ...request }));
  return new Promise((resolve, reject) => {
    awaitedReplies.set(
      id,
      ({ result, error }) => error ? reject(new Error(error)) : resolve(result as Result),
    );
  });
}

/** Lets `build` fill the body while the window is out of sight, and then brings the window into view. */
export async function openPage<Data, Value>(build: (page: PageWindow<Data, Value>) => void): Promise<void> {
  if (location.protocol !== "data:") return;
  // A load that is stopped sends no DOMContentLoaded.
  while (document.readyState === "loading") await pause(2);
  prepareDocument();
  const ready = Promise.withResolvers<void>();
  build({
    data: INPUT.data as Data,
    isChinese: INPUT.isChinese,
    whenReady: ready.promise,
    query: (query) => send({ kind: "query", query }),
    grow: (pixels) => void place({ height: outerHeight + pixels }),
    finish: (value) => void send({ kind: "finish", value }),
  });
  await moveIntoView();
  await send({ kind: "shown" });
  await pause(SETTLING_MS);
  document.body.inert = false;
  ready.resolve();
}

function prepareDocument(): void {
  document.title = INPUT.title;
  document.documentElement.lang = INPUT.isChinese ? "zh-CN" : "en";
  document.head.append(
    Object.assign(document.createElement("meta"), {
      httpEquiv: "Content-Security-Policy",
      content: LOAD_NOTHING,
    }),
    Object.assign(document.createElement("style"), { textContent: INPUT.style }),
  );
  document.body.inert = true;
  addEventListener(REPLY_EVENT, (event) => {
    const reply: PageReply = JSON.parse((event as CustomEvent<string>).detail);
    awaitedReplies.get(reply.id)?.(reply);
    awaitedReplies.delete(reply.id);
  });
  // A reload, or a dropped file, would replace the page and lose what the person has entered.
  addEventListener("keydown", (event) => {
    if (event.key === "F5" || ((event.ctrlKey || event.metaKey) && event.key === "r")) event.preventDefault();
  });
  for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
}

/** The window starts tiny and below the screen, or at the screen's edge if the window manager insists. */
async function moveIntoView(): Promise<void> {
  while (outerHeight === 0) await pause(10);
  const { availWidth, availHeight, availLeft, availTop } = screen as
    & Screen
    & Record<"availLeft" | "availTop", number>;
  const content = INPUT.height ?? Math.min(heightOfContent() + 1, availHeight * 0.8);
  const size = () => ({
    width: Math.min(availWidth, INPUT.width + outerWidth - innerWidth),
    height: Math.min(availHeight, Math.round(content + outerHeight - innerHeight)),
  });
  if (screenY >= availTop + screen.height) await placeAndPaint(size());
  const { width, height } = size();
  const left = availLeft + Math.round((availWidth - width) / 2);
  const top = availTop + Math.round((availHeight - height) * 0.4);
  await placeAndPaint({ left, top, width, height });
}

function heightOfContent(): number {
  const root = document.documentElement;
  root.style.cssText = `height: auto; width: ${INPUT.width}px`;
  const height = root.offsetHeight;
  root.style.cssText = "";
  return height;
}

function place(bounds: Bounds): Promise<void> {
  return send({ kind: "place", bounds });
}

async function placeAndPaint(bounds: Bounds): Promise<void> {
  await place(bounds);
  // The first callback runs before its frame is drawn, and the second after.
  const painted = new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  await Promise.race([painted, pause(FRAME_LIMIT_MS)]);
}

function pause(ms: number): Promise<unknown> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
