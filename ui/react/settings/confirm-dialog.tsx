import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { ErrorNotice } from "../notice.tsx";
import { useStrings } from "../provider.tsx";
import { useAction } from "../use-action.ts";

interface ConfirmDialogProps {
  title: string;
  body: ReactNode;
  confirm: string;
  danger?: boolean;
  /** The dialog stays open, with the error, if this rejects. */
  onConfirm(form: FormData): Promise<unknown>;
  onClose(): void;
  children?: ReactNode;
}

/** A modal question, open for as long as it is rendered. The focus never starts on "yes". */
export function ConfirmDialog(props: ConfirmDialogProps): ReactNode {
  const strings = useStrings();
  const action = useAction();
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);

  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>("[type=password], [data-cancel]")?.focus();
    // Closing it before it leaves the page gives the focus back.
    return () => element?.close();
  }, []);

  return (
    <dialog
      ref={dialog}
      className="tg tg-dialog"
      role="alertdialog"
      aria-labelledby={`${id}-title`}
      aria-describedby={`${id}-body`}
      onCancel={(event) => {
        event.stopPropagation();
        props.onClose();
      }}
    >
      <form
        className="tg-stack"
        onSubmit={(event) => {
          event.preventDefault();
          const form = new FormData(event.currentTarget);
          if (!action.working) action.run(() => props.onConfirm(form).then(props.onClose));
        }}
      >
        <h2 id={`${id}-title`}>{props.title}</h2>
        <p id={`${id}-body`}>{props.body}</p>
        {props.children}
        <ErrorNotice error={action.error} />
        <div className="tg-dialog-buttons">
          <button type="button" className="tg-button" data-cancel onClick={props.onClose}>
            {strings.settings.cancel}
          </button>
          <button
            type="submit"
            className="tg-button"
            data-look={props.danger ? "danger" : "primary"}
            aria-disabled={action.working}
          >
            {props.confirm}
          </button>
        </div>
      </form>
    </dialog>
  );
}
