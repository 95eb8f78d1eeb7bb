// One connection carries one request. `hello`, `status` and `stop` must stay as they are in every version,
// so that any codextools can inspect and stop any host.
import type { Origin } from "../../policy/settings.ts";
import type { Answer, Picture, Question } from "../../tools/tool.ts";
import type { Reply } from "../pipeline/reply.ts";

export interface HostStatus {
  pid: number;
  version: string;
  workspace: string;
  /** Seconds since 1970. */
  started_at: number;
  running_calls: number;
  /** Background processes, browser sessions and the like. */
  living: number;
  idle_sec: number;
}

export interface CallMessage {
  type: "call";
  name: string;
  given: unknown;
  origin: Origin;
  colour: boolean;
  canStream: boolean;
  canAsk: boolean;
}

export type ToHost =
  | { type: "hello"; token: string }
  | CallMessage
  | { type: "cancel" }
  | { type: "answer"; id: number; answer: Answer }
  | { type: "stop" };

export type FromHost =
  | { type: "status"; status: HostStatus }
  | { type: "progress"; done: number; total?: number; message?: string }
  | { type: "stream"; channel: "stdout" | "stderr"; base64: string }
  | { type: "ask"; id: number; question: Question }
  | { type: "withdraw"; id: number }
  | { type: "reply"; reply: PackedReply };

type PackedReply = Omit<Reply, "pictures"> & {
  pictures: { base64: string; mimeType: Picture["mimeType"] }[];
};

export function packReply(reply: Reply): PackedReply {
  return {
    ...reply,
    pictures: reply.pictures.map(({ data, mimeType }) => ({ base64: data.toBase64(), mimeType })),
  };
}

export function unpackReply(reply: PackedReply): Reply {
  const pictures = reply.pictures.map(({ base64, mimeType }) => ({
    data: Uint8Array.fromBase64(base64),
    mimeType,
  }));
  return { ...reply, pictures };
}
