// Turns positions in a tab's running scripts into places in their sources.
import type { Request } from "playwright-core";
import type { BrowserSession } from "../session/session.ts";
import { ignore, type Tab } from "../session/tab.ts";
import type { MapAccess } from "./map_loader.ts";
import { MappedFile } from "./mapped_file.ts";
import { PageInspector } from "./page_inspector.ts";
import { type CallSite, isNamedLibrary, libraryOf, type SourcePlace } from "./stack.ts";

const MAX_KEPT_FILES = 32;
const MAX_FRAMES = 50;
/** Only a comment at the end counts. A bundler's own code holds the same words in strings. */
const MAP_COMMENT = /^\/\/[#@] sourceMappingURL=([^\s"'`]+)\s*(\/\/.*\s*)*$/;

export class TabSources {
  /** `version` tells one load of a URL from the next, as a dev server changes what is behind it. */
  readonly #files = new Map<string, { version: Request | number; file: Promise<MappedFile> }>();
  readonly inspector: Promise<PageInspector | undefined>;

  constructor(private readonly session: BrowserSession, private readonly tab: Tab) {
    this.inspector = tab.channel().then((channel) => channel && new PageInspector(channel));
  }

  async access(): Promise<MapAccess> {
    return {
      pageUrl: this.tab.page.url(),
      channel: await this.tab.channel(),
      paths: this.session.filePolicy,
    };
  }

  /** Never rejects. A library's own map is loaded only if nothing else can be shown. */
  async places(sites: CallSite[]): Promise<SourcePlace[]> {
    const isAllLibrary = sites.every(({ url }) => libraryOf(url));
    return await Promise.all(
      sites.slice(0, MAX_FRAMES).map(async (site, index) => {
        const isSkipped = isNamedLibrary(site.url) && !(isAllLibrary && index === 0);
        const file = isSkipped ? new MappedFile() : await this.#script(site.url);
        const place = file.place(site);
        return place.library && index > 0 ? place : file.describe(site);
      }),
    );
  }

  /** The places of a profile's functions. A library's are only told from the app's, which costs far less. */
  async functionPlaces(sites: CallSite[]): Promise<SourcePlace[]> {
    const urls = [...new Set(sites.map(({ url }) => url))];
    const files = new Map(
      urls.map((url) => [url, isNamedLibrary(url) ? new MappedFile() : this.#script(url)]),
    );
    return await Promise.all(sites.map(async (site) => {
      const file = await files.get(site.url)!;
      const place = file.place(site);
      return place.library ? place : file.describe(site);
    }));
  }

  #script(url: string): Promise<MappedFile> {
    const { activity } = this.session;
    const request = activity.codeRequest(url, this.tab.page);
    const version = request ?? activity.exchanges.lastId;
    const known = this.#files.get(url);
    const entry = known?.version === version
      ? known
      : { version, file: this.#load(url, request).catch(() => new MappedFile()) };
    this.#files.delete(url);
    this.#files.set(url, entry);
    if (this.#files.size > MAX_KEPT_FILES) this.#files.delete(this.#files.keys().next().value!);
    return entry.file;
  }

  async #load(url: string, request: Request | undefined): Promise<MappedFile> {
    if (!URL.canParse(url) || request?.resourceType() === "document") return new MappedFile();
    const access = await this.access();
    const response = await request?.response();
    const code = await response?.text().catch(ignore);
    if (code === undefined) {
      const script = await (await this.inspector)?.scriptAt(url);
      return script ? await MappedFile.load(script.reference, url, access, script.code) : new MappedFile();
    }
    const headers = response!.headers();
    const comment = code.slice(code.lastIndexOf(" sourceMappingURL=") - 3).match(MAP_COMMENT)?.[1];
    const reference = headers.sourcemap ?? headers["x-sourcemap"] ?? comment;
    return reference ? await MappedFile.load(reference, url, access, code) : new MappedFile();
  }
}
