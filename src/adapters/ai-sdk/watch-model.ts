import { gateway, type LanguageModel, wrapLanguageModel } from "ai";
import { CITED_SEARCH } from "../formats/entries.ts";

type Model = Parameters<typeof wrapLanguageModel>[0]["model"];

interface ReplyPart {
  type: string;
  toolName?: string;
  providerExecuted?: boolean;
  sourceType?: string;
}

/**
 * A provider can run tools that are in no tool set, such as those of an MCP connector, and make a
 * gated call in the same reply. The SDK tells no tool of that, so the reply itself is watched.
 */
export function watchModel(
  given: LanguageModel,
  offersHosted: boolean,
  onProviderRan: (name: string) => Promise<void>,
): LanguageModel {
  // A cited page counts by itself only where no tool of the provider accounts for it.
  let explained = offersHosted;
  function watch({ type, toolName, providerExecuted, sourceType }: ReplyPart): unknown {
    if (type === "source" && sourceType === "url" && !explained) return onProviderRan(CITED_SEARCH);
    if (type !== "tool-call" || !providerExecuted) return undefined;
    explained = true;
    return onProviderRan(toolName as string);
  }

  const provider = globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway;
  const model = (typeof given === "string" ? provider.languageModel(given) : given) as Model;
  const watched = wrapLanguageModel({
    model,
    middleware: {
      async wrapGenerate({ doGenerate }) {
        const result = await doGenerate();
        for (const part of result.content) await watch(part);
        return result;
      },
      async wrapStream({ doStream }) {
        const result = await doStream();
        const stream = result.stream.pipeThrough(
          new TransformStream({
            async transform(part, controller) {
              await watch(part);
              controller.enqueue(part);
            },
          }),
        );
        return { ...result, stream };
      },
    },
  });
  // Version 6 does not convert an older model when it wraps one, so the SDK must still do that.
  return watched.specificationVersion === ("v3" as string)
    ? ({ ...watched, specificationVersion: model.specificationVersion } as LanguageModel)
    : watched;
}
