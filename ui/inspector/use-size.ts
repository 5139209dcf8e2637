import { type RefObject, useLayoutEffect, useState } from "react";

/** An element's size. A page that does no layout, as in a test, gets a plausible one. */
export function useSize(ref: RefObject<Element | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 600, height: 600 });
  useLayoutEffect(() => {
    const element = ref.current as Element;
    const measure = (): void => {
      const { clientWidth: width, clientHeight: height } = element;
      if (height > 0) setSize({ width, height });
    };
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => observer.disconnect();
  }, [ref]);
  return size;
}
