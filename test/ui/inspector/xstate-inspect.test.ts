import { expect, test } from "vitest";
import { sampleChat } from "./sample.ts";

test.each([
  ["function", (next) => next],
  ["observer", (next) => ({ next })],
])("an XState inspector given as a %s sees all three kinds of actor", async (_, wrap) => {
  const seen: any[] = [];
  const { gate } = await sampleChat({ inspect: wrap((event) => seen.push(event)) });
  await gate.close();
  const of = (type, machine) =>
    seen.filter((event) => event.type === type && event.actorRef.logic.id === machine);
  const actors = ["vault", "conversation", "call"].map((id) => of("@xstate.actor", id).length);
  expect(actors).toEqual([1, 1, 9]);
  const values = (machine) => of("@xstate.snapshot", machine).map(({ snapshot }) => snapshot.value);
  expect(values("vault")).toContain("deviceKey");
  expect(values("conversation")).toContainEqual(expect.objectContaining({ line: "showing" }));
  expect(values("call")).toEqual(
    expect.arrayContaining([{ consent: { asking: "waiting" } }, "declined"]),
  );
  expect(of("@xstate.event", "call").map(({ event }) => event.type)).toContain("call.answered");
});
