import "toolgate/react/styles.css";
import "./styles.css";
import "./no-eval.ts";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { createGate } from "toolgate";
import model from "toolgate/models/injection-detector.safetensors?url";
import { TOOLS } from "./tools/index.ts";
import { App } from "./views/app.tsx";

const root = createRoot(document.getElementById("app") as HTMLElement);

try {
  const { createScanner } = await import("toolgate/scanner");
  const gate = await createGate({ tools: TOOLS, scanner: createScanner({ model }) });
  root.render(
    <StrictMode>
      <App gate={gate} />
    </StrictMode>,
  );
} catch (error) {
  root.render(<p role="alert">The assistant cannot start: {(error as Error).message}</p>);
}
