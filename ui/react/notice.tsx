import type { ReactNode } from "react";
import { Icon } from "./icon.tsx";

export function Warning({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="tg-notice" data-tone="caution">
      <Icon name="warning" />
      <span>{children}</span>
    </p>
  );
}

/** Nothing without an error. */
export function ErrorNotice({ error }: { error: string | undefined }): ReactNode {
  if (!error) return null;
  return (
    <p className="tg-notice" data-tone="danger" role="alert">
      <Icon name="warning" />
      <span>{error}</span>
    </p>
  );
}
