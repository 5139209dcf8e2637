import { createRoot } from "react-dom/client";
import { Inspector } from "../index.ts";

const main = document.querySelector("main") as HTMLElement;

try {
  const response = await fetch("log");
  if (!response.ok) throw new Error(response.statusText);
  createRoot(main).render(<Inspector log={await response.text()} linked />);
} catch (error) {
  main.textContent = `The log could not be loaded (${(error as Error).message}). Is toolgate inspect still running?`;
}
