#!/usr/bin/env node
import { runCli } from "./cli.ts";
import { tolerateClosedPipes } from "./terminal.ts";

tolerateClosedPipes();
process.exitCode = await runCli(process.argv.slice(2));
