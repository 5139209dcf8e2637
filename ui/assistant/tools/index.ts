import type { Tool } from "toolgate";
import { DEVICE_TOOLS } from "./device.ts";
import { LIBRARY_TOOLS } from "./library.ts";
import { RECORD_TOOLS } from "./records.ts";
import { webRead } from "./web.ts";

export const TOOLS: Tool[] = [webRead, ...RECORD_TOOLS, ...LIBRARY_TOOLS, ...DEVICE_TOOLS];
