import type { Table } from "dexie";
import { defineTool, NothingChangedError, type Tool } from "toolgate";
import * as z from "zod";
import { addUnderFreeTitle, database, type Item } from "../database.ts";
import { heldIf, presentIf } from "./checks.ts";

type Items = Table<Item, string>;

const title = z.string().trim().min(1).max(200);
const text = z.string();
const due = z.iso.date().describe("YYYY-MM-DD");

async function holds(table: Items, wanted: Item): Promise<boolean> {
  const stored = await table.get(wanted.title);
  return Object.entries(wanted).every(([field, value]) => stored?.[field as keyof Item] === value);
}

async function change(table: Items, changes: Item): Promise<Item> {
  if (!(await table.update(changes.title, { ...changes })))
    throw new NothingChangedError("Nothing has that title any more.");
  return changes;
}

function listTool(name: string, table: Items, plural: string): Tool {
  return defineTool({
    name,
    description: `List the user's ${plural}.`,
    parameters: z.object({}),
    summary: () => `Read all your ${plural}`,
    execute: () => table.toArray(),
  });
}

function createTool(name: string, table: Items, noun: string, parameters: z.ZodType<Item>): Tool {
  return defineTool({
    name,
    description: `Save a new ${noun}.`,
    parameters,
    summary: (item) => `Add the ${noun} “${item.title}”`,
    execute: async (item) => ({ title: await addUnderFreeTitle(table, item) }),
    // After a crash there is no telling which title it was stored under.
    postcondition: async (item, output) =>
      output ? heldIf(await holds(table, { ...item, ...output })) : "unknown",
  });
}

function updateTool(name: string, table: Items, noun: string, parameters: z.ZodType<Item>): Tool {
  return defineTool({
    name,
    description: `Change the ${noun} that has this title.`,
    parameters,
    summary: (item) => `Change the ${noun} “${item.title}”`,
    premise: async (item) => presentIf(await table.get(item.title)),
    execute: (item) => change(table, item),
    postcondition: async (item) => heldIf(await holds(table, item)),
  });
}

export function deleteTool(name: string, table: Table<unknown, string>, noun: string): Tool {
  return defineTool({
    name,
    description: `Delete the ${noun} that has this title.`,
    parameters: z.object({ title }),
    summary: (item) => `Delete the ${noun} “${item.title}”`,
    premise: async (item) => presentIf(await table.get(item.title)),
    execute: (item) => table.delete(item.title).then(() => ({ deleted: item.title })),
    postcondition: async (item) => heldIf(!(await table.get(item.title))),
  });
}

const { notes, tasks, memory } = database;
const titledText = z.object({ title, text });
const task = z.object({ title, due: due.optional() });

/** Each takes its TALOS record from the catalog, by its name. */
export const RECORD_TOOLS: Tool[] = [
  listTool("notes_list", notes, "notes"),
  createTool("notes_create", notes, "note", titledText),
  updateTool("notes_update", notes, "note", titledText),
  deleteTool("notes_delete", notes, "note"),

  listTool("tasks_list", tasks, "tasks"),
  createTool("tasks_create", tasks, "task", task),
  updateTool("tasks_update", tasks, "task", task.extend({ done: z.boolean().optional() })),
  defineTool({
    name: "tasks_complete",
    description: "Mark the open task that has this title as done.",
    parameters: z.object({ title }),
    summary: (item) => `Mark “${item.title}” as done`,
    premise: (item) => tasks.get(item.title).then((stored) => presentIf(stored && !stored.done)),
    execute: (item) => change(tasks, { ...item, done: true }),
    postcondition: async (item) => heldIf(await holds(tasks, { ...item, done: true })),
  }),
  deleteTool("tasks_delete", tasks, "task"),

  defineTool({
    name: "memory_search",
    description: "Search what you have been asked to remember. An empty query lists it all.",
    parameters: z.object({ query: z.string() }),
    summary: ({ query }) => (query ? `Search the memory for “${query}”` : "Read the whole memory"),
    execute: ({ query }) =>
      memory
        .filter((item) => `${item.title} ${item.text}`.toLowerCase().includes(query.toLowerCase()))
        .toArray(),
  }),
  createTool("memory_write", memory, "memory", titledText),
  updateTool("memory_update", memory, "memory", titledText),
  deleteTool("memory_delete", memory, "memory"),
];
