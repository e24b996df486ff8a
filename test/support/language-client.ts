import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import type { Diagnostic } from 'vscode-languageserver-types';
import { URI } from 'vscode-uri';

/** An editor's side of `highwater lsp --stdio`. Paths are relative to `folder`. */
export async function startLanguageClient(program: string, folder: string, settings: object = {}) {
  const server = spawn(process.execPath, [program, 'lsp', '--stdio'], {
    env: { HOME: folder, PATH: process.env.PATH },
  });
  const connection = createMessageConnection(server.stdout, server.stdin);
  const uriOf = (path: string) => URI.file(join(folder, path)).toString();
  const diagnostics = new Map<string, Diagnostic[]>();
  const waiting = new Map<string, (published: Diagnostic[]) => void>();
  connection.onNotification('textDocument/publishDiagnostics', (params) => {
    diagnostics.set(params.uri, params.diagnostics);
    waiting.get(params.uri)?.(params.diagnostics);
  });
  connection.listen();
  await connection.sendRequest('initialize', {
    processId: null,
    rootUri: uriOf('.'),
    capabilities: {},
    initializationOptions: settings,
  });
  await connection.sendNotification('initialized', {});

  let version = 0;
  const opened = new Set<string>();
  return {
    pid: server.pid!,
    uriOf,
    /** Opens or edits a buffer without saving it, and resolves with its next diagnostics. */
    type(path: string, text: string) {
      const uri = uriOf(path);
      const textDocument = { uri, version: ++version };
      const published = new Promise<Diagnostic[]>((resolve) => waiting.set(uri, resolve));
      if (opened.has(path))
        connection.sendNotification('textDocument/didChange', { textDocument, contentChanges: [{ text }] });
      else
        connection.sendNotification('textDocument/didOpen', {
          textDocument: { ...textDocument, languageId: 'jinja-sql', text },
        });
      opened.add(path);
      return published;
    },
    close(path: string) {
      opened.delete(path);
      return connection.sendNotification('textDocument/didClose', { textDocument: { uri: uriOf(path) } });
    },
    changedOnDisk: (path: string) =>
      connection.sendNotification('workspace/didChangeWatchedFiles', { changes: [{ uri: uriOf(path), type: 2 }] }),
    /** The rules last published for a file; undefined if nothing has been. */
    rulesIn: (path: string) => diagnostics.get(uriOf(path))?.map(({ code }) => code),
    ask: <Result>(method: string, path: string, params: object = {}) =>
      connection.sendRequest<Result>(method, { uri: uriOf(path), textDocument: { uri: uriOf(path) }, ...params }),
    stop() {
      connection.dispose();
      server.kill();
    },
  };
}
