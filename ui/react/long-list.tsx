import { shallowEqual } from "@xstate/react";
import { memo, type ReactNode, useEffect, useState } from "react";

const CHUNK = 20;

export interface LongListProps<Item> {
  /** Items that have not changed must stay the same objects. */
  items: readonly Item[];
  /** Returns a keyed element. Define it outside your component, or every item renders again. */
  renderItem(item: Item): ReactNode;
}

const Chunk = memo(
  ({ items, renderItem }: LongListProps<unknown>): ReactNode => (
    <div className="tg-chunk" data-full={items.length === CHUNK || undefined}>
      {items.map(renderItem)}
    </div>
  ),
  (a, b) => a.renderItem === b.renderItem && shallowEqual(a.items, b.items),
);

/**
 * A list that grows at its end, such as a transcript. The end shows at once and the rest follows
 * in short tasks. Every item stays in the page, for find-in-page and screen readers, and the
 * browser skips the layout of those out of view.
 */
export function LongList<Item>({ items, renderItem }: LongListProps<Item>): ReactNode {
  const total = Math.ceil(items.length / CHUNK);
  const [filled, setFilled] = useState(0);
  useEffect(() => {
    if (filled >= total) return;
    const timer = setTimeout(() => setFilled(filled + 1));
    return () => clearTimeout(timer);
  }, [filled, total]);

  const chunks: ReactNode[] = [];
  for (let chunk = Math.max(0, total - filled - 2); chunk < total; chunk++) {
    const slice = items.slice(chunk * CHUNK, (chunk + 1) * CHUNK);
    chunks.push(<Chunk key={chunk} items={slice} renderItem={renderItem} />);
  }
  return chunks;
}
