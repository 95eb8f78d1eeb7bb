import type { AuditFacts } from "../../tool.ts";

interface CommandEnd {
  returncode: number | null;
  timed_out?: boolean;
  cancelled?: boolean;
  ready?: boolean | null;
  process_id?: string;
}

/** How a command ended, for the audit log. */
export function auditCommand(
  { returncode, timed_out, cancelled, ready, process_id }: CommandEnd,
): AuditFacts {
  const detail = [
    timed_out && (process_id ? `went on as ${process_id}` : "timed out"),
    cancelled && "cancelled",
    ready === false && "not ready",
    returncode !== null && (returncode === -1 ? "not started" : `exit ${returncode}`),
  ];
  return { detail: detail.filter(Boolean).join(", ") };
}

export function auditFailures(count: number): AuditFacts {
  return count > 0 ? { detail: `${count} failed` } : {};
}
