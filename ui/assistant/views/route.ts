import { useSyncExternalStore } from "react";

function subscribe(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

/** The parts of an address such as `#/chat/ID`. */
export function useRoute(): [page?: string, detail?: string] {
  const [, page, detail] = useSyncExternalStore(subscribe, () => location.hash).split("/");
  return [page, detail];
}
