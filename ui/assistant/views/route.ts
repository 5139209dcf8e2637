import { useDeferredValue, useSyncExternalStore } from "react";

function subscribe(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

/** The parts of an address such as `#/chat/ID`. */
export function useRoute(): [page?: string, detail?: string] {
  // Deferred, so that the next view renders in short tasks.
  const hash = useDeferredValue(useSyncExternalStore(subscribe, () => location.hash));
  const [, page, detail] = hash.split("/");
  return [page, detail];
}
