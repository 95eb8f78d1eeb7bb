// The entry of the native form. Addons, workers and ripgrep need real files, so it unpacks the program into the
// cache folder and then loads it from there. Deno's own --self-extracting has no lock and no repair.
//
// Each file appears whole, by a rename, so simultaneous first starts need no lock. Every start checks every
// file's size, so what a cleaner, a kill or a power cut has left is unpacked again.
import contents from "./contents.json" with { type: "json" };

const IS_WINDOWS = Deno.build.os === "windows";
const cache = Deno.env.get("XDG_CACHE_HOME") ||
  (IS_WINDOWS ? Deno.env.get("LOCALAPPDATA") : Deno.env.get("HOME")?.concat("/.cache"));
const folder = `${cache}/codextools/${contents.build}`;

function isWhole({ name, size }) {
  try {
    return Deno.statSync(`${folder}/${name}`).size === size;
  } catch {
    return false;
  }
}

async function unpack(files) {
  if (!cache) throw new Error("No home folder is set");
  const packed = new Blob([Deno.readFileSync(new URL("./files.gz", import.meta.url))]);
  const bytes = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).bytes();
  for (const file of files) {
    if (isWhole(file)) continue;
    const [path, draft] = [`${folder}/${file.name}`, `${folder}/draft-${crypto.randomUUID()}`];
    Deno.mkdirSync(path.slice(0, path.lastIndexOf("/")), { recursive: true, mode: 0o700 });
    try {
      Deno.writeFileSync(draft, bytes.subarray(file.offset, file.offset + file.size), { mode: file.mode });
      Deno.renameSync(draft, path);
    } catch (error) {
      await Deno.remove(draft).catch(() => {});
      // Windows does not replace a file that another start has just unpacked and is running.
      if (!isWhole(file)) throw error;
    }
  }
}

const lacking = contents.files.filter((file) => !isWhole(file));
if (lacking.length > 0) {
  await unpack(lacking).catch(({ message }) => {
    console.error(
      `codextools: cannot unpack into ${folder}: ${message}. XDG_CACHE_HOME names another place.`,
    );
    Deno.exit(1);
  });
}
const main = Deno.realPathSync(`${folder}/dist/main.js`).replace(/[%#?]/g, encodeURIComponent);
await import(new URL(`file:${IS_WINDOWS && !main.startsWith("\\") ? "/" : ""}${main}`).href);
