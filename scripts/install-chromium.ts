import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { findChromium } from "./chromium.ts";

// As root on Debian, such as in a container, apt also brings the libraries that Chromium needs.
const useApt = process.getuid?.() === 0 && existsSync("/etc/debian_version");
const command = useApt
  ? "apt-get update -qq && apt-get install -y -qq chromium"
  : "npx playwright-core install chromium --no-shell";

if (!findChromium()) {
  console.log(`The tests need Chromium. Installing it: ${command}`);
  execSync(command, { stdio: "inherit" });
}
