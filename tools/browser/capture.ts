import { Buffer } from "node:buffer";
import { extname, join } from "node:path";
import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { pathField } from "../fields.ts";
import { formatBytes } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import { allRare, elementTimeoutField, frameFields, selectorField, sessionField } from "./_lib/fields.ts";
import { MAX_FILE_HEIGHT, MAX_PREVIEW_HEIGHT, previewOf, screenshot } from "./_lib/page/screenshot.ts";
import { read } from "./_lib/page/step.ts";
import { requireSession } from "./_lib/sessions.ts";

const FORMATS: Record<string, "png" | "jpeg"> = { "": "png", ".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg" };

export default defineTool({
  name: "browser_capture",
  level: "L4",
  description: "Take a picture of the page or an element. With path it is saved instead.",
  details:
    `A page is cut at ${MAX_FILE_HEIGHT} pixels of height, and at ${MAX_PREVIEW_HEIGHT} in an image block, which is also scaled to fit. ` +
    "The CLI saves to the scratch folder when no path is given.",
  input: z.object({
    ...sessionField,
    full_page: z.boolean().default(true).describe("false for the viewport only"),
    selector: selectorField.optional(),
    path: pathField("write", ".png or .jpg").optional(),
    ...allRare(frameFields),
    ...elementTimeoutField,
  }),
  examples: [{ full_page: false }, { path: "chart.png", selector: "#chart" }],
  stateful: true,
  async run(args, ctx) {
    const { format: replyFormat, entrance, scratchDir } = ctx.settings;
    const isText = replyFormat === "text";
    const path = args.path ??
      (isText && entrance === "cli" ? join(scratchDir, `page-${Date.now()}.png`) : undefined);
    const format = FORMATS[extname(path ?? "").toLowerCase()];
    if (!format) throw new ToolError("invalid_arguments", "path must end in .png, .jpg or .jpeg.");
    const session = requireSession(args.session_id);
    const isBlock = isText && !path;
    const tallest = isBlock ? MAX_PREVIEW_HEIGHT : MAX_FILE_HEIGHT;
    const { data, ...size } = await read(
      session,
      args,
      ctx,
      (step) => screenshot(step, { ...args, format, tallest }),
    );
    const preview = isBlock ? await previewOf(data, size) : undefined;
    if (preview) ctx.showPicture(preview.picture);
    const saved = path &&
      await (await import("../_engines/transaction/transact.ts")).transact(
        ctx,
        // A picture that nobody named must not become the change that `fs_undo` takes back.
        { permanent: !args.path },
        (plan) => plan.writeFile(path, data),
      );
    return {
      session_id: session.id,
      image_base64: isText || path ? null : Buffer.from(data).toString("base64"),
      bytes: data.length,
      format,
      full_page: args.full_page && !args.selector,
      ...size,
      scale: preview?.scale,
      ...saved && { path, change_id: saved.change_id },
    };
  },
  cli: { positionals: ["path"] },
  render({ path, width, height, bytes, scale = 1 }, view) {
    if (path) return `Saved ${view.path(path)} (${width}x${height}, ${formatBytes(bytes)}).`;
    return `${width}x${height}${scale < 1 ? `, shown at ${Math.round(scale * 100)}%` : ""}`;
  },
  notes: ({ page_height, height }) =>
    page_height === undefined ? [] : [
      `These are the top ${height} of ${page_height} pixels. For the rest, name a selector, or scroll and capture the viewport.`,
    ],
});
