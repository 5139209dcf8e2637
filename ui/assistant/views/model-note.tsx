import type { ReactNode } from "react";
import { savedModel } from "../chat/model-choice.ts";

export function ModelNote(): ReactNode {
  const choice = savedModel();
  return choice ? (
    <>
      Talking to <a href="#/settings/model">{choice.model}</a> at {new URL(choice.baseURL).host}
    </>
  ) : (
    <>
      To talk freely, <a href="#/settings/model">connect a model</a>: Ollama, llama.cpp or
      Anthropic.
    </>
  );
}
