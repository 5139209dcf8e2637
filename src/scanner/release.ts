/** The model that this code goes with. Written by `training/export.py`. */
export const RELEASE = {
  file: "injection-detector.safetensors",
  bytes: 24_274_529,
  sha256: "968547d0c647f1e4684dbd8ab093bd703a9a54ac72a22d52bc44e325e4bbcc35",
};
