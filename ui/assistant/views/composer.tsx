import { type ReactNode, useEffect, useRef, useState } from "react";
import { useAction } from "toolgate/react";
import { withoutKey } from "../chat/model-choice.ts";
import { Glyph } from "./glyph.tsx";

interface ComposerProps {
  placeholder: string;
  note: ReactNode;
  canSend: boolean;
  onSend(text: string): Promise<void>;
  onStop?(): void;
}

export function Composer({ placeholder, note, canSend, onSend, onStop }: ComposerProps): ReactNode {
  const [text, setText] = useState("");
  const { run, working, error } = useAction();
  const box = useRef<HTMLTextAreaElement>(null);
  const ready = canSend && !working && text.trim() !== "";

  useEffect(() => {
    // On a touch screen, the focus would bring up a keyboard that covers the conversation.
    if (matchMedia("(pointer: fine)").matches) box.current?.focus();
  }, []);

  function send(): void {
    if (!ready) return;
    setText("");
    run(() =>
      onSend(withoutKey(text.trim())).catch((cause) => {
        setText((typedSince) => text + typedSince);
        throw cause;
      }),
    );
  }

  return (
    <div className="composer column">
      <div className="composer-box">
        <textarea
          ref={box}
          rows={1}
          aria-label="Message"
          placeholder={placeholder}
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            send();
          }}
        />
        {onStop && (
          <button type="button" className="round stop" aria-label="Stop" onClick={onStop}>
            <Glyph name="stop" />
          </button>
        )}
        <button
          type="button"
          className="round send"
          aria-label="Send"
          aria-disabled={!ready}
          onClick={send}
        >
          <Glyph name="send" />
        </button>
      </div>
      {error ? <p role="alert">{error}</p> : <p>{note}</p>}
    </div>
  );
}
