import { beforeAll, expect, test } from "vitest";
import { evolve, NEW_CONVERSATION, rebuild } from "../../../machines/index.ts";
import { traceOfCall } from "../../../ui/inspector/chart/trace.ts";
import { Recording } from "../../../ui/inspector/model/recording.ts";
import { positionAfterKey } from "../../../ui/inspector/model/stepping.ts";
import { shown } from "../../../ui/inspector/model/words.ts";
import { sampleChat } from "./sample.ts";

const recording = new Recording("trip");

beforeAll(async () => {
  const { gate, chat } = await sampleChat();
  for (let index = 0; index < 12; index++) await chat.run([{ id: `t${index}`, name: "clock" }]);
  for (const event of await chat.events()) recording.append(event);
  await gate.close();
});

test("every position, reached from a checkpoint, equals the fold from the start", () => {
  expect(recording.events.length).toBeGreaterThan(128);
  let state = NEW_CONVERSATION;
  expect(recording.stateAt(0)).toEqual(state);
  for (const event of recording.events) {
    state = evolve(state, event);
    expect(recording.stateAt(state.position)).toEqual(state);
  }
});

test("a call at a position knows nothing that came later", () => {
  for (let position = 0; position <= recording.events.length; position += 3) {
    const calls = [...recording.lanes.values()].flatMap(
      (lane) => recording.callAt(lane, position) ?? [],
    );
    expect(calls).toEqual(rebuild(recording.events.slice(0, position)).calls);
  }
});

test("a trace marks the transitions taken, the present state and the path ahead", () => {
  const lane = recording.lanes.get(5)!;
  const waiting = lane.steps.find(({ state }) => state === "waiting")!.position;
  const trace = [...traceOfCall(recording, lane, waiting)];
  const marked = (standing) =>
    trace
      .filter(([, each]) => each === standing)
      .map(([part]: any) => part.key ?? `${part.source.key}>${part.target[0].key}`);
  expect(marked("current").sort()).toEqual(["asking", "consent", "deciding>asking", "waiting"]);
  expect(marked("passed")).toContain("screening>consent");
  expect(marked("ahead")).toEqual(
    expect.arrayContaining(["asking>recheck", "recheck>execution", "result>succeeded"]),
  );
  expect(marked("ahead")).not.toContain("deciding>execution");
});

test.each([
  ["ArrowDown", 0, (rows) => rows],
  ["ArrowUp", Infinity, (rows) => rows.toReversed().slice(1)],
])("%s visits every row in turn, also of calls that ran together", (key, from, order) => {
  const { rows, events } = recording;
  let position = Math.min(from, events.length);
  for (const row of order(rows)) {
    const place = { position, length: events.length, rows, lane: recording.laneAt(position) };
    position = positionAfterKey({ key, shiftKey: false }, place)!;
    expect(position).toBe(row.kind === "call" ? row.steps.at(-1).position : row.start);
  }
});

test("characters that hide or reverse text are spelled out", () => {
  expect(shown("a\u202eb\u200b\u{e0041}\x1b\né")).toBe("a\\u{202e}b\\u{200b}\\u{e0041}\\u{1b}\né");
  expect(shown("abcdef", 4)).toBe("abc…");
});
