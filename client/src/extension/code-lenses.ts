import * as vscode from 'vscode';
import type { ModelVerdict } from '../../../server/src/protocol/verdict';
import { type LanguageServer, projectFiles } from './language-server';
import type { Verdicts } from './verdicts';

export function registerCodeLenses(server: LanguageServer, verdicts: Verdicts): vscode.Disposable {
  return vscode.languages.registerCodeLensProvider(projectFiles, {
    onDidChangeCodeLenses: verdicts.onDidChange,
    provideCodeLenses: async (document) => {
      const info = await server.fileInfo(document);
      if (!info?.model) return [];
      const lens = (title: string, command: string): vscode.CodeLens =>
        new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), {
          title,
          command: `highwater.${command}`,
          arguments: [document.uri],
        });
      if (info.kind === 'scenario') return [lens('Preview this scenario', 'previewMerge')];
      if (info.kind !== 'incremental') return [];
      return [
        lens('Preview merge', 'previewMerge'),
        lens('Incremental branch', 'compileIncrementalBranch'),
        lens('Full branch', 'compileFullBranch'),
        lens('Compare', 'compareBranches'),
        lens(verdictTitle(verdicts.get(info.project, info.model)), 'verify'),
      ];
    },
  });
}

function verdictTitle(model: ModelVerdict | undefined): string {
  if (!model) return 'Verify';
  if (model.verdict === 'holds') return '$(pass) Holds';
  if (model.verdict === 'unknown') return '$(question) Could not tell';
  const broken = model.hazards.filter(({ expected, verdict }) => expected && verdict === 'breaks');
  return `$(error) Breaks: ${broken.map(({ id }) => id).join(', ') || 'needs a full refresh'}`;
}
