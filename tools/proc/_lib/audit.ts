import type { AuditFacts } from "../../tool.ts";

interface CommandEnd {
  returncode: number | null;
  timed_out?: boolean;
  cancelled?: boolean;
  ready?: boolean | null;
}

/** How a command ended, for the audit log. */
export function auditCommand({ returncode, timed_out, cancelled, ready }: CommandEnd): AuditFacts {
  const detail = [
    timed_out && "timed out",
    cancelled && "cancelled",
    ready === false && "not ready",
    returncode !== null && (returncode === -1 ? "not started" : `exit ${returncode}`),
  ];
  return { detail: detail.filter(Boolean).join(", ") };
}

export function auditFailures(count: number): AuditFacts {
  return count > 0 ? { detail: `${count} failed` } : {};
}
