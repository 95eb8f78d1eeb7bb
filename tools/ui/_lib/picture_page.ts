import type { Picture } from "../../tool.ts";
import type { WindowPage } from "../../_engines/chromium/show_page.ts";

const STYLE = `
  html, body { height: 100%; margin: 0; overflow: hidden; background: #ffffff; }
  img { display: block; width: 100%; height: 100%; object-fit: contain; }`;

const SCRIPT = `
  const image = document.querySelector("img");
  image.src = data.source;
  addEventListener("keydown", (event) => event.key === "Escape" && finish(true));
  Promise.all([whenShown, image.decode()]).then(() => setTimeout(() => finish(true), data.seconds * 1000));`;

/** Shows a picture until the time is up, the person presses Escape or the window is closed. */
export function picturePage(
  title: string,
  { picture, width, height }: { picture: Picture; width: number; height: number },
  seconds: number,
): WindowPage {
  const source = `data:${picture.mimeType};base64,${picture.data.toBase64()}`;
  return {
    title,
    style: STYLE,
    body: '<img alt="">',
    script: SCRIPT,
    data: { source, seconds },
    width,
    height,
    raise: true,
  };
}
