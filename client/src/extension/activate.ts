import type * as vscode from 'vscode';
import { ActiveFile } from './active-file';
import { BranchDocuments } from './branch-documents';
import { registerCodeLenses } from './code-lenses';
import { registerCommands } from './commands';
import { LanguageServer } from './language-server';
import { PreviewPanel } from './panel/preview-panel';
import { TestExplorer } from './test-explorer';
import { TestRunner } from './test-runner';
import { Verdicts } from './verdicts';

export function activate(context: vscode.ExtensionContext): void {
  const server = new LanguageServer(context);
  const verdicts = new Verdicts(server);
  const branches = new BranchDocuments(server);
  const panel = new PreviewPanel(context, server, verdicts);
  context.subscriptions.push(
    server,
    verdicts,
    branches,
    panel,
    new ActiveFile(server),
    new TestExplorer(server, new TestRunner(context.asAbsolutePath('dist'), server, verdicts)),
    registerCodeLenses(server, verdicts),
    registerCommands(context, { server, branches, panel }),
  );
}
