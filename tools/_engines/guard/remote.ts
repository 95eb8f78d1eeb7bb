// Commands that destroy what lies on a server, which no record of files can bring back.
import { matchesRule } from "../../../policy/commands/user_rules.ts";
import { programName } from "../../../policy/commands/words.ts";

export interface RemoteHarm {
  kind: "commits" | "database" | "deployment";
  /** What would let it pass in allow_commands. */
  rule: string;
}

/** By what is at stake, as rules like those of deny_commands. */
const DESTROYERS: Record<RemoteHarm["kind"], string[]> = {
  commits: ["git push --force", "git push --mirror"],
  database: [
    "prisma db push --force-reset",
    "prisma db push --accept-data-loss",
    "prisma migrate reset",
    "supabase db reset",
    "drizzle-kit push --force",
    ...["rails", "rake"].flatMap((program) => [`${program} db:drop`, `${program} db:reset`]),
    ...["migrate:fresh", "migrate:reset", "db:wipe"].map((task) => `artisan ${task}`),
    "manage.py flush",
    "mix ecto.drop",
    "mix ecto.reset",
    "dotnet ef database drop",
    "flyway clean",
    "heroku pg:reset",
    "dropdb",
    "mysqladmin drop",
    ...["flushall", "flushdb", "FLUSHALL", "FLUSHDB"].map((word) => `redis-cli ${word}`),
  ],
  deployment: [
    ...["terraform", "tofu", "pulumi", "cdk"].map((program) => `${program} destroy`),
    "terraform apply -destroy",
    ...["namespace", "ns", "pvc"].map((kind) => `kubectl delete ${kind}`),
    "aws s3 rb --force",
    "aws s3 rm --recursive",
    "gh repo delete",
  ],
};

const RULES_BY_PROGRAM = Map.groupBy(
  Object.entries(DESTROYERS).flatMap(([kind, rules]) => rules.map((rule) => ({ kind, rule }) as RemoteHarm)),
  ({ rule }) => rule.split(" ")[0],
);

/** Programs whose first argument is the real command, as in `pnpm prisma` and `python manage.py`. */
const RUNNER = /^(yarn|pnpm|bun|php|python[\d.]*)$/;
const CONTAINER_TOOL = /^((docker|podman)(-compose)?|kubectl)$/;
const SQL_CLIENT = /^(psql|mysql|mariadb)$/;
const SQL_DROP = /(^|^--\w+=|;)\s{0,99}(drop\s+(database|schema|table)|truncate)\s(?!\()/im;

/** The real command, with its program's bare name. A version may follow that, as in `npx prisma@6`. */
export function withoutRunner(words: string[]): string[] {
  const [program, ...args] = words.slice(startOfCommand(words));
  return [programName(program).replace(/(?<=.)@.*/, ""), ...args];
}

function startOfCommand(words: string[]): number {
  const first = programName(words[0]);
  const isRunner = words.length > 1 && RUNNER.test(first);
  const entersContainer = CONTAINER_TOOL.test(first) && words.some((word) => /^(exec|run)$/.test(word));
  if (!entersContainer && !(isRunner && words[1].startsWith("-"))) return Number(isRunner);
  // Their own options are too many to know, so the command is found by its name. Git's would be taken for the host's.
  const at = words.findIndex((word, at) => {
    const name = programName(word);
    // A rule's program needs arguments to do harm, so as the last word it is only named, as in `which dropdb`.
    const hasRule = name !== "git" && RULES_BY_PROGRAM.has(name) && at < words.length - 1;
    // A container may be named after its program, as in `exec rails bin/rails`.
    return at > 0 && (hasRule || SQL_CLIENT.test(name)) && programName(words[at + 1] ?? "") !== name;
  });
  return at < 0 ? Number(isRunner) : at;
}

/** `input` is the text that the script gives it to read, as in a here-document. */
export function remoteHarm([program, ...args]: string[], input = ""): RemoteHarm | undefined {
  const isDryRun = program === "git" && args.includes("-n");
  if (isDryRun || args.some((word) => /^(--help|--dry-?run)\b/.test(word))) return undefined;
  if (SQL_CLIENT.test(program) && [...args, input].some((word) => SQL_DROP.test(word))) {
    return { kind: "database", rule: program };
  }
  return RULES_BY_PROGRAM.get(program)?.find(({ rule }) => matchesRule([program, ...args], rule, "posix"));
}
