import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from '@tanstack/virtual-core';
import type { RefObject } from 'preact';
import { useCallback, useLayoutEffect, useState } from 'preact/hooks';

/** In pixels; grid.css gives the header the same height. */
export const ROW_HEIGHT = 24;

/** For a row that shows old values over new ones. */
export const TALL_ROW_HEIGHT = 42;

export interface VirtualRows {
  readonly first: number;
  /** Exclusive. */
  readonly end: number;
  /** The pixels that the rows which are not drawn would take. */
  readonly above: number;
  readonly below: number;
  scrollTo(position: number): void;
}

/** The stretch of rows that a scrolling element has in view, with a margin. */
export function useVirtualRows(scroller: RefObject<HTMLDivElement | null>, heights: readonly number[]): VirtualRows {
  const [, redraw] = useState({});
  const options = {
    count: heights.length,
    getScrollElement: () => scroller.current,
    estimateSize: (position: number) => heights[position] ?? ROW_HEIGHT,
    // The library measures afresh only when it is given a new function here.
    getItemKey: useCallback((position: number) => position, [heights]),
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
  const [first, last] = [items[0], items.at(-1)];
  return {
    first: first?.index ?? 0,
    end: (last?.index ?? -1) + 1,
    above: (first?.start ?? ROW_HEIGHT) - ROW_HEIGHT,
    below: virtualizer.getTotalSize() - (last?.end ?? ROW_HEIGHT),
    scrollTo: (position) => virtualizer.scrollToIndex(position),
  };
}
