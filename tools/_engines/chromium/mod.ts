// Finding Chromium, and showing our own pages in its windows.
export { chromiumCandidates, findChromium, type FoundBrowser, missingBrowser } from "./find_browser.ts";
export { showPage, type WindowPage } from "./show_page.ts";
