import { CHROMIUM, needs, XVFB } from "../support/machine.js";
import { testScenario } from "./scenarios.js";

// These start an X display, or end a browser by its process group. Windows has neither.
const onPosix = (programs) => Deno.build.os === "windows" ? { ignore: true } : needs(programs);

testScenario("browser tools", onPosix({ Chromium: CHROMIUM }));
testScenario("dialog and desktop tools", onPosix({ Chromium: CHROMIUM, Xvfb: XVFB }));
