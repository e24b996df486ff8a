import * as vscode from 'vscode';
import { type FileInfo, MAKE_INCREMENTAL_KIND } from '../../../server/src/protocol/editor';
import type { OpenOptions } from '../../../server/src/protocol/panel';
import { type BranchDocuments, modelFileOf } from './branch-documents';
import { chooseAdapter } from './choose-adapter';
import type { LanguageServer } from './language-server';
import { openExample } from './open-example';
import type { PreviewPanel } from './panel/preview-panel';

export interface Features {
  readonly server: LanguageServer;
  readonly branches: BranchDocuments;
  readonly panel: PreviewPanel;
}

type ModelFile = FileInfo & { model: string; uri: vscode.Uri };

export function registerCommands(
  context: vscode.ExtensionContext,
  { server, branches, panel }: Features,
): vscode.Disposable {
  /** The file that a lens or a menu passed, or else the active one. */
  const fileFor = async (argument: unknown): Promise<(FileInfo & { uri: vscode.Uri }) | undefined> => {
    const given =
      argument instanceof vscode.Uri
        ? argument
        : (vscode.window.activeTextEditor ?? vscode.window.visibleTextEditors[0])?.document.uri;
    const uri = given && modelFileOf(given);
    const info = uri && (await server.ask('highwater/fileInfo', { uri: uri.toString() }));
    if (info) return { ...info, uri };
    void vscode.window.showInformationMessage('Open a model of a dbt project first.');
    return undefined;
  };
  const onModel = (run: (file: ModelFile) => unknown) => async (argument: unknown) => {
    const file = await fileFor(argument);
    if (file?.model) await run({ ...file, model: file.model });
    else if (file) void vscode.window.showInformationMessage(`${file.path} is neither a model nor a valid scenario.`);
  };
  const inPanel = (options: OpenOptions) =>
    onModel(({ project, model, kind, path }) =>
      panel.show(project, model, { ...options, scenarioPath: kind === 'scenario' ? path : undefined }),
    );

  const commands: Record<string, (argument: unknown) => unknown> = {
    previewMerge: inPanel({}),
    verify: inPanel({ view: 'hazards' }),
    checkFullRefresh: inPanel({ view: 'hazards', checkRefresh: true }),
    compileIncrementalBranch: onModel(({ uri, model }) => branches.show(uri, model, 'incremental')),
    compileFullBranch: onModel(({ uri, model }) => branches.show(uri, model, 'full')),
    compareBranches: onModel(({ uri, model }) => branches.compare(uri, model)),
    makeIncremental: () =>
      vscode.commands.executeCommand('editor.action.codeAction', { kind: MAKE_INCREMENTAL_KIND, apply: 'first' }),
    chooseAdapter: async (argument) => {
      const file = await fileFor(argument);
      if (file) await chooseAdapter(file.project);
    },
    openExample: () => openExample(context),
    showRule: (rule) => {
      const page = typeof rule === 'string' && /^[a-z-]+$/.test(rule) ? rule : 'README';
      return vscode.commands.executeCommand(
        'markdown.showPreviewToSide',
        vscode.Uri.joinPath(context.extensionUri, 'docs', 'rules', `${page}.md`),
      );
    },
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`highwater.${name}`, run)),
  );
}
