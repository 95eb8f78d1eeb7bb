import type { Picture } from "../../../tool.ts";
import type { WindowPage } from "../../../_engines/chromium/mod.ts";

/** What picture.page.ts gets. */
export interface PictureData {
  source: string;
  seconds: number;
}

/** Shows a picture until the time is up, the person presses Escape or the window is closed. */
export function picturePage(
  title: string,
  { picture, width, height }: { picture: Picture; width: number; height: number },
  seconds: number,
): WindowPage {
  const data: PictureData = { source: `data:${picture.mimeType};base64,${picture.data.toBase64()}`, seconds };
  return { name: "picture", title, isChinese: false, data, width, height, raise: true };
}
