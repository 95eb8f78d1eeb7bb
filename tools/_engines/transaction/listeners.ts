// Lets a part that is already running, such as a language server, hear of edits without any edit loading it.
import type { Context } from "../../tool.ts";

/** A side is absent where there was no file, or its bytes are not at hand. */
export interface EditedFile {
  path: string;
  before?: Uint8Array;
  after?: Uint8Array;
}

export type EditListener = (files: EditedFile[], ctx: Context) => void | Promise<void>;

const listeners = new Set<EditListener>();

/** Returns the function that ends the listening. */
export function onEdit(listener: EditListener): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function hasEditListeners(): boolean {
  return listeners.size > 0;
}

/** The edit is made, so a listener that fails cannot fail the call. */
export async function announceEdit(files: EditedFile[], ctx: Context): Promise<void> {
  await Promise.allSettled([...listeners].map(async (listener) => await listener(files, ctx)));
}
