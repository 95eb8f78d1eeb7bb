// What a file has beside its bytes and its mode, and would lose by being replaced: its access control list and
// its extended attributes. Deno has no calls for them.
import { once } from "#base/async/once.ts";
import { cString } from "#base/system/libc.ts";
import { IS_LINUX, IS_MACOS, IS_WINDOWS } from "#base/system/platform.ts";
import { wide } from "#base/system/win32.ts";

/** Values in base 64, by name. On Linux the access control list is one of them. */
export type ExtendedAttributes = Record<string, string>;

const ACCESS_LIST = "system.posix_acl_access";
/** These vouch for the old bytes, and the kernel itself drops or renews them at a write. */
const TIED_TO_CONTENT = /^security\.(capability|ima|evm)$/;
const COPYFILE_ACL_AND_XATTR = 5;
const DACL_SECURITY_INFORMATION = 4;

const scratch = once(() => new Uint8Array(65_536));

const linux = once(() =>
  Deno.dlopen("libc.so.6", {
    llistxattr: { parameters: ["buffer", "buffer", "u32"], result: "i32" },
    lgetxattr: { parameters: ["buffer", "buffer", "buffer", "usize"], result: "i32" },
    lsetxattr: { parameters: ["buffer", "buffer", "buffer", "usize", "i32"], result: "i32" },
    lremovexattr: { parameters: ["buffer", "buffer"], result: "i32" },
  }).symbols
);
const macos = once(() =>
  Deno.dlopen("libSystem.B.dylib", {
    copyfile: { parameters: ["buffer", "buffer", "pointer", "u32"], result: "i32" },
  }).symbols
);
const windows = once(() =>
  Deno.dlopen("advapi32.dll", {
    GetFileSecurityW: { parameters: ["buffer", "u32", "buffer", "u32", "buffer"], result: "i32" },
    SetFileSecurityW: { parameters: ["buffer", "u32", "buffer"], result: "i32" },
  }).symbols
);

/** Only Linux's are read, and so only those come back with a deleted file. */
export function extendedAttributesOf(path: string): ExtendedAttributes | undefined {
  if (!IS_LINUX) return undefined;
  const [file, buffer] = [cString(path), scratch()];
  const length = linux().llistxattr(file, buffer, buffer.length);
  if (length <= 0) return undefined;
  const names = new TextDecoder().decode(buffer.subarray(0, length - 1)).split("\0");
  return Object.fromEntries(
    names.filter((name) => !TIED_TO_CONTENT.test(name)).flatMap((name) => {
      const size = linux().lgetxattr(file, cString(name), buffer, BigInt(buffer.length));
      return size < 0 ? [] : [[name, buffer.subarray(0, size).toBase64()]];
    }),
  );
}

/** Gives a new file what the one that it is about to replace has. `replaced` is absent if there is none. */
export function passAccessOn(fresh: string, attributes: ExtendedAttributes = {}, replaced?: string): void {
  for (const [name, base64] of Object.entries(attributes)) {
    const value = Uint8Array.fromBase64(base64);
    const hasFailed = linux().lsetxattr(cString(fresh), cString(name), value, BigInt(value.length), 0) < 0;
    // Without its list, the file could be read by someone who was denied.
    if (hasFailed && name === ACCESS_LIST && replaced) {
      throw new Error(`The access list of ${replaced} cannot be kept.`);
    }
  }
  if (!replaced) return;
  // A new file inherits its folder's default list, which the old one may not have had.
  if (IS_LINUX && !attributes[ACCESS_LIST]) linux().lremovexattr(cString(fresh), cString(ACCESS_LIST));
  if (IS_MACOS) macos().copyfile(cString(replaced), cString(fresh), null, COPYFILE_ACL_AND_XATTR);
  if (IS_WINDOWS) {
    const [{ GetFileSecurityW, SetFileSecurityW }, list] = [windows(), scratch()];
    if (GetFileSecurityW(wide(replaced), DACL_SECURITY_INFORMATION, list, list.length, new Uint32Array(1))) {
      SetFileSecurityW(wide(fresh), DACL_SECURITY_INFORMATION, list);
    }
  }
}
