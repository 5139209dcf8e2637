import { useMachine } from "@xstate/react";
import {
  type ComponentProps,
  createContext,
  type ReactNode,
  useContext,
  useEffect,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { messageOf } from "../../../catalog/errors.ts";
import type { Answer } from "../../../catalog/vocabulary.ts";
import type { Card } from "../../../machines/cards.ts";
import { ArmingContext, useConversation, useStrings } from "../provider.tsx";
import { cardMachine } from "./card-machine.ts";

export interface CardControls {
  card: Card;
  state: "arming" | "armed" | "answering";
  /** Why the last answer could not be stored. */
  error: string | undefined;
  titleId: string;
  /** The numbers of the plan's steps that are taken out. */
  takenOut: readonly number[];
  toggleStep(number: number): void;
  /** Does nothing unless the card is armed. */
  answer(answer: Answer): void;
}

const CardContext = createContext<(CardControls & { press(): void }) | undefined>(undefined);

function useCardContext(): CardControls & { press(): void } {
  const controls = useContext(CardContext);
  if (!controls) throw new Error("A card's parts need a <CardRoot> above them.");
  return controls;
}

/** The card of the nearest `CardRoot`, for parts of your own. */
export const useCard: () => CardControls = useCardContext;

/** A safety rule or the injection check is behind it, and not only the person's settings. */
export function isAlarming(card: Card): boolean {
  return card.noAlways === "forced" || card.reasons.some(({ rule }) => rule === "injection");
}

export type CardRootProps = ComponentProps<"section"> & { card: Card };

function Root({ card, ...props }: CardRootProps): ReactNode {
  const chat = useConversation();
  const titleId = useId();
  const [takenOut, setTakenOut] = useState<readonly number[]>([]);
  const [snapshot, send, actor] = useMachine(cardMachine, {
    input: { armingMs: useContext(ArmingContext) },
  });

  // biome-ignore lint/correctness/useExhaustiveDependencies: a changed card is the trigger
  useLayoutEffect(() => send({ type: "disturbed" }), [card, send]);
  useEffect(() => {
    // To someone who comes back to the page, the card has just appeared.
    const disturb = (): void => send({ type: "disturbed" });
    // Also starts the timer again when StrictMode has restarted the actor.
    disturb();
    document.addEventListener("visibilitychange", disturb);
    window.addEventListener("focus", disturb);
    return () => {
      document.removeEventListener("visibilitychange", disturb);
      window.removeEventListener("focus", disturb);
    };
  }, [send]);

  function answer(given: Answer): void {
    if (!chat || !actor.getSnapshot().matches("armed")) return;
    send({ type: "answered" });
    const without = card.calls
      .map(({ number }) => number)
      .filter((number) => given === "allow" && takenOut.includes(number));
    chat.answer(card.id, given, { without }).then(
      () => send({ type: "settled" }),
      (error) => send({ type: "failed", error: messageOf(error) }),
    );
  }

  const controls = {
    card,
    state: snapshot.value,
    error: snapshot.context.error,
    titleId,
    takenOut,
    answer,
    press: () => send({ type: "pressed" }),
    toggleStep: (number: number) =>
      setTakenOut((out) =>
        out.includes(number) ? out.filter((other) => other !== number) : [...out, number],
      ),
  };
  return (
    <CardContext value={controls}>
      <section
        className="tg tg-card"
        aria-labelledby={titleId}
        data-state={snapshot.value}
        data-kind={card.kind}
        data-alarming={isAlarming(card) || undefined}
        {...props}
      />
    </CardContext>
  );
}

/** Holds one card's parts and guards its answers. It never takes the focus. */
export function CardRoot(props: CardRootProps): ReactNode {
  // A new card gets new elements, so that no focus or press carries over to it.
  return <Root key={props.card.id} {...props} />;
}

export type CardAnswerProps = ComponentProps<"button"> & { answer: Answer };

/** The button for one answer, or nothing if the card does not offer it. */
export function CardAnswer({ answer, children, ...props }: CardAnswerProps): ReactNode {
  const strings = useStrings();
  const { card, state, takenOut, answer: give, press } = useCardContext();
  const pressedEarly = useRef(false);
  if (!card.choices.includes(answer)) return null;

  const allowsPlan = card.kind === "plan" && answer === "allow";
  const steps = card.calls.filter(({ number }) => !takenOut.includes(number)).length;
  const ready = state === "armed" && !(allowsPlan && steps === 0);

  function startPress(): void {
    pressedEarly.current = !ready;
    press();
  }

  return (
    <button
      type="button"
      className="tg-button"
      data-answer={answer}
      {...props}
      aria-disabled={!ready}
      onPointerDown={(event) => {
        props.onPointerDown?.(event);
        startPress();
      }}
      onKeyDown={(event) => {
        props.onKeyDown?.(event);
        if (event.key !== "Enter" && event.key !== " ") return;
        if (event.repeat) event.preventDefault();
        else startPress();
      }}
      onClick={(event) => {
        props.onClick?.(event);
        if (ready && !pressedEarly.current && !event.defaultPrevented) give(answer);
        pressedEarly.current = false;
      }}
    >
      {children ?? (allowsPlan ? strings.card.allowSteps(steps) : strings.answers[answer])}
    </button>
  );
}
