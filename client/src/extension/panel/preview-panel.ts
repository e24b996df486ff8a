import * as vscode from 'vscode';
import type { OpenOptions } from '../../../../server/src/protocol/panel';
import type { ModelVerdict } from '../../../../server/src/protocol/verdict';
import type { PreviewProject } from './preview-project';
import { ProjectWebview } from './project-webview';

/** Opens previews. Each project has one webview, which keeps its engine warm from one model to the next. */
export class PreviewPanel implements vscode.Disposable {
  private readonly verified = new vscode.EventEmitter<{ project: PreviewProject; verdict: ModelVerdict }>();
  private readonly webviews = new Map<string, ProjectWebview>();

  /** Fires when the Hazards view has a verdict on a model as it now is. */
  readonly onDidVerify = this.verified.event;

  constructor(private readonly extensionUri: vscode.Uri) {}

  show(project: PreviewProject, model: string, options: OpenOptions = {}): void {
    const root = project.root.toString();
    const webview =
      this.webviews.get(root) ??
      new ProjectWebview(vscode.Uri.joinPath(this.extensionUri, 'dist'), project, {
        onVerdict: (verdict) => this.verified.fire({ project, verdict }),
        onClose: () => this.webviews.delete(root),
      });
    this.webviews.set(root, webview);
    webview.open(model, options);
  }

  dispose(): void {
    for (const webview of this.webviews.values()) webview.close();
    this.verified.dispose();
  }
}
