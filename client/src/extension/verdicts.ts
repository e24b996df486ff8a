import * as vscode from 'vscode';
import type { ModelVerdict } from '../../../server/src/protocol/verdict';
import type { LanguageServer } from './language-server';

/** The last verdict on each model. An edit to its project forgets it, since any file may have changed the answer. */
export class Verdicts implements vscode.Disposable {
  private readonly byProject = new Map<string, Map<string, ModelVerdict>>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly subscription: vscode.Disposable;
  readonly onDidChange = this.changed.event;

  constructor(server: LanguageServer) {
    this.subscription = server.onDidChangeProject(
      ({ project }) => this.byProject.delete(project) && this.changed.fire(),
    );
  }

  get(project: string, model: string): ModelVerdict | undefined {
    return this.byProject.get(project)?.get(model);
  }

  /** Call before verifying. What it returns records a verdict, unless the project has been edited since. */
  recorder(project: string): (verdict: ModelVerdict) => void {
    const verdicts = this.byProject.get(project) ?? new Map<string, ModelVerdict>();
    this.byProject.set(project, verdicts);
    return (verdict) => {
      verdicts.set(verdict.name, verdict);
      this.changed.fire();
    };
  }

  dispose(): void {
    this.subscription.dispose();
    this.changed.dispose();
  }
}
