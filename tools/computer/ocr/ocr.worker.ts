// @ts-nocheck: tesseract's core has no types.
import { createRequire } from "node:module";
import { gunzipSync } from "node:zlib";
import { packageFile } from "../../installation.ts";

self.onmessage = async ({ data: { png, files } }) => {
  const getCore = createRequire(packageFile("tesseract.js", "package.json"))(
    "./src/worker-script/node/getCore.js",
  );
  const core = await (await getCore(1, undefined, { progress() {} }))({ print() {}, printErr() {} });
  for (const [language, file] of Object.entries(files)) {
    core.FS.writeFile(`${language}.traineddata`, gunzipSync(Deno.readFileSync(file)));
  }
  const api = new core.TessBaseAPI();
  api.Init(null, "eng+chi_sim", 1);
  api.SetVariable("tessedit_pageseg_mode", "11");
  core.FS.writeFile("/input", png);
  api.SetImageFile(1, 0);
  api.Recognize(null);
  const lines = JSON.parse(api.GetJSONText()).blocks.flatMap((block) => block.paragraphs).flatMap((part) =>
    part.lines
  );
  self.postMessage(lines.map(({ text, confidence, bbox }) => ({
    text: text.trim().replace(/(?<=\p{sc=Han}) +(?=\p{sc=Han})/gu, ""),
    score: confidence / 100,
    box: { left: bbox.x0, top: bbox.y0, right: bbox.x1, bottom: bbox.y1 },
    spans: [],
  })));
};
