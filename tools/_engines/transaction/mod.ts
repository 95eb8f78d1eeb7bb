// Changing files: a plan is worked out first, and then committed all or nothing. docs/architecture.md has the design.
export { UMASK } from "./apply.ts";
export { bytesOf, digestOf } from "./content.ts";
export { announceEdit, type EditedFile, type EditListener, hasEditListeners, onEdit } from "./listeners.ts";
export { MAX_EDITED_FILE } from "./limits.ts";
export { recoverAll, recoverInterrupted } from "./orphans.ts";
export type { Plan } from "./plan.ts";
export { ABSENT, modeOf, onlyChangesCase } from "./steps.ts";
export { transact, type Transacted } from "./transact.ts";
export { copyTree, moveTree, removeTree } from "./trees.ts";
