import type { ProjectNode } from '../../project/nodes';
import type { Location, Span } from '../../text/span';
import type { Duration, TimeUnit } from '../../time/duration';
import type { Instant } from '../../time/instant';

/** How an incremental run chooses its rows. */
export interface Slice {
  /** The conditions by which the incremental branch reads less than the full one. */
  readonly filters: readonly SliceFilter[];
  /** What `incremental_predicates` ask of a stored row before it can be matched or deleted. */
  readonly targetWindows: readonly TargetWindow[];
  /** The window functions and aggregations that see only some rows of a partition or group. */
  readonly partialOperators: readonly PartialOperator[];
}

export type SliceFilter = Watermark | AntiJoin | TouchedKeys | OtherFilter;

/** Somewhere in the SQL of the incremental branch. */
export interface Site {
  /** In the rendered SQL. */
  readonly span: Span;
  /** In the model's file: the text itself, or the call of the macro that wrote it. */
  readonly location: Location;
  readonly macro?: Location | undefined;
}

/** A column of a table that the model reads. */
export interface InputColumn {
  /** Undefined for a table that the project does not define. */
  readonly node: ProjectNode | undefined;
  /** In lower case. */
  readonly name: string;
}

/** With the row's value on the left, whichever way round it was written. */
export type Operator = '>' | '>=' | '<' | '<=' | '=';

/** A row's value compared with a bound that is the same for every row: `updated_at >= (select max(…) …)`. */
export interface Watermark extends Site {
  readonly kind: 'watermark';
  /** The row's side as written, such as `o.updated_at`. */
  readonly text: string;
  /** The columns that it is computed from, traced through CTEs. Several for `greatest(…)` or over a union. */
  readonly columns: readonly InputColumn[];
  /** The unit to which the row's side is truncated, as by `cast(… as date)`. */
  readonly bucket: TimeUnit | undefined;
  readonly operator: Operator;
  readonly bound: Bound;
  /** Whether it is one side of an OR, so that a row can pass without it. */
  readonly isAlternative: boolean;
}

export interface Bound {
  readonly anchor: Anchor;
  /** How far before the anchor it lies: negative if after, undefined if the amount is not known. */
  readonly lookback: Duration | undefined;
  /** The unit on whose boundaries it falls, if it is truncated or made from a date. */
  readonly bucket: TimeUnit | undefined;
  /** Whether rows still pass when the target is empty. */
  readonly hasFallback: boolean;
}

export type Anchor =
  | TargetAnchor
  | { readonly kind: 'clock' }
  | { readonly kind: 'literal'; readonly instant: Instant | undefined }
  /** Anything else, such as an unset var or a value from another table. */
  | { readonly kind: 'unknown' };

/** The largest or smallest value that the model's own table holds. */
export interface TargetAnchor {
  readonly kind: 'target';
  readonly aggregate: 'max' | 'min';
  /** The model's output column, in lower case. Undefined if it is the maximum of some other expression. */
  readonly column: string | undefined;
  readonly via: 'subquery' | 'run-query' | 'max-partition';
  /** Whether it is taken over a part of the table, as for one source or tenant. */
  readonly isPerGroup: boolean;
}

/** Keeps the rows that the target lacks: NOT EXISTS, NOT IN, EXCEPT, or an outer join tested for NULL. */
export interface AntiJoin extends Site {
  readonly kind: 'anti-join';
  /** The target's columns that are compared, in lower case. */
  readonly targetColumns: readonly string[];
}

/** Keeps every row of the entities or partitions that a filtered subquery names. */
export interface TouchedKeys extends Site {
  readonly kind: 'touched-keys';
  readonly columns: readonly InputColumn[];
}

/** A condition that only the incremental branch has, and that is none of the above. */
export interface OtherFilter extends Site {
  readonly kind: 'other';
}

export interface TargetWindow {
  /** The model's output column, in lower case. */
  readonly column: string;
  readonly operator: Operator;
  readonly bound: Bound;
  /** The config's value. */
  readonly location: Location;
}

export interface PartialOperator extends Site {
  readonly kind: 'window' | 'aggregate';
  /** The function's name, in lower case. */
  readonly name: string;
  /** The filter that cuts through its partitions or groups. */
  readonly filter: SliceFilter;
}
