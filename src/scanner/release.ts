/** The model that this code goes with. Written by `training/export.py`. */
export const RELEASE = {
  file: "injection-detector.safetensors",
  bytes: 24_274_529,
  sha256: "b1253af1be8b5f4e2cc291a819a5f0230e4fc169ed50f1b5a9ff9ec5da7a5214",
};
