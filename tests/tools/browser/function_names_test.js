import assert from "node:assert/strict";
import { functionAround } from "../../../tools/browser/_lib/sources/function_names.ts";

Deno.test("the function around a position is named as it was written", () => {
  const sources = [
    ["export async function 付款(a) {\n  if (a) {\n    HERE;\n  }\n}", "付款"],
    ["function before() {\n  a();\n}\nHERE;", undefined],
    ["function outer() {\n  function done() {\n    a();\n  }\n\n  HERE;\n}", "outer"],
    ["const save = async (a: A): Promise<void> => {\r\n\tHERE;\r\n};", "save"],
    ["const App: React.FC = () => {\n  HERE;\n};", "App"],
    ["function App() {\n  const pay = useCallback(() => {\n    HERE;\n  }, []);\n}", "pay"],
    ["function App() {\n  const ids = items.map((item) => HERE);\n}", "App"],
    ["function App() {\n  return <a onClick={() => HERE} />;\n}", "onClick"],
    ["function App() {\n  const view = (\n    HERE\n  );\n}", "App"],
    ["class A {\n  private async load(id: string): Promise<B> {\n    for (;;) {\n      HERE;", "load"],
    ["class A {\n  load(\n    id: string,\n  ): B {\n    HERE;", "load"],
    ["const load = (\n  id,\n) => {\n  HERE;", "load"],
    ["function Card({\n  id,\n}: Props) {\n  render(\n    HERE,", "Card"],
    ["const api = {\n  get: function () {\n// an old line\n    HERE;", "get"],
  ];
  for (const [source, name] of sources) {
    const lines = source.split("\n");
    const index = lines.findIndex((line) => line.includes("HERE"));
    assert.equal(functionAround(lines, index + 1, lines[index].indexOf("HERE")), name, source);
  }
});
