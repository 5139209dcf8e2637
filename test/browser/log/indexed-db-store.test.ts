import { indexedDbStore } from "../../../src/index.ts";
import { describeStore } from "../../src/log/store-suite.ts";

describeStore("IndexedDB store", () => indexedDbStore({ name: crypto.randomUUID() }));
