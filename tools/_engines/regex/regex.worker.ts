import { runJobWithin } from "./deadline.ts";
import type { MatchJob } from "./matching.ts";
import { pack } from "./packing.ts";

const worker = self as unknown as {
  onmessage(event: MessageEvent<{ job: MatchJob; ms: number }>): void;
  postMessage(reply: unknown): void;
};

worker.onmessage = ({ data: { job, ms } }) => {
  const found = runJobWithin(job, ms);
  worker.postMessage(typeof found === "string" ? found : pack(found));
};
