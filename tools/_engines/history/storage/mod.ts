// The history's use of the disk: measuring it, checking it, and freeing it. docs/storage.md describes the command.
export { checkStores, type StoreDamage } from "./check.ts";
export { clearHistory } from "./clear.ts";
export { forget, type Forgotten } from "./forget.ts";
export { historiesOf, historiesOnDisk, type HistoryUse } from "./usage.ts";
export { ownBytesBelow } from "../../transaction/internals.ts";
