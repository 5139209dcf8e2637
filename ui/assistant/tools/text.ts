const PAGE_SIZE = 40_000;

/** One page of a long text, and where the next one starts if there is one. */
export function pageOf(text: string, offset = 0): string | { text: string; nextOffset: number } {
  const end = offset + PAGE_SIZE;
  const page = text.slice(offset, end);
  return end < text.length ? { text: page, nextOffset: end } : page;
}
