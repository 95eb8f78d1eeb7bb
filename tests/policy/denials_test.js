import assert from "node:assert/strict";
import { denialOf, globDenials } from "../../policy/denials.ts";
import { test } from "../support/sandbox.js";

const linuxOnly = { ignore: Deno.build.os !== "linux" };

test("deny rules ignore case exactly where the volume does", (box) => {
  box.write({ "private/n.txt": "", "keys/a.pem": "" });
  const denials = ["private", "keys/*.pem", "new/file", ".env"].flatMap((glob) =>
    globDenials(glob, [box.dir], box.home)
  );
  const names = ["PRIVATE/n.txt", "Keys/A.PEM", "NEW/File", ".ENV"];
  const denied = () => [...names, "other"].filter((name) => denialOf(box.path(name), denials));
  assert.deepEqual(denied(), []);
  // To mount such a volume takes root, so the workspace only answers as one would.
  const { lstatSync } = Deno;
  box.defer(() => Deno.lstatSync = lstatSync);
  Deno.lstatSync = (path) => lstatSync(path.replace(/(?<=\/work\/).*/, (below) => below.toLowerCase()));
  assert.deepEqual(denied(), names);
}, linuxOnly);

Deno.test("deny rules hold on both of macOS's paths to its data volume", {
  ignore: Deno.build.os === "windows",
}, () => {
  const spellings = ["/Users/nobody", "/System/Volumes/Data/Users/nobody"];
  for (const home of spellings) {
    const denials = ["~/private", "keys/*", "data"].flatMap((glob) =>
      globDenials(glob, [`${home}/app`], home)
    );
    for (const top of spellings) {
      const names = ["private/n", "app/keys/k", "app/data", "app/main.c"];
      assert.deepEqual(names.filter((name) => !denialOf(`${top}/${name}`, denials)), ["app/main.c"]);
    }
  }
});
