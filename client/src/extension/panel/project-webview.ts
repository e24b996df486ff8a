import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { ProjectInputs } from '../../../../server/src/core/project/inputs';
import { messageOf } from '../../../../server/src/core/text/input-error';
import type { EditorApi, FromPanel, OpenOptions, ToPanel } from '../../../../server/src/protocol/panel';
import type { ModelVerdict } from '../../../../server/src/protocol/verdict';
import { editorActions, sentInputs } from './editor-actions';
import type { PreviewProject } from './preview-project';
import { webviewHtml } from './webview-html';

type Message = ToPanel<ProjectInputs>;

/** The webview of one project: it is sent the project's files and their changes, and its calls are answered. */
export class ProjectWebview {
  private readonly panel: vscode.WebviewPanel;
  private readonly actions: EditorApi<ProjectInputs>;
  private opened: Message | undefined;
  /** Keeps changes behind the reading of the project that they follow. Undefined until the page is listening. */
  private outbox: Promise<unknown> | undefined;
  private readonly unsent = new Map<string, string | null>();
  private isClosed = false;

  constructor(
    dist: vscode.Uri,
    private readonly project: PreviewProject,
    events: { onVerdict(verdict: ModelVerdict): void; onClose(): void },
  ) {
    this.panel = vscode.window.createWebviewPanel(
      'highwater.preview',
      'Preview',
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      // A hidden page is kept, or switching tabs would restart the engine and drop unsaved edits.
      { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [dist] },
    );
    const { webview } = this.panel;
    this.actions = editorActions({ project, textColumn: () => this.textColumn(), onVerdict: events.onVerdict });
    const subscriptions = vscode.Disposable.from(
      webview.onDidReceiveMessage((message: FromPanel) => this.receive(message)),
      project.onDidChangeFile(({ path, text }) => {
        this.unsent.set(path, text ?? null);
        // A panel that is out of sight is spared a preview at every keystroke.
        if (this.panel.visible) this.sendChanges();
      }),
      this.panel.onDidChangeViewState(() => this.sendChanges()),
      project.onDidReload(() => this.queue(() => this.readProject())),
    );
    this.panel.onDidDispose(() => {
      this.isClosed = true;
      subscriptions.dispose();
      events.onClose();
    });
    webview.html = webviewHtml({
      origin: webview.cspSource,
      nonce: randomUUID(),
      address: (file) => webview.asWebviewUri(vscode.Uri.joinPath(dist, file)).toString(),
    });
  }

  open(model: string, options: OpenOptions): void {
    const message: Message = { kind: 'open', model, ...options };
    this.opened = message;
    this.panel.title = `Preview ${model}`;
    this.panel.reveal(undefined, true);
    this.sendChanges();
    this.queue(() => message);
  }

  close(): void {
    this.panel.dispose();
  }

  /** The page says `ready` again whenever VS Code reloads it, as on a move to another window. */
  private async receive(message: FromPanel): Promise<void> {
    if (message.kind === 'ready') {
      const { opened } = this;
      this.outbox ??= Promise.resolve();
      this.queue(() => this.readProject());
      if (opened) this.queue(() => opened);
      return;
    }
    const { id, method, argument } = message;
    try {
      await this.post({ kind: 'result', id, value: await this.actions[method](argument as never) });
    } catch (error) {
      await this.post({ kind: 'failure', id, message: messageOf(error) });
    }
  }

  private sendChanges(): void {
    for (const [path, text] of this.unsent) this.queue(() => ({ kind: 'file', path, text }));
    this.unsent.clear();
  }

  private async readProject(): Promise<Message> {
    this.unsent.clear();
    try {
      return { kind: 'project', inputs: sentInputs(await this.project.inputs()) };
    } catch (error) {
      return { kind: 'unreadable-project', message: messageOf(error) };
    }
  }

  private queue(make: () => Message | Promise<Message>): void {
    this.outbox = this.outbox?.then(async () => this.post(await make()));
  }

  private async post(message: Message): Promise<void> {
    if (!this.isClosed) await this.panel.webview.postMessage(message);
  }

  private textColumn(): vscode.ViewColumn {
    return this.panel.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
  }
}
