interface Command {
  summary: string;
  /** Its first line is the usage. */
  help: string;
  load(): Promise<(args: string[]) => Promise<number>>;
}

/** Each is loaded when it is run, so that help is instant and needs no optional peer. */
export const COMMANDS = new Map<string, Command>([
  [
    "simulate",
    {
      summary: "Show what the gate would have done to recorded conversations",
      help: `Usage: toolgate simulate FILE... [--tools RECORDS] [--powers allow] [--log OUT]

Sends recorded conversations through the real gate. Recorded results stand in
for the tools, and every card is answered Allow. Reads OpenAI Chat Completions
and Responses, Anthropic and AI SDK transcripts.

  --tools RECORDS     The tools' records. Any other tool takes the catalog's
                      record of its name, else the cautious default.
  --powers ANSWER     allow, ask (default) or deny, for all powers or by name:
                      read=allow,outbound=deny
  --protection LEVEL  standard (default), fewer-cards or trifecta-only
  --settings FILE     Settings as JSON, with modes by tool name. Flags win.
  --answer deny       Answer every card Don't allow instead.
  --scan              Check arguments and results for prompt injection.
  --model PATH        The detector's model, if not the one in the package.
  --log OUT           Write the logs, for replay and inspect. Not encrypted.
  --json              One line for each conversation:
                      {id, calls: [{id, tool, asked, reasons, code}]}`,
      load: async () => (await import("./simulate.ts")).simulateCommand,
    },
  ],
  [
    "replay",
    {
      summary: "Rebuild and audit an exported log, or try other settings on it",
      help: `Usage: toolgate replay LOG... [--settings FILE] [--json]

Rebuilds each conversation from its log and decides every call again. Runs no
tool. Exits with 1 on a difference or damage.

  --settings FILE  Also list the decisions that these settings would change:
                   {"powers": {"write": "ask"}, "tools": {"send_email": "off"}}
  --json           One line for each conversation: {id, taint, grants, calls}`,
      load: async () => (await import("./replay.ts")).replayCommand,
    },
  ],
  [
    "records",
    {
      summary: "Draft a records file from a transcript or an MCP tools/list reply",
      help: `Usage: toolgate records FILE... [--tools RECORDS] [--trusted] > tools.json

Drafts a record for each tool, cautious wherever unsure, and says on standard
error whether the set completes the trifecta.

  --tools RECORDS  Keep these records, and add the tools that they lack.
  --trusted        Believe the MCP server's annotations, such as readOnlyHint.
  --json           One line: {tools, trifecta}`,
      load: async () => (await import("./records.ts")).recordsCommand,
    },
  ],
  [
    "inspect",
    {
      summary: "Open the inspector on an exported log",
      help: `Usage: toolgate inspect LOG [--port N]

Serves the inspector and the log on loopback, and prints the address to open.
Runs until Ctrl+C.

  --port N  The port. Default: any free one.`,
      load: async () => (await import("./inspect.ts")).inspectCommand,
    },
  ],
  [
    "scan",
    {
      summary: "Check texts for prompt injection, on this device",
      help: `Usage: toolgate scan FILE... [--model PATH] [--json]

Checks each row's "text" for prompt injection. A finding does not change the
exit code. Needs @tensorflow/tfjs-core and @tensorflow/tfjs-backend-wasm.

  --model PATH  The detector's model, if not the one in the package.
  --json        One line for each row: {id, score, flagged, spans}`,
      load: async () => (await import("./scan.ts")).scanCommand,
    },
  ],
]);

export function overview(): string {
  const lines = [...COMMANDS].map(([name, { summary }]) => `  ${name.padEnd(10)}${summary}`);
  return `Usage: toolgate COMMAND FILE [options]

${lines.join("\n")}

Files are JSON or JSON Lines, gzipped if the name ends in .gz; - is standard input.
Exit code: 0 done, 1 a difference, damage or bad input, 2 wrong usage.
More: toolgate COMMAND --help, toolgate --version`;
}
