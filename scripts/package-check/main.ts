// Installs the package outside the checkout, from a tarball and from a git URL, and uses it there.
import { mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { entries } from "../entries.ts";
import { checkInBrowser } from "./in-browser.ts";
import { checkInNode } from "./in-node.ts";
import { run } from "./run.ts";

const scratch = await mkdtemp(join(tmpdir(), "toolgate-package-"));

async function tarball(): Promise<string> {
  await run(".", "npm", "pack", "--pack-destination", scratch);
  const name = (await readdir(scratch)).find((file) => file.endsWith(".tgz"));
  const file = join(scratch, name as string);
  await run(".", "node_modules/.bin/publint", "--strict", file);
  const paths = entries.map((entry) => entry.name.replace("toolgate", "."));
  await run(
    ".",
    "node_modules/.bin/attw",
    file,
    "--profile",
    "esm-only",
    "--entrypoints",
    ...paths,
  );
  return file;
}

/** A repository of the working tree, so that what is not yet committed is checked too. */
async function gitUrl(): Promise<string> {
  const repository = join(scratch, "toolgate.git");
  await run(".", "git", "init", "--bare", repository);
  const git = ["--git-dir", repository, "--work-tree", "."];
  const author = ["-c", "user.name=check", "-c", "user.email=check@example.com"];
  await run(".", "git", ...git, "add", "--all");
  await run(".", "git", ...git, ...author, "commit", "--no-gpg-sign", "--message", "Check");
  return `git+${pathToFileURL(repository)}`;
}

async function checkInstall(name: string, source: () => Promise<string>): Promise<void> {
  const app = await mkdtemp(join(scratch, "app-"));
  await writeFile(join(app, "package.json"), '{ "private": true, "type": "module" }');
  await writeFile(join(app, ".npmrc"), "audit=false\nfund=false\nprefer-offline=true\n");
  await run(app, "npm", "install", await source(), "zod");
  await checkInNode(app);
  await checkInBrowser(app);
  console.log(`Installed from ${name}: Node, the command and Chromium work.`);
}

const checks = [checkInstall("a tarball", tarball), checkInstall("a git URL", gitUrl)];
await Promise.allSettled(checks);
await rm(scratch, { recursive: true, force: true });
await Promise.all(checks);
