import { Auditor, type Difference } from "../../machines/audit.ts";
import type { Damage } from "../../machines/conversation-state.ts";
import { FORMAT_VERSION, type LogEvent } from "../../machines/events.ts";
import { observation } from "../../machines/settings-state.ts";
import type { Session } from "./session.ts";

/** Reads every row, and ends with the present settings. Damage that it finds taints the session. */
async function readHistory(session: Session, take: (events: LogEvent[]) => void): Promise<void> {
  const { log, journal, host } = session;
  await journal.refresh(session.settings, log);
  const [{ settings }, present] = [log.state, session.settings.state];
  let damage: Damage | undefined;
  let at = 0;
  await log.stream.readAll(({ events }) => {
    damage ??= events.find((event) => event.type === "log.damaged");
    at = events.at(-1)?.at ?? at;
    take(events);
  });
  if (damage) await session.recordDamage(damage).catch(host.report);
  const update = observation(settings, present);
  if (update) take([{ v: FORMAT_VERSION, at, ...structuredClone(update) }]);
}

export async function eventsOf(session: Session): Promise<LogEvent[]> {
  const all: LogEvent[] = [];
  await readHistory(session, (events) => {
    for (const event of events) all.push(event);
  });
  return all;
}

export async function verify(session: Session): Promise<Difference[]> {
  const auditor = new Auditor();
  await readHistory(session, (events) => auditor.feed(events));
  return auditor.differences;
}
