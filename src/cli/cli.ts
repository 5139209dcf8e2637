import { createRequire } from "node:module";
import { messageOf } from "../../catalog/errors.ts";
import { UsageError } from "./arguments.ts";
import { COMMANDS, overview } from "./commands.ts";
import { print, warn } from "./terminal.ts";

interface Manifest {
  version: string;
  peerDependencies: Record<string, string>;
}

const manifest = (): Manifest => createRequire(import.meta.url)("toolgate/package.json");

function isParseError(error: unknown): boolean {
  return String(Object(error).code).startsWith("ERR_PARSE_ARGS");
}

/** Names what to install when the fault, or its cause, is an optional peer that is missing. */
function describe(error: unknown): string {
  const { peerDependencies } = manifest();
  for (let link = error; link instanceof Error; link = link.cause) {
    const missing = /^Cannot find (?:package|module) '((?:@[^/']+\/)?[^/']+)/.exec(
      link.message,
    )?.[1];
    if (missing && Object.hasOwn(peerDependencies, missing)) {
      const scope = missing.replace(/(?<=\/).*/, "");
      const needed = Object.entries(peerDependencies)
        .filter(([name]) => name === missing || (scope.endsWith("/") && name.startsWith(scope)))
        .map(([name, range]) => `"${name}@${range}"`);
      return `this needs a package that is not installed. Run: npm install ${needed.join(" ")}`;
    }
  }
  return isParseError(error) ? messageOf(error).replaceAll("\n", " ") : messageOf(error);
}

const asksForHelp = (arg: string): boolean => arg === "--help" || arg === "-h";

/** Runs one command line. Exit code 1 is a difference, damage or bad input; 2 is wrong usage. */
export async function runCli([name, ...args]: string[]): Promise<number> {
  const command = COMMANDS.get(name ?? "");
  try {
    if (name === undefined) throw new UsageError("name a command.");
    if (name === "help" || asksForHelp(name)) {
      await print(COMMANDS.get(args[0] ?? "")?.help ?? overview());
    } else if (name === "--version" || name === "-v") await print(manifest().version);
    else if (!command) throw new UsageError(`there is no command "${name}".`);
    else if (args.some(asksForHelp)) await print(command.help);
    else return await (await command.load())(args);
    return 0;
  } catch (error) {
    warn(`toolgate: ${describe(error)}`);
    if (!(error instanceof UsageError) && !isParseError(error)) return 1;
    const usage = command
      ? `${command.help.split("\n")[0]}\nMore: toolgate ${name} --help`
      : overview();
    process.stderr.write(`\n${usage}\n`);
    return 2;
  }
}
