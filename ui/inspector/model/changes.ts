import type { Mode, Power, PowerAnswer, Protection } from "../../../catalog/vocabulary.ts";
import type { WhatIf } from "../../../machines/audit.ts";
import type { ConversationState } from "../../../machines/conversation-state.ts";
import { withToolChanges } from "../../../machines/settings-state.ts";

/** Settings to suppose. What is left out stays as recorded. */
export interface Changes {
  powers?: Partial<Record<Power, PowerAnswer>>;
  /** Null makes a tool follow its powers. */
  modes?: Record<string, Mode | null>;
  protection?: Protection;
}

export function supposing(changes: Changes, state: () => ConversationState): WhatIf {
  return {
    settings: (recorded) => ({
      ...recorded,
      powers: { ...recorded.powers, ...changes.powers },
      protection: changes.protection ?? recorded.protection,
      tools: withToolChanges(
        recorded.tools,
        Object.entries(changes.modes ?? {}).map(([tool, mode]) => [
          tool,
          mode && {
            mode,
            fingerprint: state().calls.findLast(({ name }) => name === tool)?.fingerprint,
          },
        ]),
      ),
    }),
  };
}
