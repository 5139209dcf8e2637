import { describe, expect, test } from "vitest";
import { callMachine, conversationMachine, vaultMachine } from "../../../machines/index.ts";
import { descendantsOf, stepsOf } from "../../../ui/inspector/chart/chart.ts";
import { edgesOf, overlap, segmentsOf } from "../../../ui/inspector/chart/geometry.ts";
import { layOut } from "../../../ui/inspector/chart/layout.ts";

describe.each([callMachine, conversationMachine, vaultMachine])("the $id chart", (machine) => {
  const { states, arrows, width, height } = layOut(machine);
  const nameOf = ({ steps: [step] }) => `${step.source.key} → ${step.target.key}`;
  const boxOf = (state) => states.find((placed) => placed.state === state)!;
  const texts = [
    ...states.map((placed) => ({ name: placed.state.id, box: placed.tag ?? placed })),
    ...arrows.map((arrow) => ({ name: nameOf(arrow), box: arrow.label, arrow })),
  ];

  test("has each state and transition of the definition once", () => {
    const ids = (all) => all.map(({ id }) => id).sort();
    expect(ids(states.map(({ state }) => state))).toEqual(ids(descendantsOf(machine.root)));
    const drawn = arrows.flatMap(({ steps }) => steps.map(({ definition }) => definition));
    expect(drawn.length).toBe(stepsOf(machine).length);
    expect(new Set(drawn).size).toBe(drawn.length);
  });

  test("no label or state overlaps another", () => {
    const clashes = texts.flatMap((a, index) =>
      texts.slice(index + 1).flatMap((b) => (overlap(a.box, b.box) ? `${a.name} / ${b.name}` : [])),
    );
    expect(clashes).toEqual([]);
  });

  test("no arrow runs through a state, a name or another arrow's label", () => {
    const clashes = arrows.flatMap((arrow) =>
      texts
        .filter((text: any) => text.arrow !== arrow)
        .filter(({ box }) => segmentsOf(arrow.points).some((line) => overlap(line, box, -0.5)))
        .map(({ name }) => `${nameOf(arrow)} / ${name}`),
    );
    expect(clashes).toEqual([]);
  });

  test("each arrow runs from its source's edge, through its label, to its target's edge", () => {
    const touches = (point, state) =>
      edgesOf(boxOf(state)).some((edge) => overlap({ ...point, width: 0, height: 0 }, edge, 0.5));
    for (const arrow of arrows) {
      const { points, steps, label } = arrow;
      expect(touches(points[0], steps[0].source), nameOf(arrow)).toBe(true);
      expect(touches(points.at(-1), steps[0].target), nameOf(arrow)).toBe(true);
      expect(
        segmentsOf(points).some((line) => overlap(line, label)),
        nameOf(arrow),
      ).toBe(true);
    }
  });

  test("each state lies inside its parent, and inside no other", () => {
    for (const placed of states) {
      const around = states.filter(
        (other) => other !== placed && other.width > placed.width && overlap(other, placed),
      );
      const parents = placed.state.path.slice(0, -1);
      expect(around.map(({ state }) => state.key)).toEqual(parents);
      expect(placed.x >= 0 && placed.x + placed.width <= width).toBe(true);
      expect(placed.y >= 0 && placed.y + placed.height <= height).toBe(true);
    }
  });
});
