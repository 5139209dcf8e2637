interface Command {
  summary: string;
  /** Its first line is the usage. */
  help: string;
  load(): Promise<(args: string[]) => Promise<number>>;
}

/** Each is loaded when it is run, so that help is instant and needs no optional peer. */
export const COMMANDS = new Map<string, Command>([]);

export function overview(): string {
  const lines = [...COMMANDS].map(([name, { summary }]) => `  ${name.padEnd(10)}${summary}`);
  return `Usage: toolgate COMMAND FILE [options]

${lines.join("\n")}

Files are JSON or JSON Lines, gzipped if the name ends in .gz; - is standard input.
Exit code: 0 done, 1 a difference, damage or bad input, 2 wrong usage.
More: toolgate COMMAND --help, toolgate --version`;
}
