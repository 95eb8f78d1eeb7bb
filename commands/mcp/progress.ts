import type { Caller } from "../../tools/tool.ts";

const MIN_GAP_MS = 100;
const HEARTBEAT_MS = 2000;
const NUDGE = 0.001;

export interface ProgressReport {
  progress: number;
  total?: number;
  message?: string;
}

/**
 * Thins a tool's reports out and keeps them rising, as the protocol demands.
 * A quiet tool gets a heartbeat, because clients keep a call alive only while it reports.
 */
export function reportProgress(
  send: (report: ProgressReport) => void,
): { progress: Caller["progress"]; stop(): void } {
  let latest: ProgressReport = { progress: 0 };
  let sent = -1;
  let sentAt = -Infinity;
  const flush = (): void => {
    sent = Math.max(latest.progress, sent + NUDGE);
    sentAt = performance.now();
    send({ ...latest, progress: sent, total: latest.total && Math.max(latest.total, sent) });
  };
  const heartbeat = setInterval(() => performance.now() - sentAt > HEARTBEAT_MS / 2 && flush(), HEARTBEAT_MS);
  return {
    progress(done, total, message) {
      latest = { progress: done, total, message: message?.toWellFormed() };
      if (done === total || performance.now() - sentAt >= MIN_GAP_MS) flush();
    },
    stop: () => clearInterval(heartbeat),
  };
}
