import * as vscode from 'vscode';
import type { ProjectInputs } from '../../../server/src/core/project/inputs';
import { projectReader } from '../../../server/src/host/project-reader';
import type { LanguageServer } from './language-server';
import type { PreviewProject } from './panel/preview-project';

/** Gives the panel and the Test Explorer each project as the language server has it, unsaved edits included. */
export class EditorProjects {
  private readonly byDir = new Map<string, PreviewProject>();

  constructor(private readonly server: LanguageServer) {}

  at(project: string): PreviewProject {
    const known = this.byDir.get(project) ?? this.create(project);
    this.byDir.set(project, known);
    return known;
  }

  private create(project: string): PreviewProject {
    const { server } = this;
    const root = vscode.Uri.file(project);
    const inputsAt = async (revision?: string): Promise<ProjectInputs> => {
      const sent = await server.ask('highwater/inputs', { project, revision });
      return { ...sent, files: new Map(sent.files) };
    };
    return {
      root,
      inputs: () => inputsAt(),
      committedInputs: () => inputsAt('HEAD'),
      readDataFile: async (path) => {
        const workspaceDir = vscode.workspace.getWorkspaceFolder(root)?.uri.fsPath;
        return projectReader(project, { workspaceDir, isUntrusted: !vscode.workspace.isTrusted }).readBytes(path);
      },
      onDidChangeFile: (listener) =>
        server.onDidChangeProject((change) => {
          if (change.project !== project) return;
          for (const { path, text } of change.files ?? []) listener({ path, text: text ?? undefined });
        }),
      onDidReload: (listener) =>
        server.onDidChangeProject((change) => change.project === project && change.files === null && listener()),
    };
  }
}
