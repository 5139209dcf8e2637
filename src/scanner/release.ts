/** The model that this code goes with. Written by `training/export.py`. */
export const RELEASE = {
  file: "injection-detector.safetensors",
  bytes: 24_302_213,
  sha256: "1a5b212b981e240f917b3f10ea8c7ff63e4c4f690017419cd24b9516c9011dd3",
};
