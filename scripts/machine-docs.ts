import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type AnyStateMachine, type AnyStateNode, StateMachine } from "xstate";
import {
  childrenOf,
  descendantsOf,
  initialOf,
  labelOf,
  type Step,
  stepsOf,
} from "../ui/inspector/chart/chart.ts";

const root = new URL("../", import.meta.url);

const INTRODUCTION = `# The machines

<!-- Made by \`npm run docs:machines\` from the files that stately.json names. Do not edit. -->

The gate runs these XState machines. They perform no effects: the runtime watches their states, acts, and reports back with events.
A label is an event, without the machine's prefix, and its \`[guard]\`. A guard alone is checked after every event.
The [inspector](inspector.md) draws the same machines with a conversation's path through them.`;

/** The machines that the files in stately.json export. Its `include` lists plain paths. */
export async function namedMachines(): Promise<{ file: string; machine: AnyStateMachine }[]> {
  const { include } = JSON.parse(readFileSync(new URL("stately.json", root), "utf8")) as {
    include: string[];
  };
  const found = [];
  for (const file of include) {
    const exported = Object.values(await import(new URL(file, root).href));
    const machines = exported.filter((value) => value instanceof StateMachine);
    if (machines.length === 0)
      throw new Error(`stately.json names ${file}, which exports no machine.`);
    found.push(...machines.map((machine) => ({ file, machine })));
  }
  return found;
}

function idOf(state: AnyStateNode): string {
  return state.path.join("_");
}

/** Mermaid puts a state inside the last block that mentions it, so these go at the top level. */
function crossesBlocks({ source, target }: Step): boolean {
  return source.parent !== target.parent;
}

function arrowOf(step: Step): string {
  const label = labelOf(step);
  return `${idOf(step.source)} --> ${idOf(step.target)}${label && `: ${label}`}`;
}

function blockOf(parent: AnyStateNode, steps: readonly Step[]): string[] {
  const initial = initialOf(parent);
  const states = childrenOf(parent).flatMap((state) => {
    const name = `state "${state.key}" as ${idOf(state)}`;
    if (childrenOf(state).length === 0) return name;
    return [`${name} {`, ...blockOf(state, steps).map((line) => `  ${line}`), "}"];
  });
  const own = steps.filter((step) =>
    crossesBlocks(step) ? !parent.parent : step.source.parent === parent,
  );
  return [...states, ...(initial ? [`[*] --> ${idOf(initial)}`] : []), ...own.map(arrowOf)];
}

function sectionOf(file: string, machine: AnyStateMachine): string {
  const states = descendantsOf(machine.root);
  const finals = states.filter(({ type }) => type === "final").map(idOf);
  const chart = [
    ...blockOf(machine.root, stepsOf(machine)),
    ...(finals.length > 0
      ? ["classDef final stroke-width:3px", `class ${finals.join(",")} final`]
      : []),
  ];
  const remarks = [
    `Defined in [\`${file}\`](../${file}).`,
    machine.root.type === "parallel" && "Its regions are all active at once.",
    finals.length > 0 && "Final states have a thick border.",
  ];
  const described = states
    .filter(({ description }) => description)
    .map(({ path, description }) => `- \`${path.join(".")}\`: ${description}`);
  return [
    `## The ${machine.id} machine`,
    remarks.filter(Boolean).join(" "),
    ["```mermaid", "stateDiagram-v2", ...chart.map((line) => `  ${line}`), "```"].join("\n"),
    described.join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export async function machineDocs(): Promise<string> {
  const sections = (await namedMachines()).map(({ file, machine }) => sectionOf(file, machine));
  return `${[INTRODUCTION, ...sections].join("\n\n")}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  writeFileSync(new URL("docs/machines.md", root), await machineDocs());
