import { Component, type ComponentProps, createRef, type ReactNode } from "react";

/**
 * When the focused element inside goes away, as an answered card does, the focus rests here and
 * the keyboard keeps its place. A class, since no hook runs just before the page changes.
 */
export class FocusKeeper extends Component<Omit<ComponentProps<"div">, "ref">> {
  readonly #element = createRef<HTMLDivElement>();

  override getSnapshotBeforeUpdate(): boolean {
    return this.#element.current?.contains(document.activeElement) ?? false;
  }

  override componentDidUpdate(_props: unknown, _state: unknown, hadFocus: boolean): void {
    if (hadFocus && !this.getSnapshotBeforeUpdate())
      this.#element.current?.focus({ preventScroll: true });
  }

  override render(): ReactNode {
    return <div {...this.props} ref={this.#element} tabIndex={-1} />;
  }
}
