import type { StepReport } from '../../protocol/report';
import type { Compiler } from '../compile/compiler';
import type { Branch, RenderContext, Rendered, RenderedHook } from '../compile/rendering';
import type { Window } from '../plan/batches';
import { refusalOn } from '../plan/compile-branch';
import { renderCustomStrategy } from '../plan/custom-strategy';
import { orderHooks } from '../plan/hook-order';
import { buildStatement, type ModelPlan, stageStatement } from '../plan/model-plan';
import { planWrite } from '../plan/plan-write';
import { planSnapshot, readSnapshot, versionsQuery } from '../plan/snapshot';
import type { Effect, Step } from '../plan/step';
import type { BuildableNode } from '../project/nodes';
import { sourceLink } from '../text/source-link';
import { rowsDeleted } from './compare-tables';
import type { Database } from './database';
import { EffectRunner } from './effects';
import { CannotTell, RunFailure } from './outcomes';
import { syntaxFault } from './real-failures';
import type { RunLog } from './run-log';
import { runnableSql } from './runnable-sql';
import type { RunSettings } from './session-types';
import { storedForm } from './stored-form';
import type { StoredTable } from './table-store';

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

/** One execution of a materialization: the whole of an ordinary run, or one microbatch. */
export interface Pass {
  /** What `is_incremental()` says in the model's SQL. */
  readonly queryBranch: Branch;
  /** Whether the table is built or written to. In a microbatch's full refresh, the two differ. */
  readonly writeBranch: Branch;
  readonly batch?: Window;
  readonly runsPreHooks: boolean;
  readonly runsPostHooks: boolean;
}

type StepHeading = Pick<StepReport, 'kind' | 'title' | 'sql' | 'source'>;

/** Does what dbt's materialization does, in its order. Throws `RunFailure` where dbt or the warehouse would fail. */
export class ModelRun {
  /** The query as compiled, once it is. */
  sql = '';
  /** What the query returned, once it has. */
  incoming: StoredTable | undefined;

  constructor(
    private readonly job: Job,
    private readonly pass: Pass,
  ) {}

  execute(): void {
    const { compiler, node, plan, log } = this.job;
    const refusal = refusalOn(plan, 'full');
    if (refusal) throw new RunFailure(refusal);
    const context = this.context(this.pass.queryBranch);
    const rendered = compiler.render(node, context);
    const query = runnableSql(this.job, rendered);
    this.sql = log ? compiler.withEphemerals(rendered, context) : query;
    if (log) log.sql = this.sql;

    const before = this.hooks('pre');
    this.runHooks('pre', before.outside);
    const outside = this.transaction(plan.profile.rollsBack === 'run', () => {
      this.runHooks('pre', before.inside);
      for (const header of plan.config.list('sql_header'))
        this.runScript({ kind: 'pre-hook', title: 'sql_header' }, header);
      this.store(query);
      const after = this.hooks('post');
      this.runHooks('post', after.inside);
      return after.outside;
    });
    this.runHooks('post', outside);
  }

  private context(branch: Branch): RenderContext {
    const { settings, database } = this.job;
    return {
      branch,
      now: settings.now,
      fullRefresh: settings.fullRefresh,
      batch: this.pass.batch,
      warehouse: database,
    };
  }

  private store(query: string): void {
    try {
      if (this.pass.writeBranch === 'full') this.build(query);
      else this.write(query);
    } catch (error) {
      const fault = error instanceof CannotTell ? syntaxFault(this.job, query, this.pass.queryBranch) : undefined;
      throw fault === undefined ? error : new RunFailure(fault);
    }
  }

  private build(query: string): void {
    const { database, node, plan, isTarget } = this.job;
    const { catalog } = database;
    if (!isTarget && (plan.materialized === 'view' || plan.materialized === 'ephemeral')) {
      database.defineView(node.id, query);
      return;
    }
    if (plan.profile.refreshDropsFirst && plan.isIncremental && plan.strategy.format !== 'delta') catalog.drop(node.id);
    this.step({ kind: 'build', title: 'build the table', sql: buildStatement(plan, this.sql) }, () => {
      const result = this.receive(database.createTable(query));
      if (plan.materialized !== 'snapshot') return catalog.set(node.id, storedForm(this.job, result));
      const writer = new EffectRunner(database, plan, node.id, result).writer();
      return catalog.set(node.id, catalog.store.create(versionsQuery(readSnapshot(plan), writer)));
    });
  }

  private write(query: string): void {
    const { compiler, database, node, plan } = this.job;
    const heading: StepHeading = {
      kind: 'stage',
      title: 'stage the incoming rows',
      sql: stageStatement(plan, this.sql),
    };
    const staged = this.step(heading, () => this.receive(database.createTable(query)));
    const table = database.catalog.table(node.id);
    if (!table) throw new RunFailure(`A pre-hook dropped ${plan.table.sql}.`);

    const sides = { table: table.columns, incoming: staged.columns };
    const steps =
      plan.materialized === 'snapshot'
        ? planSnapshot(plan, readSnapshot(plan), sides)
        : planWrite(plan, sides, this.pass.batch);
    const runner = new EffectRunner(database, plan, node.id, staged);
    const start = Math.max(
      steps.findIndex(({ kind }) => kind === 'write'),
      0,
    );
    database.withStaged(plan.staged.identifier, staged, () => {
      for (const step of steps.slice(0, start)) this.runStep(step, runner);
      this.transaction(plan.profile.rollsBack === 'delete+insert' && plan.strategy.write === 'delete+insert', () => {
        for (const step of steps.slice(start)) this.runStep(step, runner);
      });
      if (plan.strategy.write !== 'custom') return;
      const script = renderCustomStrategy(compiler, node, plan, sides, this.context('incremental'));
      this.runRendered({ kind: 'write', title: `${plan.strategy.name} strategy` }, script);
    });
  }

  private receive(result: StoredTable): StoredTable {
    this.incoming = result;
    if (this.job.log) {
      result.isFrozen = true;
      this.job.log.incoming.push(result);
    }
    return result;
  }

  private runStep(step: Step, runner: EffectRunner): void {
    const { database, log } = this.job;
    if (step.assumption) database.assume(step.assumption);
    this.step(step, (report) => {
      const applyAll = (): void => {
        for (const effect of step.effects) {
          if (log && effect.kind === 'delete') report.deleted = runner.rowsTakenBy(effect);
          this.watchDeletions(isDeletingMerge(effect), report, () => runner.apply(effect));
        }
      };
      if (step.effects.length > 1) database.catalog.atomically(applyAll);
      else applyAll();
      if (runner.isArbitrary && step.effects[0]?.kind === 'merge') report.isArbitrary = true;
    });
  }

  private hooks(when: 'pre' | 'post'): Record<'inside' | 'outside', readonly RenderedHook[]> {
    const { compiler, node, plan } = this.job;
    const isDue =
      (when === 'pre' ? this.pass.runsPreHooks : this.pass.runsPostHooks) && plan.materialized !== 'ephemeral';
    const hooks = orderHooks(plan, isDue ? compiler.renderHooks(node, when, this.context(this.pass.writeBranch)) : []);
    for (const hook of hooks.skipped) {
      this.step({ ...this.hookHeading(when, hook), sql: hook.sql.trim() }, (report) => {
        report.status = 'skipped';
        report.note = `${plan.profile.title} never runs a hook that has transaction: false.`;
      });
    }
    return hooks;
  }

  private hookHeading(when: 'pre' | 'post', { location }: RenderedHook): Omit<StepHeading, 'sql'> {
    const { compiler, log } = this.job;
    return { kind: `${when}-hook`, title: `${when}-hook`, source: log && sourceLink(compiler.files, location) };
  }

  private runHooks(when: 'pre' | 'post', hooks: readonly RenderedHook[]): void {
    for (const hook of hooks) this.runRendered(this.hookHeading(when, hook), hook);
  }

  private runRendered(heading: Omit<StepHeading, 'sql'>, rendered: Rendered): void {
    this.runScript(heading, runnableSql(this.job, rendered));
  }

  private runScript(heading: Omit<StepHeading, 'sql'>, script: string): void {
    this.job.database.runScript(script, (statement, execute) => {
      this.step({ ...heading, sql: statement.sql }, (report) => {
        this.watchDeletions(statement.canDelete, report, () => {
          const skipped = execute();
          if (skipped === undefined) return;
          report.status = 'skipped';
          report.note = skipped;
        });
      });
    });
  }

  private watchDeletions(isPossible: boolean, report: StepReport, work: () => void): void {
    const { database, node, log } = this.job;
    const before = database.catalog.table(node.id);
    const isWatched = log !== undefined && isPossible && before !== undefined;
    if (isWatched) before.isFrozen = true;
    work();
    if (!isWatched) return;
    const after = database.catalog.table(node.id);
    if (after !== before)
      report.deleted = after ? rowsDeleted(database.engine, before, after, log.key) : before.content;
  }

  private step<T>({ kind, title, sql, source }: StepHeading, work: (report: StepReport) => T): T {
    const { database, log } = this.job;
    const report: StepReport = { kind, title, sql, status: 'done' };
    if (source) report.source = source;
    if (log && this.pass.batch) report.batch = log.batches.length;
    log?.steps.push(report);
    try {
      return database.judging(() => work(report));
    } catch (error) {
      report.status = 'failed';
      if (error instanceof RunFailure) report.note = error.message;
      throw error;
    }
  }

  private transaction<T>(isAtomic: boolean, work: () => T): T {
    const { database, log } = this.job;
    const start = log?.steps.length ?? 0;
    try {
      return isAtomic ? database.catalog.atomically(work) : work();
    } catch (error) {
      if (isAtomic) log?.rollBack(start);
      throw error;
    }
  }
}

function isDeletingMerge(effect: Effect): boolean {
  return effect.kind === 'merge' && effect.clauses.some(({ action }) => action.kind === 'delete');
}
