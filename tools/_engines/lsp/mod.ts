// Language servers: starting them, asking them, and applying their edits.
export { frameworkOf, kebabCase } from "./components.ts";
export { DeclinedRequest } from "./connection.ts";
export { dependentsOf, isDeclarationFile, MAX_DEPENDENTS } from "./dependents.ts";
export { diagnose, type Finding, type Problem, renderProblem } from "./diagnostics.ts";
export { type EditedFiles, editedFiles, renderEditedFiles } from "./edited_files.ts";
export { projectFiles } from "./file_stamps.ts";
export { addImportFixes } from "./import_fixes.ts";
export {
  isScriptLanguage,
  languageIdOf,
  type ServedLanguage,
  servedLanguageOf,
  sourceGlobs,
} from "./languages.ts";
export { loadErrors } from "./load_errors.ts";
export { type ComparedProblems, compareProblems } from "./new_problems.ts";
export { packageNameOf } from "./packages.ts";
export { pathAfter, type PathMove } from "./path_moves.ts";
export { isRunning, withServer } from "./pool.ts";
export { installedServers, ProjectFinder, type ServedProject } from "./project.ts";
export {
  definitionsOf,
  documentationOf,
  filesOf,
  implementationsOf,
  locationOf,
  noneIfDeclined,
  paramsOf,
  referencesOf,
  type Spot,
  startsOf,
} from "./requests.ts";
export { LanguageServer } from "./server.ts";
export {
  type ChangedSource,
  isTooLargeToOpen,
  pathOfUri,
  type SourcePlace,
  SourceText,
  uriOf,
} from "./source_text.ts";
export { DEFAULT_SERVER_TIMEOUT_SECONDS, serverTimeoutField } from "./timeout_field.ts";
export { adviseOnComponents, canOpen, namePattern, wholeAnswer } from "./whole_answer.ts";
export {
  isOwnFile,
  planProjectEdit,
  type ProjectEdit,
  projectEditOf,
  requireOwnFile,
  type RewrittenFile,
  rewrittenFiles,
  saveRewritten,
  splicesOf,
} from "./workspace_edit.ts";
