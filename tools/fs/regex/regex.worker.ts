import { type MatchJob, runJob } from "./matching.ts";

const worker = self as unknown as {
  onmessage(event: MessageEvent<MatchJob>): void;
  postMessage(reply: unknown): void;
};

worker.onmessage = ({ data }) => worker.postMessage(runJob(data));
