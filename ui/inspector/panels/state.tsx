import type { ReactNode } from "react";
import { grantsOf } from "../../../catalog/settings.ts";
import { MARKS, POWERS } from "../../../catalog/vocabulary.ts";
import { lineOf, pendingOf } from "../../../machines/cards.ts";
import type { ConversationState } from "../../../machines/conversation-state.ts";
import type { VaultState } from "../../../machines/vault-machine.ts";
import { conversationSnapshot } from "../model/actors.ts";
import { callName, MARK_NAMES, shown } from "../model/words.ts";
import { Facts, List, type PanelProps, Section, SourceLink, StateBadge } from "../parts.tsx";
import { Reasons } from "./why.tsx";

const FIRST_SOURCES = 4;

interface StateProps extends PanelProps {
  state: ConversationState;
  vault: VaultState | undefined;
}

/** Everything that held at the position. */
export function StatePanel({ state, vault, ...panel }: StateProps): ReactNode {
  const { settings, seen, calls, approvals } = state;
  const regions = Object.entries(conversationSnapshot(state).value as Record<string, string>);
  const modes = Object.entries(settings.tools).filter(([, { mode }]) => mode !== "auto");
  return (
    <>
      <Section title="Actors">
        <Facts
          facts={[
            [
              "Conversation",
              <span key="regions" className="tgi-chips">
                {regions.map(([region, value]) => (
                  <code key={region}>{`${region}.${value}`}</code>
                ))}
              </span>,
            ],
            ["Vault, now", vault && <code>{vault}</code>],
          ]}
        />
        <List items={calls} empty="No call is open.">
          {(call) => (
            <>
              <button
                type="button"
                className="tgi-link"
                onClick={() => panel.navigate({ call: call.number })}
              >
                {callName(call)}
              </button>{" "}
              <StateBadge state={call.state} />
            </>
          )}
        </List>
      </Section>
      <Section title="Taint">
        <Facts
          facts={MARKS.map((mark) => [
            MARK_NAMES[mark],
            <List key={mark} items={seen[mark]} first={FIRST_SOURCES} empty="None.">
              {(source) => <SourceLink {...panel} source={source} />}
            </List>,
          ])}
        />
      </Section>
      <Section title="Waiting cards">
        <List items={[...lineOf(state), ...pendingOf(state)]} empty="None.">
          {(card) => (
            <div className="tgi-card">
              <b>{shown(card.calls.map(callName).join(", "), 400)}</b>{" "}
              <span className="tgi-quiet">
                {card.kind} card · {card.pending ? "pending" : "in line"} · offers{" "}
                {card.choices.join(", ")}
              </span>
              <Reasons reasons={card.reasons} />
            </div>
          )}
        </List>
      </Section>
      <Section title="Grants">
        <List items={grantsOf(settings)} empty="No tool is always allowed.">
          {(tool) => <code>{shown(tool)}</code>}
        </List>
        <List items={approvals}>
          {({ name, digest }) => (
            <>
              <code>{shown(name)}</code> by a plan, {digest ? "for this message" : "while trusted"}
            </>
          )}
        </List>
      </Section>
      <Section title="Settings">
        <Facts
          facts={[
            ["Powers", POWERS.map((power) => `${power}: ${settings.powers[power]}`).join(" · ")],
            ["Protection", settings.protection],
            ["Plans hold for", `the ${settings.approvalDuration}`],
            ["Injection check", settings.injectionCheck ? "on" : "off"],
          ]}
        />
        <List items={modes}>
          {([tool, { mode }]) => (
            <>
              <code>{shown(tool)}</code> {mode}
            </>
          )}
        </List>
      </Section>
    </>
  );
}
