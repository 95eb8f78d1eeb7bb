// Debian's git is too old for reftable, so this one comes from conda-forge.
import { delimiter } from "node:path";
import { test } from "../support/sandbox.js";
import { assertAccidentsAreUndone } from "../tools/fs/history/git_accidents.js";
import { condaPrograms, needsMicromamba } from "./conda.js";

test("git's accidents are undone in a reftable repository", async (box) => {
  box.env.PATH = await condaPrograms("git=2.56.0") + delimiter + box.env.PATH;
  box.env.GIT_DEFAULT_REF_FORMAT = "reftable";
  await assertAccidentsAreUndone(box, "--ref-format=reftable");
}, needsMicromamba());
