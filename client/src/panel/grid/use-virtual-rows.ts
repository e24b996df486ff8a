import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from '@tanstack/virtual-core';
import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

/** In pixels; grid.css gives rows and the header the same height. */
export const ROW_HEIGHT = 24;

export interface VirtualRows {
  readonly first: number;
  /** Exclusive. */
  readonly end: number;
  scrollTo(position: number): void;
}

/** The stretch of rows that a scrolling element has in view, with a margin. */
export function useVirtualRows(scroller: RefObject<HTMLDivElement | null>, count: number): VirtualRows {
  const [, redraw] = useState({});
  const options = {
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
    paddingStart: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
    initialRect: { width: 0, height: 20 * ROW_HEIGHT },
    observeElementRect,
    observeElementOffset,
    scrollToFn: elementScroll,
    onChange: () => redraw({}),
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLDivElement, Element>(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), [virtualizer]);
  useLayoutEffect(() => virtualizer._willUpdate());

  const items = virtualizer.getVirtualItems();
  return {
    first: items[0]?.index ?? 0,
    end: (items.at(-1)?.index ?? -1) + 1,
    scrollTo: (position) => virtualizer.scrollToIndex(position),
  };
}
