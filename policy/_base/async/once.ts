/**
 * Runs `start` on the first call, and gives every call its result. Use it for each `import()` that a server can
 * reach: Deno panics when many calls import one module at the same time.
 */
export function once<Value>(start: () => Value): () => Value {
  let started: { value: Value } | undefined;
  return () => (started ??= { value: start() }).value;
}
