import { defineTool, NothingChangedError, type Premise, type Tool } from "toolgate";
import * as z from "zod";
import { database } from "../database.ts";
import { presentIf, talosRecord } from "./checks.ts";
import { openLink } from "./open-link.ts";
import { deleteTool } from "./records.ts";
import { pageOf } from "./text.ts";

const { library } = database;
const title = z.string().min(1).describe("The file's name");
const EXCERPT = 150;

async function exists(name: string): Promise<Premise> {
  return presentIf(await library.get(name));
}

async function contentOf(name: string): Promise<Blob> {
  const file = await library.get(name);
  if (!file) throw new NothingChangedError("The Library no longer has that file.");
  return file.content;
}

/** Undefined for a file that is not text. */
async function textOf(content: Blob): Promise<string | undefined> {
  const text = await content.text();
  return text.includes("\0") ? undefined : text;
}

export const LIBRARY_TOOLS: Tool[] = [
  defineTool({
    name: "library_list",
    description: "List the files that the user has added to the Library.",
    parameters: z.object({}),
    summary: () => "List the files in your Library",
    execute: async () =>
      (await library.toArray()).map((file) => ({ title: file.title, bytes: file.content.size })),
  }),
  defineTool({
    name: "library_search",
    description: "Find the Library's text files that hold a phrase.",
    parameters: z.object({ query: z.string().min(1) }),
    security: talosRecord("library_search", { kind: "files" }),
    summary: ({ query }) => `Search your Library for “${query}”`,
    async execute({ query }) {
      const found: { title: string; excerpt: string }[] = [];
      for (const file of await library.toArray()) {
        const text = (await textOf(file.content)) ?? "";
        const at = text.toLowerCase().indexOf(query.toLowerCase());
        const excerpt = text.slice(Math.max(0, at - EXCERPT), at + query.length + EXCERPT);
        if (at >= 0) found.push({ title: file.title, excerpt });
      }
      return found;
    },
  }),
  defineTool({
    name: "library_read",
    description: "Read a text file from the Library. A long one comes in pages.",
    parameters: z.object({ title, offset: z.int().min(0).optional() }),
    security: talosRecord("library_read", { kind: "files" }),
    summary: (file) => `Read the file “${file.title}”`,
    premise: (file) => exists(file.title),
    async execute(file) {
      const text = await textOf(await contentOf(file.title));
      if (text === undefined) throw new NothingChangedError("That file is not text.");
      return pageOf(text, file.offset);
    },
  }),
  defineTool({
    name: "library_export",
    description: "Hand a Library file to the browser as a download.",
    parameters: z.object({ title }),
    summary: (file) => `Save “${file.title}” to your downloads`,
    premise: (file) => exists(file.title),
    async execute(file) {
      const url = URL.createObjectURL(await contentOf(file.title));
      openLink(url, file.title);
      URL.revokeObjectURL(url);
      return "The browser was asked to download the file.";
    },
  }),
  deleteTool("library_delete", library, "Library file"),
];
