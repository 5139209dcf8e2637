import { type Conversation, explain } from "toolgate";

/** Stands in for the app's cards and for the person, who reads each card and presses Allow. */
export function showCards(chat: Conversation): void {
  let shown: string | undefined;
  chat.subscribe(() => {
    const [card] = chat.cards();
    if (!card || card.id === shown) return;
    shown = card.id;
    for (const call of card.calls) console.log("Card:", call.name, JSON.stringify(call.arguments));
    for (const { text } of explain(card)) console.log(`  ${text}`);
    void chat.answer(card.id, "allow");
  });
}
