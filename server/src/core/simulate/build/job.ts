import type { Compiler } from '../../compile/compiler';
import type { ModelPlan } from '../../plan/model-plan';
import type { BuildableNode } from '../../project/nodes';
import type { Database } from '../database/database';
import type { RunSettings } from '../session-types';
import type { RunLog } from './run-log';

/** All that building one node needs. */
export interface Job {
  readonly compiler: Compiler;
  readonly database: Database;
  readonly node: BuildableNode;
  readonly plan: ModelPlan;
  readonly settings: RunSettings;
  /** Whether even a view is to be stored, because its rows are wanted. */
  readonly isTarget: boolean;
  readonly log?: RunLog | undefined;
}
