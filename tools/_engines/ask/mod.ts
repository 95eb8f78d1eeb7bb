// Putting a question to a person: in a window, through the client, or on the terminal.
export { askPerson, reachPerson } from "./ask.ts";
export { askerOf, clientName } from "./asker.ts";
export { isChineseLocale } from "./locale.ts";
export { askToAct, type ManualOutcome } from "./manual_step.ts";
export type { MenuQuestion } from "./menu.ts";
export { type AskResult, DEFAULT_ACCENT } from "./question_page.ts";
