import { branchColumnsDiffer } from './branch-columns-differ';
import { branchSyntax } from './branch-syntax';
import { configUnderGuard } from './config-under-guard';
import { expressionKey } from './expression-key';
import { geometryEquality } from './geometry-equality';
import { guardNeverTrue } from './guard-never-true';
import { microbatchUnfilteredParent } from './microbatch-unfiltered-parent';
import { mixedSrid } from './mixed-srid';
import { nonUniqueKey } from './non-unique-key';
import { nullableKey } from './nullable-key';
import { refOnlyWhenIncremental } from './ref-only-when-incremental';
import type { Rule } from './rule';
import { unguardedThis } from './unguarded-this';
import { unindexedSpatialJoin } from './unindexed-spatial-join';
import { unknownColumn } from './unknown-column';
import { unstableKey } from './unstable-key';
import { watermarkNotInTarget } from './watermark-not-in-target';

/** The rules about a model's key, its two branches and its geometries. */
export const structureRules: readonly Rule[] = [
  nonUniqueKey,
  nullableKey,
  unstableKey,
  unknownColumn,
  expressionKey,
  watermarkNotInTarget,
  unguardedThis,
  refOnlyWhenIncremental,
  branchSyntax,
  branchColumnsDiffer,
  guardNeverTrue,
  configUnderGuard,
  microbatchUnfilteredParent,
  geometryEquality,
  mixedSrid,
  unindexedSpatialJoin,
];
