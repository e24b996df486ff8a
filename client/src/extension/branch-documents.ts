import * as vscode from 'vscode';
import type { CompiledBranch } from '../../../server/src/protocol/report';
import type { LanguageServer } from './language-server';

type Branch = CompiledBranch['branch'];

const BRANCH_SCHEME = 'highwater-branch';

/** The compiled branches of a model, as read-only documents that follow every edit. */
export class BranchDocuments implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly subscription: vscode.Disposable;
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: LanguageServer) {
    this.subscription = vscode.Disposable.from(
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(BRANCH_SCHEME, this),
      server.onDidChangeProject(() => {
        for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === BRANCH_SCHEME) this.changed.fire(uri);
      }),
    );
  }

  provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    return this.server.ask('highwater/branch', { uri: modelFileOf(uri).toString(), branch: uri.fragment as Branch });
  }

  async show(file: vscode.Uri, model: string, branch: Branch): Promise<void> {
    await vscode.window.showTextDocument(branchUri(file, model, branch), {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
    });
  }

  async compare(file: vscode.Uri, model: string): Promise<void> {
    const [full, incremental] = [branchUri(file, model, 'full'), branchUri(file, model, 'incremental')];
    const placement = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    await vscode.commands.executeCommand('vscode.diff', full, incremental, `${model}: full ↔ incremental`, placement);
  }

  dispose(): void {
    this.subscription.dispose();
  }
}

function branchUri(file: vscode.Uri, model: string, branch: Branch): vscode.Uri {
  return vscode.Uri.from({
    scheme: BRANCH_SCHEME,
    path: `/${model} (${branch}).sql`,
    query: file.toString(),
    fragment: branch,
  });
}

export function modelFileOf(uri: vscode.Uri): vscode.Uri {
  return uri.scheme === BRANCH_SCHEME ? vscode.Uri.parse(uri.query) : uri;
}
