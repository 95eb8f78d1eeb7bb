// Loading, drawing and saving pictures.
export { type CanvasContext, createCanvasContext, missingFontWarning, requireColour } from "./context.ts";
export { IMAGE_LIMITS, loadImageFile, MAX_IMAGE_PIXELS, requireWithinPixelLimit } from "./load.ts";
export { Pace } from "./pace.ts";
export { makePreview, PREVIEW_SIDE } from "./preview.ts";
export { chooseFormat, savePicture } from "./save.ts";
