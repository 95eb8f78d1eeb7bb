// What the guard reads from a command's text. Nothing here is run, and every path is in the sandbox.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { relative } from "node:path";
import * as fc from "fast-check";
import { parseScript } from "../../../policy/commands/script_reader.ts";
import { readScript, scriptOf } from "../../../policy/commands/scripts.ts";
import { dangersOf } from "../../../tools/_engines/guard/follow.ts";
import { onlyReads } from "../../../tools/_engines/guard/only_reads.ts";
import { needsGit, posixOnly } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";

function furnish(box) {
  const names = ["a.txt", "b.txt", ".hidden", "d/c.log", "d/e/f.log", "d/e/g.txt", "My Docs/h", "My/i"];
  box.write(
    Object.fromEntries([...names, "../home/notes/n.txt", "../home/a.txt"].map((name) => [name, "x"])),
  );
}

const dangers = (box, text, dialect = "posix") =>
  dangersOf({ command: { text, dialect }, cwd: box.dir, env: { ...box.env, SET: "d" } }, box.home);

/** Each row is a script, and the paths that it loses, from the workspace. */
async function assertLosses(box, dialect, rows) {
  for (const [text, expected] of rows) {
    const targets = (await dangers(box, text, dialect)).flatMap((danger) => danger.targets)
      .filter(({ effect }) => effect === "delete" || effect === "overwrite");
    const paths = (await Promise.all(targets.map(async ({ path, narrow }) => await narrow?.() ?? path)))
      .flat();
    const shown = paths.map((path) => relative(box.dir, path).replaceAll("\\", "/") || ".");
    assert.equal(shown.sort().join(", "), expected, text);
  }
}

test("a POSIX script's targets follow cd, ~, variables, loops and globs", async (box) => {
  furnish(box);
  box.write({ "package.json": JSON.stringify({ scripts: { clean: "rimraf 'd/**/*.log' ~/notes" } }) });
  const rules = ["NOTES := $(HOME)/notes", "all: clean", "clean:", "\t-@$(RM) -r $(NOTES)/$(OUT)", "\tcd d"];
  box.write({ Makefile: [...rules, "\trm a.txt $(NOTES)/$(shell ls $(X))", ""].join("\r\n") });
  await assertLosses(box, "posix", [
    ["make -j 2", "../home/notes, a.txt"],
    ["cd d; make -C .. clean OUT=n.txt", "../home/notes/n.txt, a.txt"],
    ["make -n clean; make other", ""],
    ['rm -rf "$HOME"', "../home"],
    ["rm -rf d/ ~/", "../home, d"],
    ["rm -rf ~/$UNSET", "../home"],
    ['rm -rf "${OUT:-$HOME/notes}"', "../home/notes"],
    ["rm d *.txt", "a.txt, b.txt"],
    ["rm -rf My Docs", "My"],
    ['rm -r "My Docs" {a,b}.txt', "My Docs, a.txt, b.txt"],
    ["cd d && rm -r *", "d/c.log, d/e"],
    ["(cd d; rm c.log); rm a.txt", "a.txt, d/c.log"],
    ["cd missing; rm *.txt", "a.txt, b.txt"],
    ["cd $UNSET && rm *.txt", "../home/a.txt"],
    ["pushd d; popd; rm a.txt", "a.txt"],
    ["X=~/notes; export Y=$X/n.txt; rm $Y $SET/c.log", "../home/notes/n.txt, d/c.log"],
    ['for f in a b; do rm "$f.txt"; done', "a.txt, b.txt"],
    ['if true; then rm -r "$(dirname "$(pwd)")/home"; fi', "../home"],
    ["case $1 in (a|b) rm a.txt;; *) rm b.txt;; esac", "a.txt, b.txt"],
    ["sudo env A=1 bash -lc 'cd ~ && rm a.txt'", "../home/a.txt"],
    ["bash <<'E'\r\nrm a.txt\r\nE\r\n", "a.txt"],
    ["cat <<E >new\nuse `rm a.txt`\nE", "a.txt"],
    ["cc >a.txt 2>>b.txt; : > ~/a.txt", "../home/a.txt, a.txt"],
    ["mv a.txt ~; cp a.txt b.txt", "../home/a.txt, b.txt"],
    ['for f in a.x; do rm "${f%.x}.txt" ~/"${f%.*}.txt"; done', "../home/a.txt, a.txt"],
    [
      'f=d/e/b.txt; rm -r "${f##*/}" "${f%/*}" "${f%%/*}/c.log" "${f#*/}" "${f%no}" "${f%?}"',
      "b.txt, d/c.log, d/e",
    ],
    ['mv b.txt "$(basename x/a.md .md).txt"', "a.txt"],
    ["cp -r . ~", "../home/a.txt"],
    ["rsync -a --delete d/ ~/notes", "../home/notes"],
    ["sed -i.bak s/x/y/ a.txt; tee b.txt; dd of=.hidden", ".hidden, a.txt, b.txt"],
    ["find d -name '*.log' -delete", "d/c.log, d/e/f.log"],
    ["find d -maxdepth 1 -type f -exec rm {} +", "d/c.log"],
    ["find ~ -name n.txt -print0 | xargs -0 rm", "../home/notes/n.txt"],
    ["npm run clean", "../home/notes, d/c.log, d/e/f.log"],
  ]);
}, posixOnly("POSIX paths in scripts"));

test("quoted text, comments, here-documents and values that cannot be known name no target", async (box) => {
  furnish(box);
  await assertLosses(
    box,
    "posix",
    [
      "git commit -m 'rm -rf ~' # rm -rf ~",
      'echo "rm -rf $HOME > a.txt"',
      "cat <<'E' >new.sh\nrm -rf ~ `rm a.txt`\nE",
      "git commit -m \"$(cat <<'E'\nIt's (not) rm -rf ~\nE\n)\"",
      "rm -rf '~' \\~ '*'",
      'T=$(mktemp -d); cd "$T" && rm -rf *',
      "cd missing && rm -rf *",
      "mkdir -p new; cd new; rm -rf *",
      'tidy() { cd ~; rm -rf ~/"$WORK"; }; WORK=new; rm *.hidden',
      'rm -rf ~/"${UNSET:?}" ~/$1',
      "set -eu; rm -rf ~/$UNSET",
      '[ -n "$UNSET" ] && rm -rf ~/$UNSET',
      ". ./env.sh; rm -rf ~/$UNSET",
      "while read f; do rm -r ~/$f; done",
      "[[ b > a.txt ]] && (( 1 > 2 ))",
      "ssh box 'rm -rf ~'; docker rm d; mv -n a.txt b.txt",
    ].map((text) => [text, ""]),
  );
});

test("cmd and PowerShell are followed too", async (box) => {
  furnish(box);
  await assertLosses(box, "cmd", [
    ['rd /s /q "%USERPROFILE%"', "../home"],
    ["RMDIR /S /Q My Docs", "My"],
    ["rd d & rd /s /q %UNSET%", ""],
    ["cd /d d && del /q *.*", "d/c.log"],
    ["del /s d\\*.log", "d/c.log, d/e/f.log"],
    ["if exist d (rd /s/q d\\e) else (echo rd /s /q d)", "d/e"],
    ["copy /y a.txt b.txt & echo x> a.txt & rem del .hidden", "a.txt, b.txt"],
    ["robocopy d ..\\home\\notes /MIR", "../home/notes"],
  ]);
  await assertLosses(box, "powershell", [
    ["Remove-Item -Recurse -Force $HOME", "../home"],
    ['$home = "d"; rm -r -fo $home', "../home"],
    ['$p = Join-Path $env:USERPROFILE notes; ri "$p\\*"', "../home/notes/n.txt"],
    ["Remove-Item -Path a.txt, ~\\a.txt -ErrorAction Stop", "../home/a.txt, a.txt"],
    ["if (Test-Path d) { cd d; del *.log }", "d/c.log"],
    ["gci d -Recurse -Filter *.log | Remove-Item", "d/c.log, d/e/f.log"],
    ["'x' | Out-File a.txt; Set-Content b.txt y; Out-File .hidden -Append", "a.txt, b.txt"],
    ["Move-Item a.txt -Destination b.txt", "b.txt"],
    ['cmd /c "rd /s /q d"', "d"],
    ["Remove-Item d -Recurse -WhatIf; 'rm a.txt' <# rm a.txt #>\n$s = @'\nrm a.txt\n'@", ""],
    ['foreach ($x in $list) { rm -r "$HOME\\$x" }', ""],
  ]);
});

Deno.test("a backslash does not escape a quote on Windows, so a misquoted rd gets a lone backslash", () => {
  const [outer] =
    readScript({ text: String.raw`cmd /c "rd /s /q \"scratch\""`, dialect: "powershell" }).commands;
  assert.deepEqual(readScript(scriptOf(outer)).commands[0].slice(0, 4), ["rd", "/s", "/q", "\\"]);
});

test("git says what a clean or a reset would take", async (box) => {
  box.write({ ".gitignore": "data/\n", "data/one.pyc": "x", "data/重要": "x", "a": "1", "b": "1" });
  for (const words of ["init -q", "add -A", "-c user.name=t -c user.email=t@localhost commit -qm one"]) {
    execFileSync("git", words.split(" "), { cwd: box.dir, env: box.env });
  }
  box.write({ "a": "2", "新 file": "x" });
  await assertLosses(box, "posix", [
    ["git clean -fdxq", "data, 新 file"],
    ["cd ~ && git -C ../work reset --hard", "a"],
    ["git checkout .", "a"],
    ["git filter-repo --force", "."],
    ["git clean -fdx --no-dry-run", "."],
    ["git clean -n; git checkout -b side; git reset", ""],
  ]);
  assert.ok(box.exists("data/重要"));
}, needsGit());

test("the commands that destroy remote things are known, and their safe forms pass", async (box) => {
  const kinds = async (text) => (await dangers(box, text)).flatMap(({ remote }) => remote?.kind ?? []).join();
  const rows = {
    commits: ["git push origin main -f", "git push origin +main", "git -C d push --mirror"],
    database: [
      "npx prisma@6 db push --force-reset",
      "pnpm supabase db reset --linked",
      "php artisan migrate:fresh",
      "psql -c 'DROP DATABASE app'",
      "sudo -u postgres psql app <<'E'\nBEGIN;\nDROP TABLE users;\nE",
      "docker exec -i db psql <<E\n-- start again\nDROP TABLE users;\nE",
      "docker exec db dropdb app",
      "echo 'drop database app' | mysql",
      "docker compose exec -T db psql -U app -c 'TRUNCATE users'",
      "docker compose run --rm app php artisan migrate:fresh",
      "docker compose exec rails bin/rails db:drop",
      "pnpm --filter api prisma migrate reset",
      "python3 -u manage.py flush",
    ],
    deployment: ["terraform -chdir=d destroy", "aws s3 rm s3://scratch --recursive"],
    "": [
      "git push --force-with-lease",
      "git push -n -f",
      "prisma db push",
      "docker exec db which dropdb; python -m pytest -k dropdb",
      "docker compose exec db psql -c 'select 1'; docker run mysql",
      "cat <<E >down.sql\nDROP TABLE users;\nE",
      "supabase db reset --help",
      "echo git push -f",
      "psql -c \"select 'drop table x'\"",
    ],
  };
  for (const [kind, texts] of Object.entries(rows)) {
    for (const text of texts) assert.equal(await kinds(text), kind, text);
  }
});

Deno.test("only a script that cannot write counts as reading", () => {
  const reading = [
    "ls -la $HOME 2>/dev/null",
    "cd src && rg -n 'a > b' | sort -u | head -5; git diff --stat 2>&1",
    "nl -ba a | sed -n '1,80p;/x/p'",
    "for f in *.ts; do wc -l $f; done",
    "git -C d log --oneline; git stash list; git branch -a",
    "find . -name '*.ts' | xargs grep x",
    'echo "$(pwd)"',
  ];
  const writing = [
    "ls > a",
    "cat <(rm a)",
    'echo "${x:-$(rm a)}"',
    "echo $(( `rm a` ))",
    "cat <<E\n$(rm a)\nE",
    "sed -n 'w a' b",
    "sed -ni 1p a",
    "sort -uo a a",
    "uniq a b",
    "uniq -- -a -b",
    "git grep -nOrm x",
    "find . -delete",
    "find $ARGS",
    "awk '{ print > \"a\" }'",
    "rg --pre ./x y",
    "git diff --output=a",
    "git -c core.pager=x log",
    "git branch -D x",
    "git stash",
    "PATH=. ls",
    "./ls",
    "ls | xargs rm",
    "ls() { rm a; }; ls",
    "ls 'open",
  ];
  for (const text of [...reading, ...writing]) {
    assert.equal(onlyReads({ text, dialect: "posix" }), reading.includes(text), text);
  }
  assert.ok(onlyReads({ text: "Get-ChildItem | Select-Object -First 3", dialect: "powershell" }));
  assert.ok(!onlyReads({ text: "gci | select { rm $_ }", dialect: "powershell" }));
});

test("any text is read to its end, however long, deep or broken", async (box) => {
  const pieces = [
    ..."'\"`\\^$%(){}[]<>|&;#@=, \n",
    "a",
    "do ",
    "case a in ",
    "<<E",
    "${a:-",
    "[[ ",
    "esac",
    "$a = ",
  ];
  for (const dialect of ["posix", "cmd", "powershell"]) {
    const text = fc.array(fc.constantFrom(...pieces), { size: "medium" }).map((each) => each.join(""));
    await fc.assert(
      fc.asyncProperty(text, async (each) => assert.deepEqual(await dangers(box, each, dialect), [])),
      { seed: 23, numRuns: 300 },
    );
    for (const piece of pieces) assert.ok(parseScript({ text: piece.repeat(10_000), dialect }).steps);
  }
  assert.deepEqual(await dangers(box, "[[ ".repeat(90_000)), []);
});
