import type { StringOverrides } from "toolgate/react";

export const STRINGS: StringOverrides = {
  lock: {
    hint: "A passphrase locks the gate’s log and stops every tool. This app’s own copy of your messages, notes and files is then hidden, but it is not encrypted.",
  },
};
