import type { ProjectNode } from '../project/nodes';
import type { Notes } from '../project/variables';
import { configText } from './config-values';
import type { NodeView } from './context/run';
import type { RenderContext, Rendered } from './rendering';

/** A rendering, with all that it read beyond its own node. */
export interface RenderRecord {
  readonly rendered: Rendered;
  readonly context: RenderContext;
  readonly notes: Notes;
  /** The other nodes that it looked at, and their outlines then. */
  readonly seen: ReadonlyMap<ProjectNode, string>;
  /** If it read the whole graph, the files of the time. */
  readonly files: ReadonlyMap<string, string> | undefined;
}

/** All of a node that a `ref` to it depends on. Most edits to a model leave this as it was. */
export function outlineOf(view: NodeView): string {
  const { enabled, materialized, values } = view.config;
  return enabled ? JSON.stringify([view.name, materialized === 'ephemeral', configText(values.get('event_time'))]) : '';
}

/** Whether a record's context differs from another in nothing that the template read. */
export function servesContext({ context: earlier, rendered }: RenderRecord, context: RenderContext): boolean {
  return (
    earlier.branch === context.branch &&
    earlier.command === context.command &&
    (earlier.fullRefresh ?? false) === (context.fullRefresh ?? false) &&
    earlier.batch?.start === context.batch?.start &&
    earlier.batch?.end === context.batch?.end &&
    (!rendered.readsClock || earlier.now === context.now) &&
    (!rendered.readsWarehouse || context.warehouse === undefined) &&
    JSON.stringify(earlier.vars ?? {}) === JSON.stringify(context.vars ?? {})
  );
}
