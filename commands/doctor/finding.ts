import type { Scope } from "../pipeline/call.ts";

/** `warning`: some tools cannot work here. `failed`: the settings or the installation are broken. */
export interface Finding {
  status: "ok" | "warning" | "failed";
  detail: string;
  cure?: string;
}

/** One that throws has failed. */
export type Check = (scope: Scope) => Finding | Promise<Finding>;

export const ok = (detail: string): Finding => ({ status: "ok", detail });

export const warning = (detail: string, cure: string | undefined): Finding => ({
  status: "warning",
  detail,
  cure,
});
