import { type ReactNode, useMemo } from "react";
import { textsOf } from "../../../catalog/provenance.ts";
import type { Json } from "../../../catalog/vocabulary.ts";
import { Warning } from "../notice.tsx";
import { useStrings } from "../provider.tsx";
import { FoldedList, FoldedText } from "./fold.tsx";
import { countInvisible } from "./invisible.ts";
import { lookalikeHosts } from "./lookalike-hosts.ts";

type Field = [path: string, value: Json];

function pathTo(parent: string, key: string): string {
  if (!/^[\w$-]+$/.test(key)) return `${parent}[${JSON.stringify(key)}]`;
  return parent ? `${parent}.${key}` : key;
}

/** One row for each leaf, so that deep nesting costs no width and hides nothing. */
function flatten(value: Json, path = "", fields: Field[] = []): Field[] {
  const entries = value && typeof value === "object" ? Object.entries(value) : [];
  if (entries.length === 0) fields.push([path, value]);
  for (const [key, item] of entries)
    flatten(item, Array.isArray(value) ? `${path}[${key}]` : pathTo(path, key), fields);
  return fields;
}

function Value({ value }: { value: Json }): ReactNode {
  const strings = useStrings();
  if (typeof value === "string" && value) return <FoldedText>{value}</FoldedText>;
  return (
    <span className="tg-literal">{value === "" ? strings.text.empty : JSON.stringify(value)}</span>
  );
}

/** The warnings cover the folded parts too. */
function Disguises({ value }: { value: Json }): ReactNode {
  const strings = useStrings();
  const { invisible, hosts } = useMemo(() => {
    const texts = textsOf(value, true);
    return { invisible: countInvisible(texts.join("\n")), hosts: lookalikeHosts(texts) };
  }, [value]);
  return (
    <>
      {invisible > 0 && <Warning>{strings.text.invisible(invisible)}</Warning>}
      <FoldedList items={hosts} first={5}>
        {(shown) =>
          shown.map((host) => (
            <Warning key={host.real}>
              <FoldedText>{strings.text.lookalike(host.shown, host.real)}</FoldedText>
            </Warning>
          ))
        }
      </FoldedList>
    </>
  );
}

/** Any JSON value as labelled rows of text. */
export function Fields({ value }: { value: Json }): ReactNode {
  const fields = useMemo(() => flatten(value), [value]);
  return (
    <>
      <div className="tg-fields">
        {fields[0]?.[0] === "" ? (
          <div className="tg-field-alone">
            <Value value={value} />
          </div>
        ) : (
          <FoldedList items={fields} first={10}>
            {(shown) => (
              <dl>
                {shown.map(([path, leaf]) => (
                  <div key={path} className="tg-field">
                    <dt>
                      <FoldedText>{path}</FoldedText>
                    </dt>
                    <dd>
                      <Value value={leaf} />
                    </dd>
                  </div>
                ))}
              </dl>
            )}
          </FoldedList>
        )}
      </div>
      <Disguises value={value} />
    </>
  );
}
