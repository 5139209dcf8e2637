import { type ModelFile, type ModelFiles, verify } from "./model-files.ts";
import { createStatus, failed } from "./status.ts";

/** Files that the person downloads into Cache Storage, where every tab finds them. */
export function cachedFiles(name: string, files: ModelFile[]): ModelFiles {
  // Two models may share a name. Only a hash shows that a file elsewhere is the same one.
  const places = files.filter((file) => !file.sha256).map((file) => file.location);
  const cacheName = [`toolgate: ${name}`, ...places].join(" ");
  const { set, status, subscribe } = createStatus({ state: "absent" });
  const tabs = new BroadcastChannel(cacheName);
  const closing = new AbortController();
  let downloading: { done: Promise<void>; controller: AbortController } | undefined;

  // By hash where there is one, so that a deployment that moves the file costs no download.
  const key = (file: ModelFile): string =>
    file.sha256 ? `${origin}/toolgate-model/${file.sha256}` : file.location;

  async function stored(): Promise<Blob[] | undefined> {
    if (!globalThis.caches) {
      throw new Error("The model needs Cache Storage, which only HTTPS and localhost pages have.");
    }
    const found = await Promise.all(files.map((file) => caches.match(key(file), { cacheName })));
    if (!found.every((response) => response !== undefined)) return undefined;
    return Promise.all(found.map((response) => response.blob()));
  }

  async function look(): Promise<void> {
    const before = status();
    const bytes = (await stored())?.reduce((sum, blob) => sum + blob.size, 0);
    if (downloading || status() !== before) return;
    set(bytes === undefined ? { state: "absent" } : { state: "ready", bytes });
  }
  tabs.onmessage = () => look().catch((error) => set(failed(error)));
  look().catch((error) => set(failed(error)));

  async function fetchAll(signal: AbortSignal): Promise<Blob[]> {
    let loaded = 0;
    let total = files.reduce((sum, file) => sum + (file.bytes ?? 0), 0);
    set({ state: "downloading", loaded, total });
    const blobs = await stored();
    if (blobs) return blobs;
    const contents = await Promise.all(
      files.map(async (file) => {
        const response = await fetch(file.location, { signal, cache: "no-cache" });
        if (!response.ok || !response.body) {
          throw new Error(`Cannot download ${file.location}: HTTP ${response.status}.`);
        }
        if (!file.bytes) total += Number(response.headers.get("content-length"));
        const chunks: Uint8Array<ArrayBuffer>[] = [];
        let size = 0;
        const reader = response.body.getReader();
        for (let part = await reader.read(); part.value; part = await reader.read()) {
          chunks.push(part.value);
          size += part.value.length;
          loaded += part.value.length;
          if (size > (file.bytes ?? Infinity)) {
            throw new Error(`${file.location} is not the expected model: it is too large.`);
          }
          signal.throwIfAborted();
          set({ state: "downloading", loaded, total: Math.max(loaded, total) });
        }
        const blob = new Blob(chunks);
        await verify(file, await blob.arrayBuffer());
        return [key(file), blob] as const;
      }),
    );
    // An earlier version of the model would otherwise stay for good.
    await caches.delete(cacheName);
    const cache = await caches.open(cacheName);
    await Promise.all(contents.map(([url, blob]) => cache.put(url, new Response(blob))));
    return contents.map(([, blob]) => blob);
  }

  function tellTabs(): void {
    if (!closing.signal.aborted) tabs.postMessage("changed");
  }

  function download(options: { signal?: AbortSignal } = {}): Promise<void> {
    if (downloading) return downloading.done;
    const controller = new AbortController();
    const signal = AbortSignal.any(
      [controller.signal, closing.signal, options.signal ?? []].flat(),
    );
    const done = fetchAll(signal)
      .finally(() => {
        downloading = undefined;
      })
      .then(
        (blobs) => {
          set({ state: "ready", bytes: blobs.reduce((sum, blob) => sum + blob.size, 0) });
          tellTabs();
        },
        (error) => {
          set(signal.aborted ? { state: "absent" } : failed(error));
          controller.abort();
          throw error;
        },
      );
    downloading = { done, controller };
    return done;
  }

  async function remove(): Promise<void> {
    downloading?.controller.abort();
    await Promise.allSettled([downloading?.done]);
    await caches.delete(cacheName);
    set({ state: "absent" });
    tellTabs();
  }

  async function read(): Promise<ArrayBuffer[]> {
    const blobs = await stored();
    if (!blobs) {
      // The browser may have evicted it.
      if (status().state === "ready") set({ state: "absent" });
      throw new Error(`${name} is not downloaded. Call scanner.model.download() first.`);
    }
    const contents = await Promise.all(blobs.map((blob) => blob.arrayBuffer()));
    try {
      return await Promise.all(files.map((file, at) => verify(file, contents[at] as ArrayBuffer)));
    } catch (error) {
      await caches.delete(cacheName);
      set(failed(error));
      throw error;
    }
  }

  return {
    model: { name, status, subscribe, download, remove },
    read,
    close() {
      closing.abort();
      tabs.close();
    },
  };
}
