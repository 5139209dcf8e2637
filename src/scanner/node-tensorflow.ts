import type { Tf } from "./networks.ts";

export function requireHere(node: NodeJS.Process): NodeJS.Require {
  return node.getBuiltinModule("node:module").createRequire(import.meta.url);
}

/** TensorFlow.js with its WebAssembly backend, which are optional peers. */
export function nodeTensorFlow(node: NodeJS.Process): Tf {
  const load = requireHere(node);
  try {
    load("@tensorflow/tfjs-backend-wasm");
    return load("@tensorflow/tfjs-core");
  } catch (cause) {
    throw new Error(
      "The scanner needs TensorFlow.js: npm install @tensorflow/tfjs-core @tensorflow/tfjs-backend-wasm",
      { cause },
    );
  }
}
