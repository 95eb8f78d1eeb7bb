// Deno finds the SDK's types only by these hints, so its imports are gathered here.
// @ts-types="@modelcontextprotocol/sdk/server/index"
export { Server } from "@modelcontextprotocol/sdk/server/index.js";
// @ts-types="@modelcontextprotocol/sdk/shared/transport"
export type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
// @ts-types="@modelcontextprotocol/sdk/types"
export {
  ElicitResultSchema,
  ErrorCode,
  type JSONRPCMessage,
  ResultSchema,
} from "@modelcontextprotocol/sdk/types.js";
