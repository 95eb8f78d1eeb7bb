// Both ends of one call. What an entrance lends to a tool travels between them.
import type { Origin } from "../../policy/settings.ts";
import { utf8 } from "#base/text/strings.ts";
import type { Answer, Caller } from "../../tools/tool.ts";
import type { Reply } from "../pipeline/reply.ts";
import type { JsonSocket } from "./json_socket.ts";
import { type CallMessage, type FromHost, packReply, type ToHost, unpackReply } from "./protocol.ts";

const PROGRESS_GAP_MS = 50;
/** A tool that ignores its cancel, or a frozen host, must not make Ctrl-C useless. */
const WAIT_AFTER_CANCEL_MS = 5000;
const UNANSWERED: Answer = { choice: "closed", input: "" };

/** The CLI's end. Undefined if the host went away before it replied. */
export async function placeCall(
  socket: JsonSocket<FromHost, ToHost>,
  call: { name: string; given: unknown; origin: Origin },
  { signal, progress, stream, ask, colour }: Caller,
): Promise<Reply | undefined> {
  const questions = new Map<number, AbortController>();
  let givingUp: ReturnType<typeof setTimeout> | undefined;
  const cancel = (): void => {
    socket.send({ type: "cancel" });
    givingUp = setTimeout(() => socket.close(), WAIT_AFTER_CANCEL_MS);
  };
  socket.send({ type: "call", ...call, colour, canStream: !!stream, canAsk: !!ask });
  signal.addEventListener("abort", cancel);
  if (signal.aborted) cancel();
  try {
    for (let message; (message = await socket.receive());) {
      if (message.type === "reply") return unpackReply(message.reply);
      if (message.type === "progress") progress(message.done, message.total, message.message);
      if (message.type === "stream") await stream!(message.channel, Uint8Array.fromBase64(message.base64));
      if (message.type === "withdraw") questions.get(message.id)?.abort();
      if (message.type === "ask") {
        const { id, question } = message;
        questions.set(id, new AbortController());
        ask!(question, questions.get(id)!.signal).catch(() => UNANSWERED)
          .then((answer) => socket.send({ type: "answer", id, answer }));
      }
    }
    signal.throwIfAborted();
    return undefined;
  } finally {
    clearTimeout(givingUp);
    signal.removeEventListener("abort", cancel);
    for (const question of questions.values()) question.abort();
    socket.close();
  }
}

/** The host's end. A CLI that goes away cancels its call. `run` is the pipeline. */
export async function takeCall(
  socket: JsonSocket<ToHost, FromHost>,
  { colour, canStream, canAsk }: CallMessage,
  shutdown: AbortSignal,
  run: (caller: Caller) => Promise<Reply>,
): Promise<void> {
  const cancel = new AbortController();
  const answers: ((answer: Answer) => void)[] = [];
  let reportedAt = -Infinity;
  const caller: Caller = {
    signal: AbortSignal.any([cancel.signal, shutdown]),
    colour,
    progress(done, total, message) {
      if (done !== total && performance.now() - reportedAt < PROGRESS_GAP_MS) return;
      reportedAt = performance.now();
      socket.send({ type: "progress", done, total, message });
    },
  };
  if (canStream) {
    caller.stream = (channel, chunk) =>
      socket.send({
        type: "stream",
        channel,
        base64: (typeof chunk === "string" ? utf8(chunk) : chunk).toBase64(),
      });
  }
  if (canAsk) {
    caller.ask = (question, signal) =>
      new Promise((resolve, reject) => {
        const either = AbortSignal.any([signal, caller.signal]);
        either.throwIfAborted();
        const id = answers.push(resolve) - 1;
        either.onabort = () => {
          socket.send({ type: "withdraw", id });
          reject(either.reason);
        };
        socket.send({ type: "ask", id, question });
      });
  }
  const listen = async (): Promise<void> => {
    for (let message; (message = await socket.receive());) {
      if (message.type === "cancel") cancel.abort();
      if (message.type === "answer") answers[message.id]?.(message.answer);
    }
  };
  let isOver = false;
  // Hanging up after the reply is no cancel: what the call started may still hold its signal.
  listen().then(() => isOver || cancel.abort());
  const reply = await run(caller);
  isOver = true;
  await socket.send({ type: "reply", reply: packReply(reply) });
}
