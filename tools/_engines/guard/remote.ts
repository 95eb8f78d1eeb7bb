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
const SQL_CLIENT = /^(psql|mysql|mariadb)$/;
const SQL_DROP = /(^|^--\w+=|;)\s{0,99}(drop\s+(database|schema|table)|truncate)\s/i;

/** The real command, with its program's bare name. A version may follow that, as in `npx prisma@6`. */
export function withoutRunner(words: string[]): string[] {
  const [program, ...args] = words.slice(words.length > 1 && RUNNER.test(programName(words[0])) ? 1 : 0);
  return [programName(program).replace(/(?<=.)@.*/, ""), ...args];
}

export function remoteHarm([program, ...args]: string[]): RemoteHarm | undefined {
  const isDryRun = program === "git" && args.includes("-n");
  if (isDryRun || args.some((word) => /^(--help|--dry-?run)\b/.test(word))) return undefined;
  if (SQL_CLIENT.test(program) && args.some((word) => SQL_DROP.test(word))) {
    return { kind: "database", rule: program };
  }
  return RULES_BY_PROGRAM.get(program)?.find(({ rule }) => matchesRule([program, ...args], rule, "posix"));
}
