import * as vscode from 'vscode';
import type { ProjectOutline } from '../../../server/src/protocol/editor';
import type { LanguageServer } from './language-server';
import type { ProjectTest, TestRunner } from './test-runner';

/** How long edits must pause before the tree is read again, in milliseconds. */
const REFRESH_DELAY = 1500;

/** Lists each project's incremental models and scenarios in the Test Explorer. */
export class TestExplorer implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController('highwater', 'Highwater');
  private readonly tests = new WeakMap<vscode.TestItem, ProjectTest>();
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly server: LanguageServer,
    private readonly runner: TestRunner,
  ) {
    const { controller } = this;
    controller.resolveHandler = controller.refreshHandler = () => this.discover();
    controller.createRunProfile(
      'Verify',
      vscode.TestRunProfileKind.Run,
      (request, token) => this.run(request, token),
      true,
    );
    this.subscription = server.onDidPause(REFRESH_DELAY, () => controller.items.size > 0 && this.discover());
  }

  dispose(): void {
    this.subscription.dispose();
    this.controller.dispose();
  }

  private async discover(): Promise<void> {
    const outlines = await this.server.ask('highwater/outline', {});
    this.controller.items.replace(outlines.map((outline) => this.projectItem(outline)));
  }

  private projectItem({ project, name, models, scenarios }: ProjectOutline): vscode.TestItem {
    const group = (id: string, label: string, children: vscode.TestItem[]): vscode.TestItem => {
      const item = this.controller.createTestItem(id, label);
      item.children.replace(children);
      return item;
    };
    const leaf = (label: string, path: string, model?: string): vscode.TestItem => {
      const item = this.controller.createTestItem(path, label, vscode.Uri.joinPath(vscode.Uri.file(project), path));
      item.range = new vscode.Range(0, 0, 0, 0);
      this.tests.set(item, { item, project, path, model });
      return item;
    };
    const modelItems = models.map((model) => leaf(model.name, model.path, model.name));
    const scenarioItems = scenarios.map((path) => leaf(path.slice(path.indexOf('/') + 1), path));
    const groups = [group('models', 'Incremental models', modelItems), group('scenarios', 'Scenarios', scenarioItems)];
    const filled = groups.filter(({ children }) => children.size > 0);
    return group(project, name, filled);
  }

  private async run(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    if (this.controller.items.size === 0) await this.discover();
    const itemsOf = (collection: vscode.TestItemCollection): vscode.TestItem[] =>
      [...collection].map(([, item]) => item);
    const testsUnder = (item: vscode.TestItem): ProjectTest[] =>
      request.exclude?.includes(item)
        ? []
        : [this.tests.get(item) ?? itemsOf(item.children).flatMap(testsUnder)].flat();
    const run = this.controller.createTestRun(request);
    try {
      await this.runner.run((request.include ?? itemsOf(this.controller.items)).flatMap(testsUnder), run, token);
    } finally {
      run.end();
    }
  }
}
