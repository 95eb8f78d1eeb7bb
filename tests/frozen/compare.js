// Each comparer lists the ways in which `now` would break a caller of `was`. Additions are not among them.

const typeOf = (value) => value === null ? "null" : Array.isArray(value) ? "array" : typeof value;

/** Where an argument's JSON Schema accepts less than it did. */
export function schemaBreaks(was, now, at) {
  if (!now) return [`${at} is gone`];
  const changed = defaultChanged(was, now, at) ? [`${at} has another default`] : [];
  return changed.concat(
    formsOf(was).flatMap((old) => {
      const attempts = formsOf(now).map((form) => formBreaks(old, form, at));
      return attempts.some((found) => found.length === 0) ? [] : attempts.flat();
    }),
  );
}

/** A default may leave the schema, to be worked out at run time. Time limits may be tuned. */
function defaultChanged(was, now, at) {
  return "default" in was && "default" in now && !at.endsWith(".timeout_ms") &&
    JSON.stringify(was.default) !== JSON.stringify(now.default);
}

function formsOf(schema) {
  const branches = schema.anyOf ?? schema.oneOf;
  return branches ? branches.flatMap(formsOf) : [schema.type].flat().map((type) => ({ ...schema, type }));
}

function formBreaks(was, now, at) {
  if (now.type !== undefined && now.type !== was.type && !(was.type === "integer" && now.type === "number")) {
    return [`${at} takes ${now.type}, not ${was.type ?? "anything"}`];
  }
  const found = choiceBreaks(was.enum, "const" in now ? [now.const] : now.enum, at);
  if (now.minimum > was.minimum) found.push(`${at} has a higher minimum`);
  if (now.maximum < was.maximum) found.push(`${at} has a lower maximum`);
  if (now.type === undefined) return found;
  for (const key of now.required ?? []) {
    if (!was.required?.includes(key)) found.push(`${at}.${key} has become required`);
  }
  for (const [key, schema] of Object.entries(was.properties ?? {})) {
    found.push(...schemaBreaks(schema, now.properties?.[key], `${at}.${key}`));
  }
  if (was.items) found.push(...schemaBreaks(was.items, now.items ?? {}, `${at}[]`));
  if (typeOf(was.additionalProperties) === "object" && now.additionalProperties !== true) {
    found.push(...schemaBreaks(was.additionalProperties, now.additionalProperties ?? {}, `${at}.*`));
  }
  return found;
}

function choiceBreaks(was, now, at) {
  if (!now) return [];
  if (!was) return [`${at} takes only listed values`];
  return was.filter((choice) => !now.includes(choice)).map((choice) => `${at} has lost "${choice}"`);
}

/**
 * The keys and types of some JSON values: a name such as "string" or "null|number", `[shape]` for lists of items,
 * `{ key: shape }` for objects, or "any". A key that only some of the objects have ends in "?".
 */
export function shapeOf(...values) {
  const types = [...new Set(values.map(typeOf))].sort().join("|");
  // A null says nothing of the type that the key has otherwise.
  if (types === "null") return "any";
  if (types === "array") return values.flat().length > 0 ? [shapeOf(...values.flat())] : "array";
  if (types !== "object") return types;
  return Object.fromEntries([...new Set(values.flatMap(Object.keys))].map((key) => {
    const holders = values.filter((value) => key in value);
    return [holders.length < values.length ? `${key}?` : key, shapeOf(...holders.map((each) => each[key]))];
  }));
}

/** Where some values lack a key of the shape, or have another type. */
export function shapeBreaks(shape, values, at) {
  if (shape === "any") return [];
  const types = typeof shape === "string" ? shape.split("|") : [typeOf(shape)];
  const other = values.map(typeOf).find((type) => !types.includes(type));
  if (other) return [`${at} is ${other}, not ${types.join(" or ")}`];
  if (typeof shape === "string") return [];
  if (Array.isArray(shape)) {
    return values.flat().length > 0 ? shapeBreaks(shape[0], values.flat(), `${at}[]`) : [`${at} is empty`];
  }
  return Object.entries(shape).flatMap(([name, inner]) => {
    const key = name.replace(/\?$/, "");
    const holders = values.filter((value) => key in value);
    if (holders.length < (key === name ? values.length : 1)) return [`${at}.${key} is gone`];
    return shapeBreaks(inner, holders.map((each) => each[key]), `${at}.${key}`);
  });
}

/** Where a command's flags (`{ name: "switch" or "value" }`) or positionals (as `<a>`, `[b...]`) accept less. */
export function commandBreaks(was, now, at) {
  const found = Object.entries(was.flags).flatMap(([name, kind]) => {
    if (!now.flags[name]) return [`${at} ${name} is gone`];
    return now.flags[name] === kind ? [] : [`${at} ${name} is no longer a ${kind}`];
  });
  const [before, after] = [was, now].map(({ positionals }) =>
    positionals.map((word) => ({
      word,
      name: word.replace(/[^\w-]/g, ""),
      required: word.startsWith("<"),
      several: word.includes("..."),
    }))
  );
  before.forEach((old, index) => {
    const { name, several } = after[index] ?? {};
    const isSame = name === old.name || (several && name === `${old.name}s`);
    if (!isSame) found.push(`${at} ${old.word} is gone from its place`);
    else if (old.several && !several) found.push(`${at} ${old.word} takes only one word`);
  });
  after.forEach(({ word, required }, index) => {
    if (required && !before[index]?.required) found.push(`${at} ${word} has become required`);
  });
  return found;
}

/** Where a value differs from a stored one. Objects may have gained keys. */
export function valueBreaks(was, now, at) {
  if (typeOf(was) !== typeOf(now) || typeof was !== "object" || was === null) {
    return was === now ? [] : [`${at} is ${JSON.stringify(now)}, not ${JSON.stringify(was)}`];
  }
  if (Array.isArray(was) && was.length !== now.length) {
    return [`${at} has ${now.length} items, not ${was.length}`];
  }
  return Object.keys(was).flatMap((key) => valueBreaks(was[key], now[key], `${at}.${key}`));
}
