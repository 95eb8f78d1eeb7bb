import { runJobWithin } from "./deadline.ts";
import type { MatchJob } from "./matching.ts";

const worker = self as unknown as {
  onmessage(event: MessageEvent<{ job: MatchJob; ms: number }>): void;
  postMessage(reply: unknown): void;
};

worker.onmessage = ({ data: { job, ms } }) => worker.postMessage(runJobWithin(job, ms));
