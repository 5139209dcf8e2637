import { type ReactNode, useState } from "react";
import { SettingsSection } from "toolgate/react";
import { forgetModel, type ModelChoice, savedModel, saveModel } from "../chat/model-choice.ts";

const PRESETS: Record<ModelChoice["provider"], ModelChoice> = {
  "openai-compatible": {
    provider: "openai-compatible",
    baseURL: "http://localhost:11434/v1",
    model: "",
    apiKey: "",
  },
  anthropic: {
    provider: "anthropic",
    baseURL: "https://api.anthropic.com/v1",
    model: "claude-sonnet-4-5",
    apiKey: "",
  },
};

export function ModelSettings(): ReactNode {
  const [choice, setChoice] = useState(savedModel() ?? PRESETS["openai-compatible"]);
  const [status, setStatus] = useState("");
  const isAnthropic = choice.provider === "anthropic";

  function edit(next: ModelChoice): void {
    setChoice(next);
    setStatus("");
  }

  const field = (name: keyof ModelChoice, label: string, hint: string, type: string): ReactNode => (
    <div className="tg-form-field">
      <label htmlFor={name}>{label}</label>
      <input
        id={name}
        className="tg-input"
        type={type}
        pattern={type === "url" ? "https?://.+" : undefined}
        title={type === "url" ? "An address that starts with http:// or https://" : undefined}
        autoComplete="off"
        spellCheck={false}
        required={name !== "apiKey" || isAnthropic}
        aria-describedby={`${name}-hint`}
        value={choice[name]}
        onChange={({ target }) => edit({ ...choice, [name]: target.value.trim() })}
      />
      <span id={`${name}-hint`} className="tg-hint">
        {hint}
      </span>
    </div>
  );

  return (
    <SettingsSection
      title="Model"
      hint="This page talks to the model directly. It gets your messages and the results that you allow."
    >
      <form
        className="tg-group form"
        onSubmit={(event) => {
          event.preventDefault();
          saveModel(choice);
          setStatus("Saved. Start a new conversation to use it.");
        }}
      >
        <div className="tg-form-field">
          <label htmlFor="provider">Provider</label>
          <select
            id="provider"
            className="tg-input"
            value={choice.provider}
            onChange={({ target }) => edit(PRESETS[target.value as ModelChoice["provider"]])}
          >
            <option value="openai-compatible">OpenAI-compatible (Ollama, llama.cpp, …)</option>
            <option value="anthropic">Anthropic</option>
          </select>
        </div>
        {field(
          "baseURL",
          "Address",
          isAnthropic
            ? "Change it only for a proxy."
            : "Ollama uses port 11434, and llama.cpp 8080.",
          "url",
        )}
        {field("model", "Model name", "It must be able to call tools.", "text")}
        {field(
          "apiKey",
          "API key",
          "Kept for this tab only, and never written to the log or an export.",
          "password",
        )}
        <div className="form-buttons">
          <button type="submit" className="tg-button" data-look="primary">
            Save
          </button>
          <button
            type="button"
            className="tg-button"
            onClick={() => {
              forgetModel();
              setChoice(PRESETS[choice.provider]);
              setStatus("The model and its key are forgotten.");
            }}
          >
            Forget
          </button>
          <p className="tg-hint" role="status">
            {status}
          </p>
        </div>
      </form>
    </SettingsSection>
  );
}
