import * as z from "zod";
import { defineTool } from "../tool.ts";
import { rareTimeoutField, sessionField } from "./_lib/fields.ts";
import { act, UNPACED } from "./_lib/page/action.ts";
import { withEffects } from "./_lib/page/effects.ts";
import {
  type Conditions,
  conditionsOf,
  emulate,
  findDevice,
  NETWORK_NAMES,
  NO_EMULATION,
} from "./_lib/session/emulation.ts";
import { requireSession } from "./_lib/sessions.ts";

export default defineTool({
  name: "browser_emulate",
  level: "L4",
  description: "Emulate a device (such as iPhone 15) or other conditions.",
  details:
    "Devices have Playwright's names, and bring their viewport, pixel ratio, touch screen and user agent. " +
    'What is left out stays as it is. "none", or a slowdown of 1, ends one condition, and `reset` ends all.',
  input: z.object({
    ...sessionField,
    device: z.string().min(1).optional(),
    color_scheme: z.enum(["light", "dark", "none"]).optional(),
    network: z.enum(NETWORK_NAMES).optional(),
    cpu_slowdown: z.number().min(1).max(20).optional(),
    reset: z.boolean().default(false),
    ...rareTimeoutField,
  }),
  examples: [{ device: "iPhone 15", color_scheme: "dark" }, { network: "offline" }, { reset: true }],
  hints: { destructive: false, openWorld: false },
  stateful: true,
  async run({ session_id, device: name, color_scheme, network, cpu_slowdown, reset, timeout_ms }, ctx) {
    const session = requireSession(session_id);
    const changes: Partial<Conditions> = {
      ...reset && NO_EMULATION,
      ...name && { device: await findDevice(name) },
      ...color_scheme && { color_scheme },
      ...network && { network },
      ...cpu_slowdown && { cpu_slowdown },
    };
    const { effects } = await act(session, { ...UNPACED, timeout_ms }, ctx, () => emulate(session, changes));
    const { device, ...others } = conditionsOf(session);
    return {
      session_id: session.id,
      device: device?.name ?? "none",
      viewport: device?.viewport ?? null,
      touch: device?.hasTouch ?? false,
      ...others,
      device_changed: Boolean(changes.device),
      effects,
    };
  },
  cli: { positionals: ["device"] },
  render({ device, viewport, touch, color_scheme, network, cpu_slowdown, effects }, view) {
    const parts = [
      viewport && `${device} (${viewport.width}x${viewport.height}${touch ? ", touch" : ""})`,
      color_scheme !== "none" && `the ${color_scheme} scheme`,
      network !== "none" && (network === "offline" ? "no network" : `a ${network} network`),
      cpu_slowdown !== 1 && `a processor ${cpu_slowdown} times slower`,
    ].filter(Boolean);
    return withEffects(
      parts.length > 0 ? `Emulating ${parts.join(", ")}.` : "Nothing is emulated.",
      effects,
      view,
    );
  },
  notes: ({ device_changed }) =>
    device_changed ? ["Reload a page that looks at the user agent or for touch only as it loads."] : [],
});
