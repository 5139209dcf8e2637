/** Follows a link as a click would: to a download, or to the app that handles it. */
export function openLink(href: string, download?: string): void {
  Object.assign(document.createElement("a"), { href }, download && { download }).click();
}
