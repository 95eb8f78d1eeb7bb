import assert from "node:assert/strict";
import * as fc from "fast-check";
import { join } from "shlex";
import { spellAdvice } from "#base/advice.ts";
import { vetCommand } from "../../policy/commands.ts";

function vet(command, { rules = [], dialect = "posix", allowShell = false, ...given } = {}) {
  return vetCommand(
    { tool: "proc_run", command, reason: "test", ...given },
    { denyCommands: rules, allowShell },
    dialect,
  );
}

function assertRefused(command, naming, options) {
  assert.throws(() => vet(command, options), (error) => {
    assert.equal(error.code, "refused");
    assert.match(error.message, /^proc_run blocked by policy: /);
    assert.ok(
      `${error.message} ${spellAdvice(error.next, "mcp")}`.includes(naming),
      `${command}: ${error.message} ${spellAdvice(error.next, "mcp")}`,
    );
    return true;
  }, `${command} was let through`);
}

Deno.test("every utility that the Python server refused is refused, naming a file tool", () => {
  const names = "cat type echo sed awk perl get-content set-content out-file copy cp move mv rm del erase " +
    "mkdir md rmdir rd touch new-item ni tee";
  for (const name of names.split(" ")) {
    for (const command of [`${name} x`, [name.toUpperCase(), "x"], ["bash", "-c", `${name} x`]]) {
      assertRefused(command, "Use fs_");
    }
  }
});

Deno.test("utilities are found behind paths, extensions, wrappers and shells", () => {
  const encoded = new Uint8Array(Uint16Array.from("del x", (char) => char.charCodeAt(0)).buffer).toBase64();
  const cases = {
    fs_create: ["/usr/bin/touch x", 'sh -c "touch x"', "busybox mkdir d", "bash -o pipefail -ec 'touch x'"],
    fs_read_text: ["sh -c 'make \"$(cat args)\"'", "sh -c 'make `cat args`'", "pwsh -c '$x = Get-Content f'"],
    fs_delete: [
      "rm.exe x",
      "env rm x",
      "cmd /c del x",
      ["C:\\Program Files\\Git\\usr\\bin\\RM.EXE", "x"],
      "env -i -u HOME A=1 nice -n 5 timeout -s KILL 10 rm x",
      "env -S 'rm x'",
      "sudo -u root -- rm x",
      "xargs -n 1 rm",
      "npx -c 'rm x'",
      "flock file -c 'rm x'",
      "watch -n 1 'rm x'",
      "su root -c 'rm x'",
      ["sh", "-c", "# don't\nrm x\n# won't"],
      "uv run --with x rm x",
      "find . -name '*.o' -exec rm {} +",
      "find . -delete",
      "bash -lc 'cd d && A=1 rm x'",
      "sh -c 'if true; then rm x; fi'",
      "sh -c 'for f in *; do command rm $f; done'",
      "sh -c '(sleep 1; { rm x; }) &'",
      "sh -c 'true\nr\\m x'",
      `sh -c "bash -c 'eval rm x'"`,
      'cmd.exe /d /s /C "cd d & @del x"',
      'cmd /c "if exist x del x"',
      "powershell -NoProfile -ExecutionPolicy Bypass -Command Remove-Item x",
      "powershell Remove-Item x",
      `pwsh -enc ${encoded}`,
    ],
  };
  for (const [tool, commands] of Object.entries(cases)) {
    for (const command of commands) assertRefused(command, tool);
  }
});

Deno.test("operators are refused by name", () => {
  const cases = [
    ["git log | head", '"|"'],
    ["git log|head", '"|"'],
    ["make > out", '">"'],
    ["make>out", '">"'],
    ["make >>out", '">>"'],
    ["make 2>&1", '"2>&1"'],
    ["make 2>/dev/null", '"2>"'],
    ["sort < in", '"<"'],
    ["a && b", '"&&"'],
    ["a&&b", '"&&"'],
    ["a || b", '"||"'],
    ["a; b", '";"'],
    ["a;b", '";"'],
    ["a|b", '"|"'],
    ["server &", "proc_start"],
    ["a\nb", "line break"],
    ["kill $(pidof x)", '"$("'],
    ["git commit -m \"$(cat <<'EOF'\ntext\nEOF\n)\"", '"$("'],
    [["git", "log", "|", "head"], '"|"'],
    [["make", ">", "out"], '">"'],
    [["make", "2>&1"], '"2>&1"'],
    [["sh", "-c", "git log | head"], '"|"'],
    [["sh", "-c", "make; echo done >out"], '">"'],
    [["cmd", "/c", "dir > out"], '">"'],
  ];
  for (const [command, naming] of cases) assertRefused(command, naming);
});

Deno.test("ordinary development commands run", () => {
  const commands = [
    'python -c "print(1 < 2)"',
    ["git", "commit", "-m", "a > b"],
    ["git", "commit", "-m", "rm x && touch y | z"],
    'git commit -m "Use `x` for $(y); see <z>"',
    "git commit -m 'two\nlines'",
    "git rm x",
    "git mv a b",
    "git log --format=%h|%s",
    "git log --pretty=%an<%ae>",
    "git grep -E 'a|b'",
    "go test -run TestA|TestB ./...",
    "pip install requests>=2 urllib3<3",
    "java -cp a.jar;b.jar Main",
    "curl http://127.0.0.1/?a=1&b=2",
    "cut -d '|' -f 1 table",
    ["column", "-t", "-s", "|"],
    "find . -name x -exec git add {} \\;",
    "docker rm box",
    ["sh", "-c", "git commit -m 'fix #1; rm x' # don't > x"],
    "docker run --rm image cat /etc/os-release",
    "npm run copy",
    "npx tsc --noEmit",
    "./scripts/copy.sh",
    "perl Makefile.PL",
    "env NODE_ENV=test npm test",
    "env",
    "ls -la",
    "npm test\r\n",
    "bash build.sh -c rm",
    "pwsh -File build.ps1 rm",
    "bash -lc 'source venv/bin/activate && pytest -k \"a or b\" 2>&1 || echo failed'",
    "sh -c 'command -v rm >/dev/null 2>&1'",
    "bash -c 'for ((i=0; i<3; i++)); do make; done # then rm > x'",
    "sh -c 'case $1 in a|b) make;; c|rm) true;; esac'",
  ];
  for (const command of commands) assert.ok(vet(command).length > 0);
});

Deno.test("a string is split by its quotes, and nothing is expanded", () => {
  assert.deepEqual(vet(`node -e "a \\"b\\"" '$HOME' ~ *.js 中\\ 文 ""`), [
    "node",
    "-e",
    'a "b"',
    "$HOME",
    "~",
    "*.js",
    "中 文",
    "",
  ]);
  assert.deepEqual(
    vet(String.raw`"C:\Program Files\node.exe" \\server\share\a.js "b c" "say \"hi\"" dir\ x`, {
      dialect: "windows",
    }),
    ["C:\\Program Files\\node.exe", "\\\\server\\share\\a.js", "b c", 'say "hi"', "dir\\", "x"],
  );
  assertRefused("C:\\tools\\rm.exe x", "fs_delete", { dialect: "windows" });
});

Deno.test("any quoted arguments arrive as they were written", () => {
  const word = fc.string({ unit: fc.constantFrom(..."a1 <>|&;$()`'\"\\\n#*中") });
  fc.assert(
    fc.property(fc.array(word), (words) => {
      const quoted = words.map((each) => `'${each.replaceAll("'", `'\\''`)}'`).join(" ");
      assert.deepEqual(vet(`node ${quoted}`), ["node", ...words]);
      assertRefused(["sh", "-c", `${join(["node", ...words])}; rm x`], "fs_delete");
    }),
    { seed: 4, numRuns: 500 },
  );
});

Deno.test("a blank reason, a shell and a malformed command are each named", () => {
  assertRefused("git status", "reason", { reason: " \t" });
  assertRefused("git status", "shell: true", { shell: true });
  assertRefused([...Array(50).fill("env"), "git"], "nests");
  for (
    const [command, message] of [["", /no program/], [[""], /no program/], ["a 'b", /quote/], ["a\0", /NUL/]]
  ) {
    assert.throws(() => vet(command), { code: "invalid_arguments", message });
  }
});

Deno.test("the user's rules deny by prefix, through paths, options and wrappers", () => {
  const rules = ["git push", "terraform", "npm run 'deploy all'"];
  const denied = [
    "git push",
    "/usr/bin/git push origin main",
    "GIT.exe push",
    "git -C repo --no-pager push",
    "env A=1 git push",
    "sh -c 'git status && git push'",
    "cmd /c git push",
  ];
  for (const command of denied) assertRefused(command, 'deny rule "git push"', { rules });
  assertRefused("npx terraform apply", "terraform", { rules });
  assertRefused(["npm", "run", "deploy all"], "deploy all", { rules });
  for (
    const command of [
      "git status",
      "git pushy",
      "git stash push",
      "git commit -m push",
      "npm run deploy",
      "git",
    ]
  ) {
    assert.ok(vet(command, { rules }));
  }
  assert.throws(() => vet("git status", { rules: ["git 'push"] }), { code: "invalid_settings" });
});

Deno.test("a rule's options match wherever they stand, and in their other spellings", () => {
  const options = { rules: ["git push --force", "rm -rf data"], allowShell: true };
  const denied = ["origin --force", "-f origin main", "-uf origin", "origin +main", "--force=yes"];
  for (const words of denied) assertRefused(`git -C repo push ${words}`, "git push --force", options);
  for (const words of ["-fr data", "data -R --force"]) assertRefused(`rm ${words}`, "rm -rf data", options);
  for (
    const command of ["git push origin", "git push --force-with-lease", "git add --force push", "rm -r data"]
  ) {
    assert.ok(vet(command, options));
  }
});

Deno.test("without allow_shell, a refusal that it would lift names it once, and a deny rule's does not", () => {
  const mentions = (command, options) => {
    try {
      vet(command, options);
    } catch ({ message, next }) {
      return `${message} ${spellAdvice(next, "mcp")}`.split("allow_shell").length - 1;
    }
  };
  for (const command of ["a | b", "rm x", "env sh -c 'a > b'", ["a", "&&", "b"]]) {
    assert.equal(mentions(command), 1);
  }
  assert.equal(mentions("make", { shell: true }), 1);
  assert.equal(mentions("git push", { rules: ["git push"] }), 0);
});

Deno.test("with allow_shell, scripts go to the shell and the items of a list stay text", () => {
  const run = (command, options) => vet(command, { allowShell: true, ...options });
  assert.deepEqual(run("rm -r x"), ["rm", "-r", "x"]);
  for (const script of ["a | b > c", "rm -f *.o", "ls ~", 'echo "$HOME"', "CI=1 make"]) {
    assert.deepEqual(run(script), ["/bin/sh", "-c", script]);
  }
  assert.deepEqual(run(["rm", "*.o"]), ["rm", "*.o"]);
  assert.deepEqual(run(["wc *.ts"], { shell: true }), ["/bin/sh", "-c", "wc *.ts"]);
  assert.deepEqual(run(["echo", "$(a); b", "|", "wc"], { shell: true }), [
    "/bin/sh",
    "-c",
    "echo '$(a); b' | wc",
  ]);
  assert.deepEqual(run("dir | more", { dialect: "windows" }), ["cmd", "/d", "/c", "dir | more"]);
  assertRefused(["grep", ">", "page.html"], '{"shell":true}', { allowShell: true });
});

Deno.test("with allow_shell, a deny rule binds every part of a script", () => {
  const options = { allowShell: true, shell: true, rules: ["git push"] };
  for (
    const script of [
      "yes | git push",
      "CI=1 git push $REMOTE",
      "make && git push | tee log",
      "git push>log",
      ">log git 2>&1 push",
      "cat <(git push)",
      'echo "$(git push)"',
      "f() { git push; }; f",
      "cat <<E >note\nit's\nE\ngit push\necho 'done'",
      "sh <<'E'\ngit push\nE",
      "echo a | xargs sh -c 'git push'",
    ]
  ) assertRefused(script, 'deny rule "git push"', options);
  for (
    const script of [
      "echo git push > note",
      "git log > push",
      "python -c 'a = 1 <<x\n; git push'",
      "cat <<E >note\ngit push\nE",
    ]
  ) {
    assert.equal(vet(script, options)[2], script);
  }
});

Deno.test("commands that are huge and repetitive get an answer", () => {
  for (const piece of ["[[ ", "${", "((", '"\\', "'", "<<a\n", "> ", "if ", "$(", "` ", "2"]) {
    assert.equal(vet(["sh", "-c", piece.repeat(100_000)], { allowShell: true, rules: ["x"] }).length, 3);
  }
  assert.equal(vet(["sh", `-${"c".repeat(200_000)}1`]).length, 2);
  assert.equal(vet(["find", ...Array(50_000).fill("-exec")]).length, 50_001);
  assert.throws(() => vet("a ".repeat(2_000_000)), /longer than 2 MiB/);
});
