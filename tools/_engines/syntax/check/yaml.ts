import { parseAllDocuments } from "yaml";
import type { Problem } from "../faults.ts";

export function yamlProblems(text: string): Problem[] {
  return parseAllDocuments(text, { prettyErrors: false }).flatMap(({ errors }) =>
    errors.map(({ pos: [offset], message }) => ({ offset, cause: message }))
  );
}
