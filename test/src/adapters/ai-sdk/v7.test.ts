import { describeClientCalls } from "./client-suite.ts";
import { describeWithGate } from "./with-gate-suite.ts";

describeWithGate(7);
describeClientCalls();
