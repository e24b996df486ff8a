import * as vscode from 'vscode';
import { exists } from './exists';

/** Opens a copy of the example project, so that edits to it survive an update of the extension. */
export async function openExample({ extensionUri, globalStorageUri }: vscode.ExtensionContext): Promise<void> {
  const copy = vscode.Uri.joinPath(vscode.Uri.file(globalStorageUri.fsPath), 'shop');
  if (!(await exists(copy)))
    await vscode.workspace.fs.copy(vscode.Uri.joinPath(extensionUri, 'examples', 'shop'), copy);
  await vscode.window.showTextDocument(vscode.Uri.joinPath(copy, 'models', 'mistakes', 'orders_strict.sql'));
}
