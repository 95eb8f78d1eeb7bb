// Vue's and Svelte's component files. TypeScript's server reads them only through the framework's plugin,
// which needs typescript-language-server and a TypeScript before 7: the server of 7 ignores plugins in silence.
import { extname, join } from "node:path";
import { stat } from "#base/files/entries.ts";

export interface Framework {
  /** Its npm package, and the protocol's id for its files. */
  name: string;
  extension: string;
  plugin: string;
  /** Its plugin reads the files from disk and loses track of one that is opened. This command checks them. */
  separateChecker?: string;
}

/** A plugin, and the folder whose node_modules holds it. */
export interface InstalledPlugin {
  framework: Framework;
  location: string;
}

export const FRAMEWORKS: Framework[] = [
  { name: "vue", extension: ".vue", plugin: "@vue/typescript-plugin" },
  {
    name: "svelte",
    extension: ".svelte",
    plugin: "typescript-svelte-plugin",
    separateChecker: "svelte-check",
  },
];

export function frameworkOf(path: string): Framework | undefined {
  return FRAMEWORKS.find(({ extension }) => extension === extname(path).toLowerCase());
}

/** The plugins of the frameworks that a project uses. They may also be installed beside the server. */
export function installedPlugins(projectFolders: string[], serverFolders: string[]): InstalledPlugin[] {
  const holds = (name: string) => (folder: string) =>
    stat(join(folder, "node_modules", name, "package.json"));
  return FRAMEWORKS.filter(({ name }) => projectFolders.some(holds(name))).flatMap((framework) => {
    const location = [...projectFolders, ...serverFolders].find(holds(framework.plugin));
    return location ? { framework, location } : [];
  });
}

/** How to make a framework's files readable. A project on TypeScript 7 must not be told to give that up. */
export function pluginAdvice({ name, plugin }: Framework, hasOldTypescript: boolean): string {
  const packages = `${plugin} typescript-language-server`;
  return `With ${name} installed, run: npm install ${
    hasOldTypescript ? `--save-dev ${packages}` : `--global ${packages} typescript@5`
  }`;
}

/** How a Vue template may also spell a name: `item-count` for `itemCount`. */
export function kebabCase(name: string): string {
  return name.replace(/\B[A-Z]/g, "-$&").toLowerCase();
}

/** Whether a file only serves the code that Vue's plugin generates, whose uses it reports as the template's. */
export function isPluginHelper(uri: string): boolean {
  return /\/(language-core\/types|\.vue-global-types)\//.test(uri);
}
