// The page that the tests drive from outside. Its tools act on a world that lives in Node.
import { createGate, indexedDbStore, replay, type Store } from "../../../src/index.ts";
import * as helpers from "../../src/log/tools.ts";
import * as raw from "./raw.ts";

const { call, nextCard, toolsOf } = helpers;
const page = globalThis as any;

/** Makes a step of the moments before, during and after each commit. */
function stepping(store: Store, step: (name: string) => unknown): Store {
  let commits = 0;
  return {
    async connect(listener) {
      const inner = await store.connect(listener);
      const commit = async (content) => {
        const name = `commit ${++commits}`;
        await step(`before ${name}`);
        const [stored] = await Promise.all([inner.commit(content), step(`during ${name}`)]);
        await step(`after ${name}`);
        return stored;
      };
      return { ...inner, commit };
    },
  };
}

/** Opens a gate and its conversation "chat". The page stops for good at the step `stopAt`. */
async function openTab(name: string, { stopAt, clockAhead = 0 }: any = {}) {
  const steps: string[] = [];
  const errors: string[] = [];
  const step = (reached: string) => {
    steps.push(reached);
    return reached === stopAt ? page.stopHere(name).then(() => new Promise(() => {})) : undefined;
  };
  const gate = await createGate({
    store: stepping(indexedDbStore({ name }), step),
    tools: toolsOf({
      step,
      act: (id) => page.act(name, id),
      happened: (id) => page.happened(name, id),
    }),
    onError: ({ code }) => errors.push(code),
    now: () => Date.now() + clockAhead,
  });
  return { gate, chat: await gate.conversation("chat"), errors, steps, step };
}

/** One call of "book" after a card, or of "save" unasked. Returns the steps that it took. */
async function makeCall(name: string, tool: string, stopAt?: string) {
  const { gate, chat, steps, step } = await openTab(name, { stopAt });
  await gate.settings.setMode("save", "auto");
  const turn = chat.run([call("c1", tool)]);
  if (tool === "book") {
    const card = await nextCard(chat);
    await step("with the card shown");
    await chat.answer(card.id, "allow");
  }
  await turn;
  await step("with the result delivered");
  await gate.close();
  return steps.slice(steps.indexOf("after commit 1") + 1);
}

Object.assign(page, helpers, raw, { openTab, makeCall, replay });
