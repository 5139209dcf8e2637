const WORDS =
  "the a of to and for with from about after before meeting budget draft review client report launch plan team quarter invoice travel agenda notes design contract deadline update summary proposal office schedule agreed moved sent needs should next last final open".split(
    " ",
  );

/** Office prose of about this length, the same for the same seed, with one new address and link in every 400 characters. */
export function sampleText(seed: number, length: number): string {
  let state = seed + 1;
  const next = (): number => {
    state = (state * 48_271) % 2_147_483_647;
    return state;
  };
  let text = "";
  for (let part = 0; text.length < length; part++) {
    const end = Math.min(length, text.length + 400);
    text += `From ${sampleAddress(seed, part)}, see https://docs.example.com/d/${next().toString(36)}`;
    while (text.length < end) text += ` ${WORDS[next() % WORDS.length]}`;
    text += ".\n";
  }
  return text;
}

/** An address that `sampleText` holds for this seed. */
export function sampleAddress(seed: number, part = 0): string {
  return `person${seed}.${part}@example.com`;
}
