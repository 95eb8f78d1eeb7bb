/// <reference lib="dom" />
import { element } from "../../../_engines/chromium/in_page/element.ts";
import { openPage } from "../../../_engines/chromium/in_page/window.ts";
import type { PictureData } from "./window.ts";

openPage<PictureData, true>(({ data, whenReady, finish }) => {
  document.body.append(element("img", { src: data.source, alt: "" }));
  addEventListener("keydown", (event) => event.key === "Escape" && finish(true));
  whenReady.then(() => setTimeout(() => finish(true), data.seconds * 1000));
});
