/** A name as symbols have it: its parts joined by dots, without type arguments, quotes or pointer marks. */
export function plainName(written: string): string {
  const [, path, operator = ""] = written.match(/^(.*?)(\boperator\b.*)?$/s)!;
  let name = path.replace(/["'`]/g, "");
  for (let before; before !== name;) name = (before = name).replace(/<[^<>]*>/g, "");
  name = name.trim()
    .replace(/\s*(::|\.prototype\.|(?<=\w)#)\s*/g, ".")
    .replace(/^(\.|this\.|(module\.)?exports\.|[&*]\s*(\w+ )*)/, "");
  // A C++ conversion is written with its parameters, as `operator bool() const`.
  const sign = operator.replace(/(?<=^operator\s+\w[^(]*)\(.*/s, "").replace(/\s+(?=\W)/g, "");
  return (name + sign).replace(/\s+/g, " ");
}

/** The title of a test or a heading on one line, without the quotes or the `#` signs around it. */
export function plainTitle(written: string): string {
  return written.trim().replace(/^(["'`])((?:\\.|(?!\1).)*)\1$/s, "$2").replace(/^#+\s|\s#+$/g, "")
    .replace(/\s+/g, " ").trim();
}

/** The last part of a qualified name. */
export function lastPart(name: string): string {
  return name.slice(name.lastIndexOf(".") + 1);
}
