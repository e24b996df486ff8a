import type { Compiler } from '../../compile/compiler';
import type { Branch } from '../../compile/rendering';
import type { BuildableNode } from '../../project/nodes';
import type { Expression, Select } from '../../sql/tree';
import { conjunctsOf } from '../../sql/walk';
import type { ModelFacts, ParsedBranch } from '../model-facts';
import { type ProjectFacts, projectFacts } from '../project-facts';
import { type BoundContext, BoundReader } from './bounds';
import { FilterReader } from './filters';
import { Flow, type IsCommon } from './flow';
import { Groups, linksOf } from './groups';
import { deletesIn } from './hook-deletes';
import { partialOperators } from './partial-operators';
import { Probe } from './probe';
import { SideSql } from './side-sql';
import type { Slice, SliceFilter } from './slice';
import { Terms } from './terms';

const slices = new WeakMap<ModelFacts, Slice | undefined>();

/** Undefined unless both branches render and parse. */
export function sliceOf(compiler: Compiler, node: BuildableNode): Slice | undefined {
  const facts = projectFacts(compiler);
  const model = facts.model(node);
  if (!slices.has(model)) slices.set(model, readSlice(facts, model));
  return slices.get(model);
}

function readSlice(facts: ProjectFacts, model: ModelFacts): Slice | undefined {
  const { compiler } = facts;
  const { node, strategy } = model;
  if (!model.full.parsed || !model.incremental.parsed) return undefined;
  const probe = new Probe((sql) => side.boundsSelectedBy(sql));
  const context: BoundContext = {
    result: new Terms(facts, model.full.parsed),
    partitionColumn: strategy.partitioning?.fields[0]?.toLowerCase(),
    boundOfLiteral: (literal) => probe.boundOfLiteral(literal),
  };
  const side: SideSql = new SideSql(context);
  const readerOf = (branch: Branch, plain: ParsedBranch): FilterReader => {
    const isComputed = plain.rendered.readsClock || plain.rendered.readsWarehouse;
    const probed = isComputed ? facts.parse(node, compiler.render(node, probe.context(branch))).parsed : undefined;
    const terms = new Terms(facts, probed ?? plain);
    return new FilterReader(terms, new BoundReader(terms, context));
  };
  const reader = readerOf('incremental', model.incremental.parsed);
  const { terms } = reader;
  const flow = new Flow(reader, commonTo(readerOf('full', model.full.parsed), terms.parsed));
  const cuts = flow.cutsOf(terms.parsed.query);
  const steps = [...flow.selects.values()];
  const conditions = [...steps.flatMap((step) => step.conditions), ...flow.setConditions.values()];
  const links = linksOf([...flow.selects.keys()].flatMap((select) => reader.equalities(select)));
  const predicates = compiler.config(node).winners.get(strategy.predicatesKey)?.valueLocation;
  const listed = strategy.partitioning?.staticPartitions?.map((partition) => side.boundOf(partition));
  return {
    filters: conditions.flatMap((condition) => condition.filters).toSorted((a, b) => a.span.start - b.span.start),
    conditions,
    cuts,
    commonBounds: steps.flatMap((step) => step.commonBounds),
    targetWindows: predicates ? strategy.predicates.flatMap((text) => side.windowsIn(text, predicates)) : [],
    listedPartitions: listed?.every((bound) => bound !== undefined) ? listed : undefined,
    hookDeletes: (when, branch) =>
      compiler
        .renderHooks(node, when, probe.context(branch))
        .flatMap((hook) => deletesIn(hook, compiler.relationOf(node).identifier, facts.dialect, side)),
    partialOperators: conditions.length > 0 ? partialOperators(flow, links, strategy) : [],
    terms,
    flow,
    groupsBy: (keys) => new Groups(keys, links),
  };
}

/** A test can read alike in both branches and still differ, when its bound comes from a CTE that does. */
function commonTo(full: FilterReader, incremental: ParsedBranch): IsCommon {
  const textOf = (parsed: ParsedBranch, test: Expression): string => parsed.textAt(test.span).replace(/\s+/g, ' ');
  const boundsOf = (filters: readonly SliceFilter[]): string =>
    JSON.stringify(filters.flatMap((filter) => (filter.kind === 'watermark' ? [filter.bound] : [])));
  const fullTests = new Map<string, { test: Expression; select: Select }>();
  for (const select of full.terms.parsed.scopes.selects) {
    const clauses = [...select.sources.map((source) => source.on), select.where, select.having, select.qualify];
    for (const test of clauses.flatMap(conjunctsOf)) fullTests.set(textOf(full.terms.parsed, test), { test, select });
  }
  return (test, filters) => {
    const twin = fullTests.get(textOf(incremental, test));
    if (!twin || !filters.some((filter) => filter.kind === 'watermark')) return twin !== undefined;
    return full.read(twin.test, twin.select).some((others) => boundsOf(others) === boundsOf(filters));
  };
}
