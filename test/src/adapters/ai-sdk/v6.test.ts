import { vi } from "vitest";
import { describeClientCalls } from "./client-suite.ts";
import { describeWithGate } from "./with-gate-suite.ts";

vi.mock("ai", () => import("ai-v6"));
vi.mock("ai/test", () => import("ai-v6/test"));

describeWithGate(6);
describeClientCalls();
